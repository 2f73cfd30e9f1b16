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
"""That a method without any known caller is run, by outside code, for whoever makes an instance."""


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

    def steps(symbol: Symbol) -> Iterator[Step]:
        for other, confidence in _steps_back(graph, symbol):
            leads_to[other].append(symbol)
            yield other, confidence

    return Reaching({reach.symbol: reach for reach in search(symbols, steps, job)}, leads_to)


def _steps_back(graph: CallGraph, symbol: Symbol) -> Iterator[Step]:
    edges = [edge for edge in graph.callers(symbol) if edge.caller != symbol]
    yield from ((edge.caller, edge.confidence) for edge in edges)
    definition = None if edges else graph.definition(symbol)
    if definition and definition.kind == "method":
        owner = symbol.qualname.rpartition(".")[0]
        yield Symbol(symbol.path, owner), _HOOK
        # Making an instance of a subclass does not call the class, but runs its `__init__`.
        if graph.definition(initialiser := Symbol(symbol.path, f"{owner}.__init__")):
            yield initialiser, _HOOK
    if function := _function_around(graph, symbol):
        yield function, _NESTED


def _function_around(graph: CallGraph, symbol: Symbol) -> Symbol | None:
    qualname = symbol.qualname
    while qualname := qualname.rpartition(".")[0]:
        definition = graph.definition(outer := Symbol(symbol.path, qualname))
        if definition and definition.kind != "class":
            return outer
    return None
