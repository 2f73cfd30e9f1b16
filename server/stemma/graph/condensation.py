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
    count, labels = connected_components(_matrix(size, tails, heads), connection="strong")
    crosses = labels[tails] != labels[heads]
    between = _matrix(count, labels[tails[crosses]], labels[heads[crosses]])
    starts, ends = between.indptr.tolist(), between.indices.tolist()
    after = {label: ends[starts[label] : starts[label + 1]] for label in range(count)}
    order = list(TopologicalSorter(after).static_order())
    number = {label: place for place, label in enumerate(order)}
    return Condensation(
        [number[label] for label in labels.tolist()],
        [tuple(number[successor] for successor in after[label]) for label in order],
    )


def _matrix(size: int, tails: np.ndarray, heads: np.ndarray) -> csr_array:
    return csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
