"""Finding the interpreter that a project runs on."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.core.text import one_line
from stemma.verify.trust import Trust

_OLDEST = (3, 9)
_PATIENCE_SECONDS = 30
_FIX = "Name the project's interpreter with --python, or with `python` in your own settings."
_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env", ".pixi/envs/default", ".conda")
# The file that shows a manager to be in use, and how to ask it for its environment.
_MANAGERS = (
    ("poetry.lock", ("poetry", "env", "info", "--executable")),
    ("Pipfile", ("pipenv", "--py")),
    ("pdm.lock", ("pdm", "info", "--python")),
    ("hatch.toml", ("hatch", "env", "find")),
    ("pyproject.toml", ("hatch", "env", "find")),
    (".python-version", ("pyenv", "which", "python")),
)
_PROBE = Path(__file__).with_name("worker") / "probe.py"


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: tuple[int, ...]
    binary_tag: str
    """The suffix of its extension modules, which says whose binaries fit it."""
    prefixes: tuple[Path, ...]
    """Where it and its environment are installed."""
    import_folders: tuple[Path, ...]
    """Its `sys.path`, and the sources of what is installed editable."""
    user_base: str

    def __str__(self) -> str:
        return f"Python {'.'.join(map(str, self.version))} ({self.executable})"


def find_interpreter(trust: Trust, named: str | None = None) -> Interpreter:
    """`named` is a program, a path from the root, or the folder of an environment."""
    if named:
        path = trust.root / os.path.expanduser(named)
        if not (found := _python_at(path) or shutil.which(named)):
            raise StemmaError(f"There is no Python interpreter at `{named}`.", fix=_FIX)
        return _inspect(Path(found).absolute(), trust.root)
    return _inspect(next(filter(None, map(_python_at, _places(trust.root)))), trust.root)


def _places(root: Path) -> Iterator[Path]:
    """The project's own environment comes first: an active one may be Stemma's."""
    if folder := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield root / folder
    yield from (root / name for name in _ENVIRONMENT_FOLDERS if (root / name).is_dir())
    if folder := os.environ.get("VIRTUAL_ENV"):
        yield Path(folder)
    if (folder := os.environ.get("CONDA_PREFIX")) and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(folder)
    yield from sorted(config.parent for config in root.glob("*/pyvenv.cfg"))
    for marker, (manager, *words) in _MANAGERS:
        if (root / marker).is_file() and (program := shutil.which(manager)):
            yield from _asked([program, *words], root)
    names = ("python",) if os.name == "nt" else ("python3", "python")
    yield from (Path(found) for name in names if (found := shutil.which(name)))
    yield Path(sys.executable)


def _asked(command: list[str], root: Path) -> list[Path]:
    try:
        done = _run(command, root)
    except (OSError, subprocess.TimeoutExpired):
        return []
    lines = [] if done.returncode else os.fsdecode(done.stdout).strip().splitlines()
    return [root / line for line in lines[-1:]]


def _python_at(path: Path) -> Path | None:
    inside = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
    files = [path / name for name in inside] if path.is_dir() else [path]
    return next((file for file in files if file.is_file() and os.access(file, os.X_OK)), None)


def _inspect(executable: Path, root: Path) -> Interpreter:
    try:
        # In the root, since a pyenv shim chooses by the working folder.
        done = _run([str(executable), str(_PROBE)], root)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StemmaError(f"{executable} does not start: {error}.", fix=_FIX) from None
    try:
        facts = json.loads(done.stdout.rpartition(b"stemma-probe ")[2].splitlines()[0])
        version = tuple(facts["version"])
    except (ValueError, LookupError, TypeError):
        reason = one_line(done.stderr.decode(errors="replace")[-300:]) or "it gave no answer"
        raise StemmaError(f"{executable} is not a working Python: {reason}.", fix=_FIX) from None
    if version < _OLDEST:
        raise StemmaError(
            f"{executable} is Python {version[0]}.{version[1]}, and running code needs 3.9 or "
            "newer.",
            fix=_FIX,
        )
    return Interpreter(
        Path(facts["executable"]),
        version,
        facts["binary_tag"],
        tuple(map(Path, facts["prefixes"])),
        tuple(map(Path, facts["import_folders"])),
        facts["user_base"],
    )


def _run(command: list[str], root: Path) -> subprocess.CompletedProcess[bytes]:
    # Stemma sets PYTHONSAFEPATH for its own workers, and it would change the path that we probe.
    return subprocess.run(
        command,
        cwd=root,
        env={name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_PATIENCE_SECONDS,
        check=False,
    )
