"""The single edits that are yet to be tried, cheapest first. They are made only when due."""

import ast
import heapq
import itertools
import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from stemma.synthesis.beliefs import Aspect
from stemma.synthesis.candidate import Candidate, Edit, trimmed
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits import FAMILIES, Family
from stemma.synthesis.edits.solving import solved_constant
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Splice

_EXPANSIONS_AT_ONCE = 200
_CROWDING = 0.4


class _Due(NamedTuple):
    suspect: Suspect
    family: Family


class Agenda:
    def __init__(
        self,
        suspects: Sequence[Suspect],
        surcharge: Callable[[Suspect, Aspect], float],
        site_of: Callable[[Suspect], Site],
        measure: Callable[[Suspect, Sequence[Splice]], float | None],
    ) -> None:
        self._surcharge, self._site_of = surcharge, site_of
        self._surcharges: dict[tuple[ast.stmt, Aspect], float] = {}
        self._order = itertools.count()
        self._heap: list[tuple[float, int, Candidate | _Due]] = []
        self._taken: set[object] = {()}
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
            elif (fine := _trimmed(item)).splices not in self._taken and fine.is_coherent:
                self._taken.add(fine.splices)
                self.edits += fine.edits
                taken.append(fine)
        return taken

    def reorder(self) -> None:
        """After the surcharges have changed."""
        self._surcharges.clear()
        self._heap = [(self._cost(item), order, item) for _, order, item in self._heap]
        heapq.heapify(self._heap)

    def _expand(self, suspect: Suspect, family: Family) -> None:
        changes = [change for change in family.propose(self._site_of(suspect)) if change.splices]
        costs = sorted(change.cost for change in changes)
        for cost, splices, caveat, reverses in changes:
            # The more changes a family offers that are as likely, the less likely each is.
            crowded = suspect._replace(
                cost=suspect.cost + _CROWDING * math.log(bisect_right(costs, cost))
            )
            edit = Edit(family.name, family.doubts, crowded, cost, tuple(splices), caveat, reverses)
            self.add(Candidate((edit,)))

    def _cost(self, item: Candidate | _Due) -> float:
        if isinstance(item, _Due):
            suspect, doubts = item.suspect, item.family.doubts
            cost = suspect.cost + item.family.floor
        else:
            suspect, doubts = item.edits[0].suspect, item.edits[0].doubts
            cost = item.cost + item.delay
        if (key := (suspect.statement, doubts)) not in self._surcharges:
            self._surcharges[key] = self._surcharge(suspect, doubts)
        return cost + self._surcharges[key]


def _trimmed(candidate: Candidate) -> Candidate:
    (edit,) = candidate.edits
    return Candidate((edit._replace(splices=trimmed(edit.suspect.module.source, edit.splices)),))
