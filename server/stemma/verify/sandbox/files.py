"""Building the project's files as a sandbox sees them."""

import os
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path

from stemma.core.errors import StemmaError

Overlay = Mapping[str, bytes | None]
"""Other contents for files, by their path from the root. None makes a file absent."""

_NEVER_COPIED = frozenset(
    {".git", ".hg", ".mypy_cache", ".nox", ".pixi", ".ruff_cache", ".tox", "node_modules"}
)


def copy_project(root: Path, copy: Path) -> None:
    """Ignored files are copied too, since built extensions and version files are among them."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        paths = [Path(folder, name) for name in names]
        return [path.name for path in paths if not _is_copied(path) or path == copy.parent]

    shutil.copytree(root, copy, symlinks=True, ignore=left_out)
    for link in filter(Path.is_symlink, copy.rglob("*")):
        # A link must neither lead back into the real project, nor dangle in the new place.
        target = Path(os.path.realpath(root / link.relative_to(copy)))
        inside = target.is_relative_to(root)
        link.unlink()
        link.symlink_to(
            os.path.relpath(copy / target.relative_to(root), link.parent) if inside else target
        )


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


def _is_copied(path: Path) -> bool:
    if path.name in _NEVER_COPIED:
        return False
    if path.is_symlink():
        return True
    if not os.access(path, os.R_OK):
        return False
    if path.is_dir():
        return not any(os.path.exists(path / sign) for sign in ("pyvenv.cfg", "conda-meta"))
    return path.is_file()
