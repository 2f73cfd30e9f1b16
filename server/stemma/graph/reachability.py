"""Whether one node of a directed graph can reach another: exactly, and in constant time.

One bitset a node would need memory that grows with the square of the graph. So the targets
are cut into bands, and the bitsets of a band are made when a target in it is first asked for.
"""

from collections.abc import Sequence
from functools import lru_cache, partial

from stemma.graph.condensation import Arc, condense

BAND = 2048
MEMORY_BYTES = 256 * 1024 * 1024

_OVERHEAD_BYTES = 40  # Of an integer in a list.


class Reachability:
    """A node reaches itself. Threads may share it."""

    def __init__(self, size: int, arcs: Sequence[Arc], memory: int = MEMORY_BYTES) -> None:
        self._component, successors = condense(size, arcs)
        largest_band = max(len(successors), 1) * (BAND // 7 + _OVERHEAD_BYTES)
        keep = lru_cache(maxsize=max(memory // largest_band, 1))
        self._band = keep(partial(_bitsets, successors))

    def reaches(self, source: int, target: int) -> bool:
        start, end = self._component[source], self._component[target]
        if start <= end:
            return start == end
        band, bit = divmod(end, BAND)
        return bool(self._band(band)[start] >> bit & 1)


def _bitsets(successors: Sequence[Sequence[int]], band: int) -> list[int]:
    """For each component, which of the band's components it reaches."""
    first = band * BAND
    bitsets = [0] * len(successors)
    distinct: dict[int, int] = {}  # Most code reaches the same core, and can share its bitset.
    for component in range(first, len(successors)):
        bits = 1 << (component - first) if component < first + BAND else 0
        for successor in successors[component]:
            bits |= bitsets[successor]
        bitsets[component] = distinct.setdefault(bits, bits)
    return bitsets
