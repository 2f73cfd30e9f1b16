"""The frozen call graph, as its users see it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from stemma.core.job import Job
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Definition, Symbol
from stemma.syntax.source import Position, Span

CONFIDENCE = {
    "lpython": 1.0,
    "call": 1.0,
    "constructor": 1.0,
    "decorator": 1.0,
    "property": 0.9,
    "operator": 0.9,
    "context": 0.9,
    "iteration": 0.9,
    "wrapper": 0.9,
    "partial": 0.9,
    "fixture": 0.9,
    "jedi": 0.8,
    "override": 0.7,
    "value": 0.7,
    "protocol": 0.6,
    "dispatch": 0.6,
    "callback": 0.6,
    "guess": 0.4,
    "abstract": 0.3,
    "reference": 0.3,
}
"""The kinds of edge, surest first. An edge has the surest kind of any of its sites."""

ALTERNATIVES = frozenset({"override", "value", "protocol", "callback"})
"""The kinds of which a site has several at once, though each call takes only one."""

UNLIKELY = 0.3
"""Also the confidence of each of very many targets of a site, if other callers pick it too."""


class Edge(NamedTuple):
    caller: Symbol
    """A function, or the module or class whose body makes the call."""
    callee: Symbol
    kind: str
    confidence: float
    sites: tuple[Span, ...]
    """In the caller's file."""

    @property
    def is_unlikely(self) -> bool:
        return self.confidence <= UNLIKELY

    @property
    def label(self) -> str:
        return f"{self.kind} {self.confidence:.0%}"


class CallGraph(Protocol):
    """Never changes its answers."""

    def callers(self, symbol: Symbol) -> Sequence[Edge]: ...

    def callees(self, symbol: Symbol) -> Sequence[Edge]: ...

    def called_at(self, path: str, position: Position) -> Sequence[Symbol]:
        """What the call whose name is at a position reaches: what it names, then the likeliest."""

    def definition(self, symbol: Symbol) -> Definition | None: ...

    def symbols(self) -> Iterator[Symbol]:
        """Every module, class and function, in a fixed order."""

    def symbols_in(self, path: str) -> Sequence[Symbol]:
        """The module and all that it defines. Empty for an unknown file."""

    def edges(self) -> Iterator[Edge]:
        """Every edge, in a fixed order."""

    def resolve(self, path: str, dotted: str) -> Sequence[Symbol]:
        """What a dotted name means at the top of a file, or else as an absolute import."""

    def imports(self, path: str) -> Sequence[str]:
        """The files of the workspace that a file imports."""

    def unresolved(self, symbol: Symbol) -> Sequence[Span]:
        """The names of the calls in a definition whose callee is unknown or only guessed."""

    def non_ascii_lines(self, path: str) -> frozenset[int]:
        """On all other lines, columns are the same in every encoding."""

    def updated(self, files: FileSet, job: Job) -> "CallGraph":
        """The graph of other files, reusing what they share with these. Nothing is stored."""
