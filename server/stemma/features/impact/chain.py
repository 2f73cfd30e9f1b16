"""How one piece of code comes to call another."""

from collections.abc import Iterator
from itertools import pairwise

from stemma.core.job import Job
from stemma.features.impact.changes import with_members
from stemma.features.snapshot import Snapshot
from stemma.graph.model import Edge
from stemma.graph.search import Reach, Step, search
from stemma.syntax.outline import Symbol


def call_chain(snapshot: Snapshot, start: Symbol, end: Symbol, job: Job) -> list[Edge]:
    """The shortest and surest chain of one call or more. Empty if there is none.

    A class or module stands for all that is in it. From a function to itself is a recursion.
    """
    graph = snapshot.graph(job)
    starts, ends = with_members(graph, [start]), with_members(graph, [end])
    reached: dict[Symbol, Reach] = {}
    best: tuple[float, Symbol, Symbol] | None = None

    def steps(symbol: Symbol) -> Iterator[Step]:
        return ((edge.callee, edge.confidence) for edge in graph.callees(symbol))

    for reach in search(starts, steps, job):
        if best and best[0] <= reach.cost + 1:
            break
        reached[reach.symbol] = reach
        for callee, confidence in steps(reach.symbol):
            if callee in ends:
                found = reach.then(callee, confidence).cost, reach.symbol, callee
                best = min(best or found, found)
    if best is None:
        return []
    chain = [best[2], best[1]]
    while via := reached[chain[-1]].via:
        chain.append(via)
    return [
        next(edge for edge in graph.callees(caller) if edge.callee == callee)
        for caller, callee in pairwise(reversed(chain))
    ]
