"""Who calls a definition, and what it calls."""

from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.overlays import jedi_edges, lpython_edges
from stemma.features.snapshot import Snapshot
from stemma.graph.model import CallGraph, Edge
from stemma.graph.overlays import laid_over
from stemma.syntax.outline import Definition, Symbol, definition_at
from stemma.syntax.source import Position


class Neighbour(NamedTuple):
    """The other end of an edge."""

    symbol: Symbol
    definition: Definition
    edge: Edge


def callers(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Neighbour]:
    """Surest first."""
    graph = snapshot.graph(job)
    edges = graph.callers(symbol)
    compiled = lpython_edges(snapshot, symbol.path, job)
    if overlay := [edge for edge in compiled if edge.callee == symbol]:
        edges = laid_over(edges, overlay)
    return _neighbours(graph, [(edge.caller, edge) for edge in edges])


def callees(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Neighbour]:
    """Surest first."""
    graph = snapshot.graph(job)
    overlay = [*jedi_edges(snapshot, symbol, job), *lpython_edges(snapshot, symbol.path, job)]
    edges = laid_over(graph.callees(symbol), [edge for edge in overlay if edge.caller == symbol])
    return _neighbours(graph, [(edge.callee, edge) for edge in edges])


def definitions_meant(
    snapshot: Snapshot, path: str, position: Position, job: Job
) -> list[tuple[Symbol, Definition]]:
    """The definition whose name is at a position, or what is called there, or the one around."""
    graph = snapshot.graph(job)
    around = definition_at(snapshot.files.read(path), position)
    if around and around.name_span.touches(position):
        return [(Symbol(path, around.qualname), around)]
    symbols = graph.called_at(path, position) or [Symbol(path, around.qualname if around else "")]
    return [(symbol, found) for symbol in symbols if (found := graph.definition(symbol))]


def _neighbours(graph: CallGraph, ends: list[tuple[Symbol, Edge]]) -> list[Neighbour]:
    found = [
        Neighbour(symbol, definition, edge)
        for symbol, edge in ends
        if (definition := graph.definition(symbol))
    ]
    return sorted(found, key=lambda neighbour: -neighbour.edge.confidence)
