"""Whether a small part can be drawn without crossings, and what follows from either answer."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import networkx as nx

from stemma.graph.condensation import Arc, condense

_SOURCE, _SINK = -1, -2
_FEWEST_EDGES_IN_A_TANGLE = 9


class Tangle(NamedTuple):
    """A Kuratowski subgraph: calls that cross however they are drawn."""

    kind: Literal["K5", "K3,3"]
    corners: tuple[int, ...]
    """The five or six nodes that it joins. Others only lie on the way between two of them."""
    arcs: tuple[Arc, ...]


Label = tuple[int, int]


def find_tangle(arcs: Sequence[Arc]) -> Tangle | None:
    """None if the graph is planar."""
    if len(arcs) < _FEWEST_EDGES_IN_A_TANGLE:
        return None
    # What hangs on by one edge is in no tangle, and each edge costs a planarity test.
    core = nx.k_core(nx.Graph(arc for arc in arcs if arc[0] != arc[1]), 2)
    is_planar, subgraph = nx.check_planarity(core, counterexample=True)
    if is_planar:
        return None
    corners = tuple(sorted(node for node, degree in subgraph.degree if degree > 2))
    inside = tuple(arc for arc in arcs if subgraph.has_edge(*arc))
    return Tangle("K5" if len(corners) == 5 else "K3,3", corners, inside)


def kameda_labels(nodes: Sequence[int], arcs: Sequence[Arc]) -> dict[int, Label] | None:
    """Two numbers a node, such that it reaches those whose numbers are both no smaller.

    None unless the graph, with its cycles condensed, can be drawn without crossings so that
    all entries and exits lie on the outside, the entries together and the exits together.
    """
    index = {node: place for place, node in enumerate(nodes)}
    component, successors = condense(len(nodes), [(index[a], index[b]) for a, b in arcs])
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
