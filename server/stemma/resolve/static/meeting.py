"""The versions of a merge, read for their names, and what can go wrong between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.sides import SIDES, Side, Sides
from stemma.resolve.static.fates import Fates, symbol_of
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.parse import span_of
from stemma.syntax.source import Source, Span


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Repair(NamedTuple):
    title: str
    splices: tuple[Splice, ...]
    """In the file of the interference."""

    def applied_to(self, source: Source) -> Source:
        data = source.data
        for start, end, text in sorted(set(self.splices), reverse=True):
            data = data[:start] + text.replace("\n", source.newline).encode() + data[end:]
        return source.with_data(data)


@dataclass(frozen=True)
class Interference:
    """Code that works on each side, and is broken where they meet."""

    rule: str
    path: str
    span: Span
    message: str
    repair: Repair | None = None
    cause: tuple[str, Span] | None = None
    """The place in the merge that the code no longer fits."""


class Parents:
    """Base, ours and theirs. What is learnt about them serves every candidate merge."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self.names = {version: Names(tree) for version, tree in sides.trees.items()}
        self.fates = {
            side: Fates(self.names["base"], self.names[side], sides.changed_by(side))
            for side in SIDES
        }

    def in_merge(self, symbol: Symbol) -> Symbol:
        """The name that a definition of the base has after both sides' moves."""
        moved = (fates.now(symbol) for fates in self.fates.values())
        return next((other for other in moved if other != symbol), symbol)

    def versions_of(self, side: Side, path: str) -> Iterator[Scope]:
        """A side's file of that name or, if it has none, those that it could stem from."""
        names = self.names[side]
        paths = [path] if path in names.files else self.sides.changed_by(side)
        return filter(None, map(names.module, paths))


class Meeting:
    def __init__(self, parents: Parents, merged: FileSet) -> None:
        self.parents = parents
        self.merged = Names(merged)

    @cached_property
    def lost_names(self) -> set[str]:
        """Those that a side binds in a place where the merge does not. Only they can be missed."""
        lost: set[str] = set()
        for path in self.parents.sides.python_paths:
            merged = self.merged.module(path)
            kept = merged.by_qualname if merged else {}
            for module in filter(None, (self.parents.names[side].module(path) for side in SIDES)):
                lost |= {b.name for name, b in module.by_qualname.items() if name not in kept}
                lost |= set() if merged else set(path.removesuffix(".py").split("/"))
        return lost

    @cached_property
    def redeclared(self) -> set[str]:
        """The names of the functions whose header is not the same on both sides."""
        ours, theirs = (set(self._headers(side)) for side in SIDES)
        return {name for name, *_ in ours ^ theirs}

    def _headers(self, side: Side) -> Iterator[tuple[str, object]]:
        modules = map(self.parents.names[side].module, self.parents.sides.python_paths)
        for one in (binding for module in modules if module for binding in module.all_bindings()):
            if one.body and (parameters := one.body.node.child_by_field_name("parameters")):
                keyword = one.body.node.children[0].type
                yield one.name, (symbol_of(one), keyword, parameters.text, one.is_property)


def place_of(binding: Binding) -> tuple[str, Span]:
    return binding.owner.path, span_of(binding.node)


def replacing(node: Node, text: str) -> Splice:
    return Splice(node.start_byte, node.end_byte, text)
