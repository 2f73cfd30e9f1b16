"""What holds code together, as weights for the spectral cut.

Calls alone give parts that nobody would recognise: a few helpers tie everything to everything,
and much code has no known caller. So a call counts for less the more callers its callee has,
and each symbol is also tied, through nodes without size, to its class, file and folders.
A class, file or folder that is small beside the code being cut is not cut at all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from stemma.graph.partitions.scopes import Scope, scopes_of
from stemma.syntax.outline import Symbol

SURE = 0.8
"""The confidence from which a call is a dependency. That of a base class on an override is not."""

LARGEST_CYCLE = 24
"""A longer cycle is cut like other code: most projects have one that spans their core."""

_CLASS_TIE, _FILE_TIE = 0.8, 0.5
_SMALL_CLASS, _SMALL_FILE = 0.3, 0.08
_SEAM = 0.2  # Of the weight of the calls within either side.
_GROWTH = 0.75  # A scope's tie to the next grows more slowly than the code in it.


class Call(NamedTuple):
    """Between two symbols, by their numbers."""

    caller: int
    callee: int
    confidence: float


class Web(NamedTuple):
    """An undirected graph in which a short cycle of calls, or a small scope, is one node."""

    weights: csr_array
    sizes: np.ndarray
    """How many members each node stands for."""
    nodes: np.ndarray
    """Of each member."""


class _Calls(NamedTuple):
    """Between some members, by their places among them."""

    callers: np.ndarray
    callees: np.ndarray
    weight: np.ndarray
    is_sure: np.ndarray


class Ties:
    """Members are numbers of symbols, in rising order."""

    def __init__(self, symbols: Sequence[Symbol], calls: Sequence[Call]) -> None:
        size = len(symbols)
        table = np.array(sorted(calls), dtype=float).reshape(-1, 3)
        (callers, callees), confidence = table[:, :2].T.astype(np.int32), table[:, 2]
        fan_in = np.bincount(callees, confidence, size).clip(min=1)
        fan_out = np.bincount(callers, confidence, size).clip(min=1)
        weight = 2 * confidence**2 / (fan_in[callees] ** 0.75 * fan_out[callers] ** 0.25)
        self._weight, self._is_sure = weight, confidence >= SURE
        self._callees, self._first_call = callees, np.searchsorted(callers, np.arange(size + 1))
        self._number_scopes([scopes_of(symbol) for symbol in symbols])

    def web(self, members: np.ndarray, out_of: int) -> Web:
        """`out_of` is the size of the group that the members are a piece of."""
        calls, chains = self._among(members), self._chains[members]
        units = self._units(chains, out_of)[_cycle_leaders(len(members), calls)]
        nodes = np.unique(units, return_inverse=True)[1]
        scopes, counts = np.unique(chains[chains >= 0], return_counts=True)
        first_scope = nodes.max() + 1

        def node_of(scope: np.ndarray) -> np.ndarray:
            return np.asarray(first_scope + np.searchsorted(scopes, scope))

        inner = self._outer[scopes] >= 0
        tails = np.concatenate([nodes[calls.callers], nodes, node_of(scopes[inner])])
        heads = np.concatenate(
            [
                nodes[calls.callees],
                node_of(self._home[members]),
                node_of(self._outer[scopes[inner]]),
            ]
        )
        upward = (self._strength[scopes] * counts**_GROWTH)[inner]
        weight = np.concatenate([calls.weight, np.ones(len(members)), upward])
        size, kept = first_scope + len(scopes), tails != heads
        one_way = csr_array((weight[kept], (tails[kept], heads[kept])), shape=(size, size))
        return Web(one_way + one_way.T, np.bincount(nodes, minlength=size), nodes)

    def is_seam(self, members: np.ndarray, side: np.ndarray) -> bool:
        """Whether the calls alone, whatever the files say, fall into these two sides."""
        calls = self._among(members)
        one, across, other = np.bincount(
            side[calls.callers] * 1 + side[calls.callees], calls.weight, 3
        )
        return bool(across < _SEAM * min(one, other))

    def _units(self, chains: np.ndarray, out_of: int) -> np.ndarray:
        """For each member, the outermost scope around it that is small, or else itself."""
        _, scope, counts = np.unique(chains, return_inverse=True, return_counts=True)
        sizes = counts[scope.reshape(chains.shape)]
        is_small = (chains >= 0) & (sizes <= self._small[chains] * out_of)
        rows = np.arange(len(chains))
        outermost = chains[rows, is_small.argmax(axis=1)]
        return np.where(is_small.any(axis=1), outermost, -1 - rows)

    def _among(self, members: np.ndarray) -> _Calls:
        starts = self._first_call[members]
        counts = self._first_call[members + 1] - starts
        callers = np.repeat(np.arange(len(members)), counts)
        calls = np.arange(len(callers)) + (starts - counts.cumsum() + counts)[callers]
        callees = np.searchsorted(members, self._callees[calls]).clip(max=len(members) - 1)
        kept = members[callees] == self._callees[calls]
        calls = calls[kept]
        return _Calls(callers[kept], callees[kept], self._weight[calls], self._is_sure[calls])

    def _number_scopes(self, chains: list[list[Scope]]) -> None:
        # A symbol is at home in the innermost scope that holds more than itself.
        holders = {scope for chain in chains for scope in chain[:-1]}
        chains = [c if c[-1] in holders or not c[-1].names else c[:-1] for c in chains]
        outer = {s: around for c in chains for around, s in zip([None, *c], c, strict=False)}
        number = {scope: place for place, scope in enumerate(outer)}
        self._outer = np.array([number[around] if around else -1 for around in outer.values()])
        self._strength = np.array([_CLASS_TIE if scope.names else _FILE_TIE for scope in outer])
        self._home = np.array([number[chain[-1]] for chain in chains])
        self._small = np.array([_SMALL_CLASS if scope.names else _SMALL_FILE for scope in outer])
        self._chains = np.full((len(chains), max(map(len, chains))), -1)
        for row, chain in zip(self._chains, chains, strict=True):
            row[: len(chain)] = [number[scope] for scope in chain]


def _cycle_leaders(size: int, calls: _Calls) -> np.ndarray:
    """For each member, the first of the short cycle that it is in, or else itself."""
    callers, callees, weight = (column[calls.is_sure] for column in calls[:3])
    sure = csr_array((weight, (callers, callees)), shape=(size, size))
    _, cycle = connected_components(sure, connection="strong")
    _, first, lengths = np.unique(cycle, return_index=True, return_counts=True)
    return np.where(lengths[cycle] <= LARGEST_CYCLE, first[cycle], np.arange(size))
