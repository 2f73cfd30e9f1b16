"""Registering a merge driver for one clone, and taking it out again."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from stemma.core.atomic import write_atomically
from stemma.git.repository import Repository

OWN_PROGRAM = (Path(sys.executable).as_posix(), "-P", "-m", "stemma")
"""-P keeps a `stemma` folder in the repository from being run in our place."""

_PATTERNS = ("*.py", "*.pyi")
_BEGIN, _END = "# begin stemma install (version 1)\n", "# end stemma install\n"
_BLOCK = re.compile(rb"^# begin stemma install\b.*?^# end stemma install\r?\n?", re.M | re.S)

# Git runs this with sh, on Windows too. Before 2.44 it leaves the three labels unexpanded.
# A failing Python also exits with 1, so only a changed file shows that Stemma did its work.
_SCRIPT = """
base=%S ours=%X theirs=%Y;
if [ "$ours" = %%X ]; then
base=base ours=HEAD theirs=$(env | sed -n 's/^GITHEAD_[0-9a-f]*=//p' | head -n 1); fi;
set -- --marker-size=%L -L "$ours" -L "$base" -L "${theirs:-theirs}";
before=$(git hash-object --no-filters %A);
PROGRAM merge "$@" --path=%P %O %A %B && exit 0;
[ "$(git hash-object --no-filters %A)" = "$before" ] && git merge-file "$@" %A %O %B && exit 0;
exit 1
"""


def install(repository: Repository, program: Sequence[str] = OWN_PROGRAM) -> None:
    """Have git merge Python files with the program, or by itself if that is gone or dies."""
    settings = {"name": "Stemma's merge", "driver": _script(program), "recursive": "text"}
    for key, value in settings.items():
        repository.run("config", "--local", "--replace-all", f"merge.stemma.{key}", value)
    others = _remove_attributes(repository)
    lines = [*(f"{pattern} merge=stemma\n" for pattern in _PATTERNS), *_exceptions(repository)]
    # The user's own lines come later, so that they win.
    write_atomically(_attributes(repository), os.fsencode("".join([_BEGIN, *lines, _END])) + others)


def uninstall(repository: Repository) -> None:
    _remove_attributes(repository)
    if _is_configured(repository):
        repository.run("config", "--local", "--remove-section", "merge.stemma")


def is_installed(repository: Repository) -> bool:
    return _has_attributes(repository) and _is_configured(repository)


def staleness(repository: Repository) -> str | None:
    """Why `stemma install` should be run again, if it was run before. Nothing is started."""
    has_attributes = _has_attributes(repository)
    if has_attributes != _is_configured(repository):
        lost = "`.git/config`" if has_attributes else "`.git/info/attributes`"
        return f"The merge driver is missing from {lost}, so git merges without it."
    script = repository.run("config", "--local", "--get", "merge.stemma.driver", ok=(0, 1))
    if has_attributes and os.fsdecode(script).strip() != _script(OWN_PROGRAM):
        return "The merge driver was registered by another copy of Stemma, which may be gone."
    return None


def _script(program: Sequence[str]) -> str:
    return " ".join(_SCRIPT.split()).replace("PROGRAM", shlex.join(program).replace("%", "%%"))


def _has_attributes(repository: Repository) -> bool:
    file = _attributes(repository)
    return file.is_file() and bool(_BLOCK.search(file.read_bytes()))


def _is_configured(repository: Repository) -> bool:
    return bool(repository.run("config", "--local", "--get-regexp", r"^merge\.stemma\.", ok=(0, 1)))


def _attributes(repository: Repository) -> Path:
    return repository.common_dir / "info" / "attributes"


def _remove_attributes(repository: Repository) -> bytes:
    """Leave, and return, what is not ours."""
    file = _attributes(repository)
    others, count = _BLOCK.subn(b"", file.read_bytes() if file.is_file() else b"")
    if count and others:
        write_atomically(file, others)
    elif count:
        file.unlink()
    return others


def _exceptions(repository: Repository) -> Iterator[str]:
    """Our file outranks `.gitattributes`, so repeat what the project says of single files."""
    paths = repository.run("ls-files", "-z").split(b"\0")
    listing = b"".join(path + b"\0" for path in paths if path.endswith((b".py", b".pyi")))
    answer = repository.run("check-attr", "-z", "--stdin", "merge", stdin=listing)
    fields = os.fsdecode(answer).split("\0")
    for path, value in zip(fields[::3], fields[2::3], strict=False):
        if value not in ("unspecified", "set", "text", "stemma"):
            pattern = re.sub(r'[\s"]', "?", re.sub(r"[][*?\\]", r"\\\g<0>", path))
            yield f"/{pattern} {'-merge' if value == 'unset' else f'merge={value}'}\n"
