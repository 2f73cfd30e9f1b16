"""The files of a workspace at one moment, with unsaved buffers over the disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.syntax.source import Source

Stamp = tuple[int, int, int]
"""A file's size, and its times of modification and change: equal stamps, equal content."""

MAX_FILE_BYTES = 8 * 1024 * 1024


class TooLarge(StemmaError):
    def __init__(self, path: str, limit: int = MAX_FILE_BYTES) -> None:
        super().__init__(
            f"{path} is larger than {limit >> 20} MB, so Stemma does not read it.",
            fix="Split it, or add it to the `exclude` setting.",
        )


@dataclass(frozen=True, eq=False)
class FileSet:
    """Paths run from the root, with forward slashes. Ignored and excluded files are absent."""

    root: Path
    disk: Mapping[str, Stamp]
    buffers: Mapping[str, Source] = field(default_factory=dict)
    _read: dict[str, Source] = field(default_factory=dict, init=False, repr=False)

    def __contains__(self, path: str) -> bool:
        return path in self.disk or path in self.buffers

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(sorted(self.disk.keys() | self.buffers.keys()))

    @cached_property
    def python_paths(self) -> tuple[str, ...]:
        return tuple(path for path in self.paths if is_python(path))

    def read(self, path: str) -> Source:
        """A file's text, which is the same each time that it is asked for."""
        known = self.buffers.get(path) or self._read.get(path)
        return known or self._read.setdefault(path, read_source(self.root / path))

    def changed_since(self, earlier: "FileSet") -> set[str]:
        """The paths that came, went or may differ. Instant while only buffers changed."""
        opened = self.buffers.keys() | earlier.buffers.keys()
        changed = {p for p in opened if self.buffers.get(p) is not earlier.buffers.get(p)}
        if self.disk is not earlier.disk:
            changed.update(path for path, _ in self.disk.items() ^ earlier.disk.items())
        return changed


def is_python(path: str) -> bool:
    return path.endswith(".py")


def module_of(path: str) -> str:
    """As in `src.shop.cart`: a module's real name is an ending of this."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def read_source(path: Path) -> Source:
    """The text on disk. Empty if the file is gone, unreadable, binary or too large."""
    try:
        # A device or a pipe has no size, and may have no end.
        raw = path.read_bytes() if 0 < path.stat().st_size <= MAX_FILE_BYTES else b""
    except OSError:
        raw = b""
    source = Source.decode(raw)
    return Source("") if b"\0" in source.data else source
