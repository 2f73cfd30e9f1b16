"""Cutting code into groups, and those into smaller ones, until each holds together."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from stemma.core.job import Job
from stemma.graph.partitions.spectral import fiedler_cut
from stemma.graph.partitions.ties import Ties

SMALLEST_TO_SPLIT = 10, 36
"""In a small project and in a large one, where more levels would cost more than they tell."""
TIGHT = 0.1
"""The connectivity from which a group stays whole, unless it is too large to read."""
LARGEST_WHOLE = 45
"""Also the size up to which a part counts as small."""

_MOST_GROUPS = 9
_MOST_GROUPS_AT_THE_TOP = 12

_Queued = tuple[int, int, np.ndarray]


class Group(NamedTuple):
    members: list[int]
    groups: list["Group"]


def split(ties: Ties, size: int, job: Job) -> Group:
    """All the symbols, as a tree in which the larger groups come first."""
    done = 0
    smallest = int(np.clip(size / 20, *SMALLEST_TO_SPLIT))

    def grow(members: np.ndarray, pieces: list[np.ndarray]) -> Group:
        nonlocal done
        job.report("Finding the parts", done, size)
        if len(pieces) == 1:
            done += len(members)
            return Group(members.tolist(), [])
        groups = [grow(piece, _pieces(ties, piece, smallest, _MOST_GROUPS)) for piece in pieces]
        return Group(members.tolist(), groups)

    everything = np.arange(size)
    return grow(everything, _pieces(ties, everything, smallest, _MOST_GROUPS_AT_THE_TOP))


def _pieces(ties: Ties, members: np.ndarray, smallest: int, most: int) -> list[np.ndarray]:
    """Halve the largest piece again and again: a tree of halves alone is too deep to read."""
    whole: list[_Queued] = []
    waiting = [_queued(members)]
    while waiting and len(whole) + len(waiting) < most:
        piece = waiting[0][-1]
        if len(piece) * most < len(members) and len(whole) + len(waiting) > 2:
            break
        heapq.heappop(waiting)
        if len(piece) < smallest or (side := _halve(ties, piece, len(members))) is None:
            whole.append(_queued(piece))
        else:
            heapq.heappush(waiting, _queued(piece[side]))
            heapq.heappush(waiting, _queued(piece[~side]))
    return [piece for *_, piece in sorted(whole + waiting)]


def _queued(members: np.ndarray) -> _Queued:
    return -len(members), int(members[0]), members


def _halve(ties: Ties, members: np.ndarray, out_of: int) -> np.ndarray | None:
    """Which members go to one side, or None if they stay together."""
    web = ties.web(members, out_of)
    if np.count_nonzero(web.sizes) == 1:
        return None
    count, component = connected_components(web.weights, directed=False)
    if count > 1:
        return _largest_components(component[web.nodes])
    cut = fiedler_cut(web.weights, web.sizes)
    side = np.asarray(cut.side[web.nodes])
    is_loose = cut.connectivity < TIGHT or ties.is_seam(members, side)
    return side if is_loose or len(members) > LARGEST_WHOLE else None


def _largest_components(component: np.ndarray) -> np.ndarray:
    """The members of the largest components, up to half of all but at least one component."""
    sizes = np.bincount(component)
    order = np.argsort(-sizes, kind="stable")
    taken = max(np.count_nonzero(sizes[order].cumsum() <= len(component) / 2), 1)
    return np.isin(component, order[:taken])
