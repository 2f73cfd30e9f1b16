"""The single edits that are yet to be tried, cheapest first. They are made only when due."""

import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from stemma.synthesis.beliefs import Beliefs
from stemma.synthesis.candidate import Candidate, Edit, trimmed
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits import FAMILIES, Family
from stemma.synthesis.edits.solving import solved_constant
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Splice

_EXPANSIONS_AT_ONCE = 100


class _Due(NamedTuple):
    suspect: Suspect
    family: Family


class Agenda:
    def __init__(
        self,
        suspects: Sequence[Suspect],
        beliefs: Beliefs,
        site_of: Callable[[Suspect], Site],
        measure: Callable[[Suspect, Sequence[Splice]], float | None],
    ) -> None:
        self._beliefs, self._site_of = beliefs, site_of
        self._order = itertools.count()
        self._heap: list[tuple[float, int, Candidate | _Due]] = []
        self._taken: set[object] = set()
        self.edits: list[Edit] = []
        """Those that have been taken."""
        for suspect in suspects:
            solve = partial(solved_constant, measure=partial(measure, suspect))
            for family in (*FAMILIES, Family("solved constant", 4, "results", solve)):
                self.add(_Due(suspect, family))

    @property
    def next_cost(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def add(self, item: Candidate | _Due) -> None:
        heapq.heappush(self._heap, (self._cost(item), next(self._order), item))

    def take(self, count: int) -> list[Candidate]:
        """At most that many, and perhaps none although there are more to come."""
        taken: list[Candidate] = []
        expansions = 0
        while self._heap and len(taken) < count and expansions < _EXPANSIONS_AT_ONCE:
            item = heapq.heappop(self._heap)[2]
            if isinstance(item, _Due):
                self._expand(*item)
                expansions += 1
            elif item.delay:
                taken.append(item)
                if item.is_fresh or item.patience > 1:
                    break  # One slow one at a time, so that the search can stop in time.
            elif item.splices not in self._taken:
                self._taken.add(item.splices)
                self.edits += item.edits
                taken.append(item)
        return taken

    def reorder(self) -> None:
        """After the beliefs have changed."""
        self._heap = [(self._cost(item), order, item) for _, order, item in self._heap]
        heapq.heapify(self._heap)

    def _expand(self, suspect: Suspect, family: Family) -> None:
        for cost, splices in family.propose(self._site_of(suspect)):
            if kept := trimmed(suspect.module.source, splices):
                candidate = Candidate((Edit(family.name, family.doubts, suspect, cost, kept),))
                if candidate.is_coherent:
                    self.add(candidate)

    def _cost(self, item: Candidate | _Due) -> float:
        if isinstance(item, _Due):
            cost, suspect, doubts = (
                item.suspect.cost + item.family.floor,
                item.suspect,
                item.family.doubts,
            )
        else:
            cost, suspect, doubts = (
                item.cost + item.delay,
                item.edits[0].suspect,
                item.edits[0].doubts,
            )
        return cost + self._beliefs.surcharge(doubts, suspect.symbol)
