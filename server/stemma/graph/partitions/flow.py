"""Whether one part can reach another."""

from collections.abc import Sequence

from stemma.graph.condensation import Arc
from stemma.graph.partitions.split import Group
from stemma.graph.reachability import Reachability

Address = tuple[int, ...]
"""A group's place in the tree: the index of each group on the way down to it."""


class Flow:
    """Gives each group a virtual source that calls its code, and a sink that its code calls.

    Nothing leads into a source or out of a sink, so they open no new way between real nodes.
    """

    def __init__(self, root: Group, arcs: Sequence[Arc]) -> None:
        self._arcs = list(arcs)
        self._size = len(root.members)
        self._ends: dict[Address, Arc] = {}
        self._add_ends(root, ())
        self._reachability = Reachability(self._size, self._arcs)

    def reaches(self, one: Address, other: Address) -> bool:
        """Whether a chain of calls leads from any code in one group to any in the other."""
        return self._reachability.reaches(self._ends[one][0], self._ends[other][1])

    def _add_ends(self, group: Group, address: Address) -> Arc:
        source, sink = self._ends[address] = self._size, self._size + 1
        self._size += 2
        inner = [self._add_ends(g, (*address, index)) for index, g in enumerate(group.groups)]
        for entry, exit in inner or [(member, member) for member in group.members]:
            self._arcs += [(source, entry), (exit, sink)]
        return source, sink
