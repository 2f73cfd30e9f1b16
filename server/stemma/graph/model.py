"""The frozen call graph, as its users see it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from stemma.syntax.outline import Definition, Symbol
from stemma.syntax.source import Position, Span


class Edge(NamedTuple):
    caller: Symbol
    """A function, or the module or class whose body makes the call."""
    callee: Symbol
    kind: str
    confidence: float
    sites: tuple[Span, ...]
    """In the caller's file."""


class CallGraph(Protocol):
    """Never changes its answers."""

    def callers(self, symbol: Symbol) -> Sequence[Edge]: ...

    def callees(self, symbol: Symbol) -> Sequence[Edge]: ...

    def called_at(self, path: str, position: Position) -> Sequence[Symbol]:
        """What the call at a position reaches, likeliest first."""

    def definition(self, symbol: Symbol) -> Definition | None: ...

    def symbols(self) -> Iterator[Symbol]:
        """Every module, class and function, in a fixed order."""

    def edges(self) -> Iterator[Edge]:
        """Every edge, in a fixed order."""
