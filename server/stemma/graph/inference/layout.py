"""Which file a module's name means. Nothing is configured, and `sys.path` is never asked."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any

_SOURCE_FOLDERS = ("src", "lib")

Note = Callable[[str], None]


class Layout:
    """A location is a path without `.py` or `/__init__.py`. Methods `note` the keys they read."""

    def __init__(self, paths: Iterable[str]) -> None:
        files: dict[str, str] = {}  # A folder without `__init__.py` has the empty path.
        for path in paths:
            location = location_of(path)
            if not is_package(files.get(location, "")):
                files[location] = path
            while (location := parent_of(location)) and location not in files:
                files[location] = ""
        homes: dict[str, list[str]] = {}
        for location, path in sorted(files.items()):
            folder, _, name = location.rpartition("/")
            in_source_folder = folder.rpartition("/")[2] in _SOURCE_FOLDERS
            if (in_source_folder or is_package(path)) and not is_package(files.get(folder, "")):
                homes.setdefault(name, []).append(folder)
        self._entries: dict[str, Any] = {f"@{location}": path for location, path in files.items()}
        self._entries |= {f"^{name}": folders for name, folders in homes.items()}

    def changed_keys(self, earlier: "Layout") -> set[str]:
        keys = self._entries.keys() | earlier._entries.keys()
        return {key for key in keys if self._entries.get(key) != earlier._entries.get(key)}

    def file(self, location: str, note: Note) -> str | None:
        """Empty for a namespace package, and None if there is no such module."""
        note(key := f"@{location}")
        path: str | None = self._entries.get(key)
        return path

    def locate(self, folder: str, module: str, note: Note) -> str | None:
        """Where an import leads from a file in `folder`. None if it leaves the workspace."""
        name = module.lstrip(".")
        tail = name.replace(".", "/")
        if dots := len(module) - len(name):
            for _ in range(dots - 1):
                folder = parent_of(folder)
            location = joined(folder, tail)
            return location if not location or self.file(location, note) is not None else None
        top, namespace = name.partition(".")[0], None
        is_standard = top in sys.stdlib_module_names
        for root in ("", *_SOURCE_FOLDERS) if is_standard else self._roots(folder, top, note):
            location = joined(root, tail)
            if (path := self.file(location, note)) == "" and not is_standard:
                namespace = namespace or location
            elif path and not (is_standard and is_package(self.file(root, note) or "")):
                return location
        return namespace

    def _roots(self, start: str, top: str, note: Note) -> Iterator[str]:
        """The folders that may be on the import path, nearest first."""
        folder = start
        while True:
            if not folder or not is_package(self.file(folder, note) or ""):
                yield folder
                yield from (joined(folder, name) for name in _SOURCE_FOLDERS)
            if not folder:
                break
            folder = parent_of(folder)
        note(key := f"^{top}")
        yield from sorted(
            self._entries.get(key, ()),
            key=lambda home: (-_shared_folders(start, home), home.count("/")),
        )


def _shared_folders(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def location_of(path: str) -> str:
    return parent_of(path) if is_package(path) else path.removesuffix(".py")


def is_package(path: str) -> bool:
    return path.rpartition("/")[2] == "__init__.py"


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name
