"""Building the project's files as a sandbox sees them."""

import contextlib
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.git.repository import find_repository

Overlay = Mapping[str, bytes | None]
"""Other contents for files, by their path from the root. None makes a file absent."""

_NEVER_COPIED = frozenset(
    {".git", ".hg", ".mypy_cache", ".nox", ".pixi", ".ruff_cache", ".tox", "node_modules"}
)
_SIGNS_OF_NO_SOURCE = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_HUGE_BYTES, _HUGE_COUNT = 100 << 20, 10_000
_GONE_OR_CLOSED = (FileNotFoundError, NotADirectoryError, PermissionError)


def copy_project(root: Path, copy: Path) -> None:
    """Ignored files are copied too, since built extensions and version files are among them."""
    try:
        copy.mkdir(parents=True)
        for entry in _entries(root, {copy.parent, *_huge_and_ignored(root)}):
            with contextlib.suppress(*_GONE_OR_CLOSED):
                _copy_entry(entry, root, copy)
    except OSError as error:
        raise StemmaError(
            f"{root} could not be copied, so nothing was run: {error.strerror or error}.",
            fix=f"Make room in {copy.parent.parent}, or set TMPDIR to another folder.",
        ) from None


def lay_over(folder: Path, overlay: Overlay) -> list[str]:
    """Write the overlay's files, and return the paths that are to be absent."""
    folder.mkdir(exist_ok=True)
    for path, content in overlay.items():
        file = folder / path
        if not file.parent.resolve().is_relative_to(folder.resolve()):
            raise StemmaError(
                f"{path} lies outside the project, so nothing was run.",
                fix="Run Stemma in the project that holds the file itself, not a link to it.",
            )
        if content is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(content)
            # Cached bytecode counts as fresh if the size and the second match.
            stamp = 1_000_000_000 + zlib.crc32(content) % 500_000_000
            os.utime(file, (stamp, stamp))
    return [path for path, content in overlay.items() if content is None]


def _copy_entry(entry: os.DirEntry[str], root: Path, copy: Path) -> None:
    """Sockets, pipes and devices are left out."""
    place = copy / Path(entry).relative_to(root)
    if entry.is_symlink():
        # A link must neither lead back into the real project, nor dangle in the new place.
        target = Path(os.path.realpath(entry))
        if target.is_relative_to(root):
            target = Path(os.path.relpath(copy / target.relative_to(root), place.parent))
        place.symlink_to(target)
    elif entry.is_dir():
        place.mkdir()
    elif entry.is_file():
        shutil.copy2(entry, place)


def _entries(folder: Path, left_out: Set[Path] = frozenset()) -> Iterator[os.DirEntry[str]]:
    """Each folder before what it holds."""
    try:
        entries = list(os.scandir(folder))
    except _GONE_OR_CLOSED:
        return
    for entry in entries:
        path = Path(entry)
        if entry.name in _NEVER_COPIED or path in left_out:
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield entry
        elif not any(os.path.exists(path / sign) for sign in _SIGNS_OF_NO_SOURCE):
            yield entry
            yield from _entries(path, left_out)


def _huge_and_ignored(root: Path) -> list[Path]:
    if not _is_huge(root):
        return []
    words = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    try:
        ignored = os.fsdecode(find_repository(root).run_in_root(*words)).split("\0")
    except StemmaError:
        return []
    return [root / name for name in ignored if name.endswith("/") and _is_huge(root / name)]


def _is_huge(folder: Path) -> bool:
    size = 0
    for count, entry in enumerate(_entries(folder)):
        with contextlib.suppress(*_GONE_OR_CLOSED):
            size += entry.stat(follow_symlinks=False).st_size
        if size > _HUGE_BYTES or count > _HUGE_COUNT:
            return True
    return False
