"""The code that can reach some symbols."""

from collections.abc import Iterable, Iterator

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.graph.search import Reach, Step, search
from stemma.syntax.outline import Symbol

_NESTED = 0.8
"""How sure it is that what a function defines is run on its behalf, as a callback is."""
_HOOK = 0.2
"""That a method without any known caller is run, by outside code, for whoever makes an instance."""


def reaching(graph: CallGraph, symbols: Iterable[Symbol], job: Job) -> dict[Symbol, Reach]:
    """The symbols and all that leads to them, the nearest and surest first."""

    def steps(symbol: Symbol) -> Iterator[Step]:
        edges = graph.callers(symbol)
        yield from ((edge.caller, edge.confidence) for edge in edges)
        definition = None if edges else graph.definition(symbol)
        if definition and definition.kind == "method":
            yield Symbol(symbol.path, symbol.qualname.rpartition(".")[0]), _HOOK
        if function := _function_around(graph, symbol):
            yield function, _NESTED

    return {reach.symbol: reach for reach in search(symbols, steps, job)}


def _function_around(graph: CallGraph, symbol: Symbol) -> Symbol | None:
    qualname = symbol.qualname
    while qualname := qualname.rpartition(".")[0]:
        definition = graph.definition(outer := Symbol(symbol.path, qualname))
        if definition and definition.kind != "class":
            return outer
    return None
