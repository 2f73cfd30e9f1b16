"""Finding a workspace's root and its files."""

import os
import stat
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from stemma.core.config import project_table
from stemma.core.globs import matches
from stemma.git.repository import Repository, find_repository
from stemma.git.run import GitError
from stemma.syntax.files import Stamp

NEVER_SOURCE = frozenset({".git", "__pycache__", "node_modules", "site-packages"})
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_ENVIRONMENT_FILES = ("pyvenv.cfg", "conda-meta")


def find_root(start: Path) -> Path:
    """The top of the repository, unless a folder on the way up has `[tool.stemma]`.

    Without git it is the nearest project folder, or else `start`.
    """
    start = start.resolve()
    upwards = [start, *start.parents]
    try:
        top = find_repository(start).top.resolve()
    except GitError:
        projects = (f for f in upwards if any((f / name).is_file() for name in _PROJECT_FILES))
        return next(projects, start)
    below_top = (folder for folder in upwards if top in folder.parents)
    return next((f for f in below_top if project_table(f / "pyproject.toml", []) is not None), top)


def scan(root: Path, repository: Repository | None, exclude: tuple[str, ...]) -> dict[str, Stamp]:
    """Stamp every regular file that is not ignored, excluded or in a generated folder."""

    @cache
    def is_foreign(folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        return bool(folder) and (
            name in NEVER_SOURCE or is_foreign(parent) or _is_generated(f"{root}/{folder}")
        )

    paths = repository.files() if repository else _walk(str(root), "", is_foreign)
    return {
        path: stamp
        for path in paths
        if not is_foreign(path.rpartition("/")[0])
        and not matches(path, exclude)
        and (stamp := stamp_of(f"{root}/{path}"))
    }


def stamp_of(file: str) -> Stamp | None:
    """None for anything but a regular file. Links could lead outside, or in circles."""
    try:
        status = os.lstat(file)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def folders_below(folder: str) -> Iterator[str]:
    """The folder and those in it, as far as they may hold source. Nothing for a file."""
    if os.path.basename(folder) not in NEVER_SOURCE and not _is_generated(folder):
        try:
            inner = [e.path for e in os.scandir(folder) if e.is_dir(follow_symlinks=False)]
        except OSError:
            return
        yield folder
        for path in inner:
            yield from folders_below(path)


def _is_generated(folder: str) -> bool:
    """A virtual environment, or the copy of the project that mutmut works in."""
    marks = ("mutmut-stats.json",) if os.path.basename(folder) == "mutants" else ()
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in (*_ENVIRONMENT_FILES, *marks))


def _walk(folder: str, prefix: str, is_foreign: Callable[[str], bool]) -> Iterator[str]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        path = prefix + entry.name
        if not entry.is_dir(follow_symlinks=False):
            yield path
        elif (entry.name == ".stemma" or not entry.name.startswith(".")) and not is_foreign(path):
            yield from _walk(entry.path, f"{path}/", is_foreign)
