"""The code that can reach some symbols."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.graph.search import Reach, Step, search
from stemma.syntax.outline import Symbol

_NESTED = 0.8
"""How sure it is that what a function defines is run on its behalf, as a callback is."""
_HOOK = 0.2
"""That code matters to whoever reaches one of its `stand_ins`."""


class Reaching(NamedTuple):
    best: Mapping[Symbol, Reach]
    """Some symbols and all that leads to them, the nearest and surest first."""
    leads_to: Mapping[Symbol, Sequence[Symbol]]

    def from_any(self, starts: Iterable[Symbol]) -> set[Symbol]:
        """The starts, and those in `best` that they lead to."""
        found = set(starts)
        waiting = list(found)
        while waiting:
            fresh = set(self.leads_to.get(waiting.pop(), ())) - found
            found |= fresh
            waiting += fresh
        return found


def reaching(graph: CallGraph, symbols: Iterable[Symbol], job: Job) -> Reaching:
    leads_to: dict[Symbol, list[Symbol]] = defaultdict(list)
    starts = set(symbols)

    def steps(symbol: Symbol) -> Iterator[Step]:
        if symbol in starts and not symbol.qualname:
            return  # Whoever starts from a module knows which of its definitions are affected.
        for other, confidence in _steps_back(graph, symbol):
            leads_to[other].append(symbol)
            yield other, confidence

    return Reaching({reach.symbol: reach for reach in search(starts, steps, job)}, leads_to)


def stand_ins(graph: CallGraph, symbol: Symbol) -> list[Symbol]:
    """Where no call leads to some code, what shows that it is in use.

    A module's body makes the values that its definitions use. A method is run by outside code,
    for whoever makes an instance.
    """
    if not symbol.qualname:
        return [other for other in graph.symbols_in(symbol.path) if other.qualname]
    definition = graph.definition(symbol)
    if not definition or definition.kind != "method":
        return []
    if any(edge.caller != symbol for edge in graph.callers(symbol)):
        return []
    owner = Symbol(symbol.path, symbol.qualname.rpartition(".")[0])
    # Making an instance of a subclass does not call the class, but runs its `__init__`.
    initialiser = Symbol(symbol.path, f"{owner.qualname}.__init__")
    return [owner, initialiser] if graph.definition(initialiser) else [owner]


def _steps_back(graph: CallGraph, symbol: Symbol) -> Iterator[Step]:
    edges = graph.callers(symbol)
    yield from ((edge.caller, edge.confidence) for edge in edges)
    if len(edges) <= 1:
        yield from ((other, _HOOK) for other in stand_ins(graph, symbol))
    if function := _function_around(graph, symbol):
        yield function, _NESTED


def _function_around(graph: CallGraph, symbol: Symbol) -> Symbol | None:
    qualname = symbol.qualname
    while qualname := qualname.rpartition(".")[0]:
        definition = graph.definition(outer := Symbol(symbol.path, qualname))
        if definition and definition.kind != "class":
            return outer
    return None
