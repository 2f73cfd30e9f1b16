"""Turning a directed graph into one without cycles, by making each cycle one node."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

Arc = tuple[int, int]
"""From one node to another. Nodes are numbered from 0."""


class Condensation(NamedTuple):
    """Strongly connected components, numbered so that each comes after its successors."""

    component: list[int]
    """Of each node."""
    successors: list[tuple[int, ...]]
    """Of each component."""


def condense(size: int, arcs: Sequence[Arc]) -> Condensation:
    tails, heads = np.array(arcs, dtype=np.int32).reshape(-1, 2).T
    matrix = csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
    count, found = connected_components(matrix, connection="strong")
    labels = found.tolist()
    after: dict[int, set[int]] = {label: set() for label in range(count)}
    for tail, head in arcs:
        if labels[tail] != labels[head]:
            after[labels[tail]].add(labels[head])
    order = list(TopologicalSorter(after).static_order())
    number = {label: place for place, label in enumerate(order)}
    return Condensation(
        [number[label] for label in labels],
        [tuple(sorted(number[successor] for successor in after[label])) for label in order],
    )


def components_of(nodes: Sequence[int], arcs: Sequence[Arc]) -> Condensation:
    """As `condense`, for nodes with any numbers. `component` is in their order."""
    index = {node: place for place, node in enumerate(nodes)}
    return condense(len(nodes), [(index[tail], index[head]) for tail, head in arcs])
