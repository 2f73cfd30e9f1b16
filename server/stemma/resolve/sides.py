"""The versions of a project that meet in a merge."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from stemma.syntax.files import FileSet, is_python
from stemma.syntax.source import Source

Side = Literal["ours", "theirs"]
SIDES: tuple[Side, Side] = ("ours", "theirs")
SCRIPTS = ("setup.py", "__main__.py", "conf.py", "manage.py")
"""Files that are run, and never imported."""
Contents = Mapping[str, bytes | None]
"""Files by their path from the workspace root. None is a file that does not exist."""


@dataclass(frozen=True, eq=False)
class Sides:
    files: FileSet
    """The work tree."""
    contents: Mapping[str, Contents]
    """For base, ours and theirs: the same paths, those in which any version differs."""

    @cached_property
    def trees(self) -> dict[str, FileSet]:
        """Each version as a whole, with the work tree's files where none differs."""
        return {
            version: with_sources(self.files, {path: self.source(version, path) for path in files})
            for version, files in self.contents.items()
        }

    @cached_property
    def python_paths(self) -> list[str]:
        """Of the files that either side changed."""
        return sorted({*self.changed_by("ours"), *self.changed_by("theirs")})

    def changed_by(self, side: Side) -> list[str]:
        return self._changed[side]

    @cached_property
    def _changed(self) -> dict[str, list[str]]:
        base = self.contents["base"]
        return {
            version: [
                path for path in sorted(files) if is_python(path) and files[path] != base[path]
            ]
            for version, files in self.contents.items()
        }

    def may_bear_on_tests(self, path: str) -> bool:
        """Whether a file is code, or lies among code as its data does."""
        folder, slash, _ = path.partition("/")
        code = (p for p in self.files.python_paths if not p.endswith(SCRIPTS))
        return is_python(path) or any(slash and p.startswith(f"{folder}/") for p in code)

    def source(self, version: str, path: str) -> Source | None:
        data = self.contents[version].get(path)
        return None if data is None else Source.decode(data if is_python(path) else b"")


def other_side(side: Side) -> Side:
    return "theirs" if side == "ours" else "ours"


def with_sources(files: FileSet, sources: Mapping[str, Source | None]) -> FileSet:
    """The same files with other texts for some. None takes a file away."""
    disk = {path: stamp for path, stamp in files.disk.items() if path not in sources}
    buffers = {path: text for path, text in {**files.buffers, **sources}.items() if text}
    return FileSet(files.root, disk, buffers)
