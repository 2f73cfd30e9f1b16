"""From a changed text to the definitions that may now behave differently."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.impact.units import Unit, units_of
from stemma.features.snapshot import Snapshot
from stemma.graph.model import CallGraph
from stemma.syntax.files import module_of
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source


class Edit(NamedTuple):
    """A file that is absent is empty."""

    before: Source
    after: Source


class Changes(NamedTuple):
    edited: set[Symbol]
    """Removed ones included. For a statement, the module or class around it."""
    affected: set[Symbol]
    """Definitions that were edited, or that use a value or name that was."""


def changes_in(snapshot: Snapshot, edits: Mapping[str, Edit], job: Job) -> Changes:
    spread = _Spread(snapshot, job)
    edited = set()
    for path, (before, after) in edits.items():
        job.checkpoint()
        if path not in snapshot.files:
            spread.remove(path)
        old, new = units_of(before), units_of(after)
        defined = {unit.owner for unit in new}
        for unit in _differing(old, new):
            edited.add(Symbol(path, unit.owner))
            if unit.kind == "function" and unit.owner not in defined:
                spread.follow(path, unit.binds)  # No call leads to it any more.
            else:
                spread.touch(path, unit)
    return Changes(edited, spread.finish())


def _differing(old: Sequence[Unit], new: Sequence[Unit]) -> set[Unit]:
    """The units that came or went, and the statements that changed places."""
    kept = {*old} & {*new}
    orders = ([u for u in units if u in kept and u.kind == "statement"] for units in (old, new))
    moved = (unit for pair in zip_longest(*orders) if pair[0] != pair[1] for unit in pair if unit)
    return ({*old} ^ {*new}) | {*moved}


def with_members(graph: CallGraph, symbols: Iterable[Symbol]) -> set[Symbol]:
    """The symbols, and all that is defined inside them."""
    scopes = defaultdict(list)
    for path, qualname in symbols:
        scopes[path].append(f"{qualname}." if qualname else "")
    return {
        symbol
        for path, prefixes in scopes.items()
        for symbol in graph.symbols_in(path)
        if f"{symbol.qualname}.".startswith(tuple(prefixes))
    }


class _Spread:
    """Calls do not tell who reads a constant or an attribute, so this follows names instead."""

    def __init__(self, snapshot: Snapshot, job: Job) -> None:
        self._files, self._job = snapshot.files, job
        self._graph, self._paths = snapshot.graph(job), snapshot.files.python_paths
        self._imports = cache(self._graph.imports)
        self._importers = cache(self._find_importers)
        self._affected: set[Symbol] = set()
        self._wholly_affected: set[Symbol] = set()
        self._followed: set[tuple[str, str]] = set()
        self._waiting: list[tuple[str, str]] = []

    def touch(self, path: str, unit: Unit) -> None:
        owner = Symbol(path, unit.owner)
        if unit.kind == "function":
            self._affected.add(owner)
        elif unit.kind == "class" or not unit.binds:
            self._wholly_affected.add(owner)
        elif unit.kind == "statement":
            self._affected.add(owner)  # Outside code may read it, as pytest does `pytestmark`.
        if unit.kind != "function":
            self.follow(path, unit.binds)

    def follow(self, path: str, names: Iterable[str]) -> None:
        fresh = {(path, name) for name in names} - self._followed
        self._followed |= fresh
        self._waiting += fresh

    def remove(self, path: str) -> None:
        """A file that imports one which is gone cannot be loaded at all."""
        name = _module_name(path)
        for other in self._mentioning(path):
            imports = (unit for unit in self._units(other, name) if unit.kind == "import")
            if any(name in ".".join(unit.code).split(".") for unit in imports):
                self._wholly_affected.add(Symbol(other))

    def finish(self) -> set[Symbol]:
        while self._waiting:
            self._job.checkpoint()
            path, name = self._waiting.pop()
            for user, unit in self._users(path, name):
                if unit.kind == "import" and "*" in unit.binds:
                    self.follow(user, [name])
                else:
                    self.touch(user, unit)
        existing = {symbol for symbol in self._affected if self._graph.definition(symbol)}
        return existing | with_members(self._graph, self._wholly_affected)

    def _users(self, path: str, name: str) -> Iterator[tuple[str, Unit]]:
        for unit in self._units(path, name):
            if unit.kind != "import" and name in unit.uses:
                yield path, unit
        attribute = f".{name.lstrip('.')}"
        for importer in self._importers(path):
            for unit in self._units(importer, name):
                if attribute in unit.uses or _takes(unit, path, name):
                    yield importer, unit

    def _find_importers(self, path: str) -> list[str]:
        inside = path.removesuffix("__init__.py")  # There, dots alone can name a package.
        suspects = {*self._mentioning(path), *(p for p in self._paths if p.startswith(inside))}
        return [suspect for suspect in suspects if path in self._imports(suspect)]

    def _mentioning(self, path: str) -> Iterator[str]:
        name = _module_name(path).encode(errors="replace")
        return (other for other in self._paths if name in self._files.read(other).data)

    def _units(self, path: str, name: str) -> tuple[Unit, ...]:
        source = self._files.read(path)
        may_use = name.lstrip(".").encode() in source.data or b"import *" in source.data
        return units_of(source) if may_use else ()


def _takes(unit: Unit, path: str, name: str) -> bool:
    """Whether it is `from module import name`, for the module at that path."""
    if unit.kind != "import" or not unit.uses & {name, "*"}:
        return False
    return unit.code[0].rpartition(".")[2] in (_module_name(path), "")


def _module_name(path: str) -> str:
    return module_of(path).rpartition(".")[2]
