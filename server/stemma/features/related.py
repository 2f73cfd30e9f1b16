"""The decisions within some hops of a symbol or a record."""

from collections.abc import Callable, Iterable
from math import prod
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions.records.model import Record
from stemma.features.decisions.model import NOTABLE, Decision, Hop, Node, ranked
from stemma.features.decisions.neighbours import Neighbours
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol

_MOST_HOPS = 20
_WIDEST = 100
"""Each hop multiplies the history to read, so only this many of the strongest ways go on."""

Ways = dict[Node, tuple[Hop, ...]]


class Related(NamedTuple):
    target: Node
    ways: Ways
    """To each node that was reached, nearest first."""
    decisions: list[Decision]
    unexplored: int
    """How many weaker neighbours were left out."""


class Walk(NamedTuple):
    """A query that goes out from a target."""

    query: Callable[[Snapshot, Node, Job, int], Related]
    title: str
    hops: int
    """Unless the user says otherwise."""
    is_by_date: bool


def related(snapshot: Snapshot, target: Node, job: Job, hops: int = 1) -> Related:
    neighbours = Neighbours(snapshot, job)
    return _explore(neighbours, target, neighbours.around, hops)


def ancestry(snapshot: Snapshot, target: Node, job: Job, hops: int) -> Related:
    """What led to the target as it is, oldest first.

    That is its own decisions, the records that its records build on, and what had been decided
    about the code that it calls by the time that it last changed.
    """
    neighbours = Neighbours(snapshot, job)

    def upstream(node: Node) -> Iterable[Hop]:
        for record in [node] if isinstance(node, Record) else neighbours.records(node):
            related_records = neighbours.related_records(record)
            yield from (hop for hop in related_records if hop.relation in ("supersedes", "cites"))
        if isinstance(node, Symbol) and node == target:
            yield from neighbours.callees(node)

    found = _explore(neighbours, target, upstream, hops)
    last = max((decision.date for decision in found.decisions if not decision.hops), default="")
    before = (
        d
        for d in found.decisions
        if not d.hops or isinstance(d.source, Record) or (d.date <= last and d.weight >= NOTABLE)
    )
    return found._replace(decisions=sorted(before, key=lambda decision: decision.moment))


def influence(snapshot: Snapshot, target: Node, job: Job, hops: int) -> Related:
    """What a change of the target would bear on, with the weightiest decision behind each."""
    neighbours = Neighbours(snapshot, job)

    def downstream(node: Node) -> Iterable[Hop]:
        if isinstance(node, Symbol):
            return [h for h in neighbours.callers(node) if not neighbours.is_test(h.node)]
        citing = (h for h in neighbours.related_records(node) if h.relation.endswith("-by"))
        return [*citing, *neighbours.governed(node)]

    found = _explore(neighbours, target, downstream, hops)
    decisions = []
    for node, way in found.ways.items():
        own = ranked(neighbours.decisions(node, way))
        records = [decision for decision in own if isinstance(decision.source, Record)]
        decisions += records or own[:1]
    return found._replace(decisions=decisions)


WALKS = {
    "related": Walk(related, "Decisions related to", 1, is_by_date=False),
    "ancestry": Walk(ancestry, "Ancestry of", 2, is_by_date=True),
    "influence": Walk(influence, "Influence of", 2, is_by_date=False),
}


def decision_path(snapshot: Snapshot, start: Node, end: Node, job: Job, hops: int = 6) -> Related:
    """A shortest way from one to the other, with the weightiest decision at each stop."""
    neighbours = Neighbours(snapshot, job)

    # A test calls anything, so a way through one tells nothing.
    avoids_tests = not neighbours.is_test(start) and not neighbours.is_test(end)

    def around(node: Node) -> list[Hop]:
        hops = neighbours.around(node)
        if isinstance(node, Symbol):  # Here its own records are stops on the way.
            hops = [hop for hop in hops if isinstance(hop.node, Symbol)]
            hops += [Hop("decided-by", record) for record in neighbours.records(node)]
        return [hop for hop in hops if not (avoids_tests and neighbours.is_test(hop.node))]

    # From both ends, since each side's frontier grows many times over with every hop.
    sides: list[Ways] = [{start: ()}, {end: ()}]
    frontiers = [[start], [end]]
    unexplored = 0
    for _ in range(hops):
        if sides[0].keys() & sides[1].keys() or not any(frontiers):
            break
        side = min((0, 1), key=lambda side: len(frontiers[side]) or _WIDEST + 1)
        neighbours.read(frontiers[side])
        reached = _next_ways(sides[side], frontiers[side], around)
        sides[side] |= reached
        frontiers[side] = list(reached)[:_WIDEST]
        unexplored += len(reached) - len(frontiers[side])
    if not (meetings := [node for node in sides[0] if node in sides[1]]):
        return Related(start, {}, [], unexplored)
    middle = min(meetings, key=lambda node: len(sides[0][node]) + len(sides[1][node]))
    way = (*sides[0][middle], *_reversed(end, sides[1][middle]))
    ways: Ways = {start: ()} | {hop.node: way[: index + 1] for index, hop in enumerate(way)}
    stops = (ranked(neighbours.decisions(node, via))[:1] for node, via in ways.items())
    return Related(start, ways, [decision for stop in stops for decision in stop], 0)


def _explore(
    neighbours: Neighbours, target: Node, around: Callable[[Node], Iterable[Hop]], hops: int
) -> Related:
    if hops > _MOST_HOPS:
        raise StemmaError(f"{hops} hops are too many.", fix=f"Give at most {_MOST_HOPS}.")
    ways: Ways = {target: ()}
    frontier, unexplored = [target], 0
    for _ in range(hops):
        reached = _next_ways(ways, frontier, around)
        if not (frontier := list(reached)[:_WIDEST]):
            break
        unexplored += len(reached) - len(frontier)
        ways |= {node: reached[node] for node in frontier}
        neighbours.read(frontier)
    decisions = (d for node, way in ways.items() for d in neighbours.decisions(node, way))
    return Related(target, ways, ranked(decisions), unexplored)


def _next_ways(ways: Ways, frontier: list[Node], around: Callable[[Node], Iterable[Hop]]) -> Ways:
    """To the nodes that are one hop further, strongest first."""
    longer = [(*ways[node], hop) for node in frontier for hop in around(node)]
    reached: Ways = {}
    for way in sorted(longer, key=lambda way: -prod(hop.strength for hop in way)):
        if way[-1].node not in ways:
            reached.setdefault(way[-1].node, way)
    return reached


_OPPOSITES = {
    "calls": "called-by",
    "cites": "cited-by",
    "supersedes": "superseded-by",
    "decided-by": "decides",
}
_OPPOSITES |= {back: forth for forth, back in _OPPOSITES.items()}


def _reversed(start: Node, way: tuple[Hop, ...]) -> list[Hop]:
    nodes = [start, *(hop.node for hop in way)]
    steps = zip(way, nodes, strict=False)
    return [Hop(_OPPOSITES.get(h.relation, h.relation), n, h.strength) for h, n in steps][::-1]
