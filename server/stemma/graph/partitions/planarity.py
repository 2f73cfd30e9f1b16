"""Whether a small part can be drawn without crossings, and what follows from either answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import networkx as nx

from stemma.graph.condensation import Arc, Condensation

_SOURCE, _SINK = -1, -2


class Tangle(NamedTuple):
    """A Kuratowski subgraph: calls that cross however they are drawn."""

    kind: Literal["K5", "K3,3"]
    corners: tuple[int, ...]
    """The five or six nodes that it joins. Others only lie on the way between two of them."""
    arcs: tuple[Arc, ...]


Label = tuple[int, int]


def find_tangle(arcs: Sequence[Arc]) -> Tangle | None:
    """None if the graph is planar."""
    edges = sorted({(min(arc), max(arc)) for arc in arcs if arc[0] != arc[1]})
    if _is_planar(edges):
        return None
    # What is left when no edge can go is a Kuratowski subgraph. Whole nodes go in fewer tests.
    for node, _ in reversed(_degrees(edges).most_common()):
        if not _is_planar(fewer := [edge for edge in edges if node not in edge]):
            edges = fewer
    for edge in edges:
        if not _is_planar(fewer := [other for other in edges if other != edge]):
            edges = fewer
    corners = tuple(sorted(node for node, degree in _degrees(edges).items() if degree > 2))
    inside = tuple(arc for arc in arcs if (min(arc), max(arc)) in edges)
    return Tangle("K5" if len(corners) == 5 else "K3,3", corners, inside)


def _is_planar(edges: Iterable[Arc]) -> bool:
    """Nodes with up to two neighbours make no difference, and little is left without them."""
    around: dict[int, set[int]] = defaultdict(set)
    for one, other in edges:
        around[one].add(other)
        around[other].add(one)
    waiting = list(around)
    while waiting:
        if (node := waiting.pop()) in around and len(around[node]) <= 2:
            neighbours = around.pop(node)
            for neighbour in neighbours:
                around[neighbour] = (around[neighbour] | neighbours) - {node, neighbour}
            waiting += neighbours
    left = [(one, other) for one in around for other in around[one] if one < other]
    return len(around) < 5 or bool(nx.is_planar(nx.Graph(left)))


def _degrees(edges: Iterable[Arc]) -> Counter[int]:
    return Counter(node for edge in edges for node in edge)


def kameda_labels(nodes: Sequence[int], condensation: Condensation) -> dict[int, Label] | None:
    """Two numbers a node, such that it reaches those whose numbers are both no smaller.

    None unless the graph, with its cycles condensed, can be drawn without crossings so that
    all entries and exits lie on the outside, the entries together and the exits together.
    """
    component, successors = condensation
    after: dict[int, Sequence[int]] = {c: ends or (_SINK,) for c, ends in enumerate(successors)}
    entries = sorted(after.keys() - {end for ends in successors for end in ends})
    after |= {_SOURCE: [*entries, _SINK], _SINK: ()}
    _, embedding = nx.check_planarity(nx.Graph((a, b) for a, ends in after.items() for b in ends))
    if not isinstance(embedding, nx.PlanarEmbedding):
        return None
    fans = {
        node: _fan(list(embedding.neighbors_cw_order(node)), ends) for node, ends in after.items()
    }
    # The edge from the source to the sink marks the outside, where the source's fan starts.
    outside = fans[_SOURCE].index(_SINK)
    fans[_SOURCE] = fans[_SOURCE][outside + 1 :] + fans[_SOURCE][:outside]
    left = _depth_first_ranks(fans)
    right = _depth_first_ranks({node: fan[::-1] for node, fan in fans.items()})
    return {node: (left[c], right[c]) for node, c in zip(nodes, component, strict=True)}


def _fan(around: list[int], successors: Sequence[int]) -> list[int]:
    """The successors from left to right. Around a node they stand together, as do the others."""
    starts = (
        i for i, n in enumerate(around) if n in successors and around[i - 1] not in successors
    )
    start = next(starts, 0)
    return (around[start:] + around[:start])[: len(successors)]


def _depth_first_ranks(fans: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Counts down as the search leaves each node, so that the source gets 0."""
    ranks: dict[int, int] = {}

    def visit(node: int) -> None:
        for successor in fans[node]:
            if successor not in ranks:
                visit(successor)
        ranks[node] = len(fans) - 1 - len(ranks)

    visit(_SOURCE)
    return ranks
