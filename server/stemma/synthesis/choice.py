"""Choosing the best few among the patches that pass. The first to pass is often overfitted."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from stemma.syntax.edits import FileEdit
from stemma.synthesis.beliefs import Belief, Beliefs
from stemma.synthesis.finalist import Finalist
from stemma.synthesis.fuzzing import Fuzzer
from stemma.synthesis.problem import Problem
from stemma.synthesis.vetting import Evidence, Refuted, Vetter
from stemma.verify.testing import OutOfTime

_PATCHES_SHOWN = 3
_SHORTLIST = 4
_WORTH_WEIGHING, _WORTH_SHOWING = 3.0, 2.0
"""How much more than the best a patch may cost."""
_FUZZING_SECONDS = 1.5
_RUNNERS_UP_SECONDS = 3.0
"""How long a patch that is beyond doubt waits for the checks of the next best."""


class Patch(NamedTuple):
    title: str
    families: tuple[str, ...]
    edits: tuple[FileEdit, ...]
    evidence: tuple[str, ...]
    is_doubtful: bool
    still_failing: tuple[str, ...]
    """Tests that failed before, too."""


@dataclass(frozen=True)
class Chooser:
    vetter: Vetter
    fuzzer: Fuzzer
    beliefs: Beliefs
    problem: Problem

    def choose(self, finalists: list[Finalist], deadline: float) -> list[Patch]:
        """Take the best few out of the list. Of those, the ones that stand every check."""
        for finalist in filter(self._is_on_a_weak_line, finalists):
            finalist.suspect(1, "mutants survive on a line that it edits, so passing says little")
        finalists[:] = _distinct(finalists)
        shortlist: list[Finalist] = []
        while finalists and len(shortlist) < _SHORTLIST:
            if shortlist and finalists[0].cost > shortlist[0].cost + _WORTH_WEIGHING:
                break
            finalist = finalists.pop(0)
            strength = 1 / (1 + max(finalist.cost, 0) / 10)
            self.beliefs.adopt(_belief(finalist), strength, "It passes the tests that failed.")
            if self._stands(finalist, self.vetter.on_counterexamples(finalist.candidate)):
                shortlist.append(finalist)
        self.fuzzer.weigh(shortlist, min(_FUZZING_SECONDS, (deadline - time.monotonic()) / 4))
        shortlist.sort(key=lambda finalist: finalist.cost)
        return [_patch(finalist) for finalist in self._confirmed(shortlist, deadline)]

    def _confirmed(self, shortlist: list[Finalist], deadline: float) -> list[Finalist]:
        confirmed: list[Finalist] = []
        seconds = 0.0
        try:
            for finalist in shortlist:
                began = time.monotonic()
                if len(confirmed) == _PATCHES_SHOWN or (confirmed and began + seconds > deadline):
                    break
                if confirmed and not _is_worth_showing(finalist, confirmed[0]):
                    continue
                if self._stands(finalist, self.vetter.vet(finalist.candidate)):
                    confirmed.append(finalist)
                seconds = time.monotonic() - began
                if confirmed == [finalist] and not finalist.is_doubtful:
                    deadline = min(deadline, time.monotonic() + _RUNNERS_UP_SECONDS)
        except OutOfTime:
            if not confirmed:
                raise
        return confirmed

    def _is_on_a_weak_line(self, finalist: Finalist) -> bool:
        suspects = (edit.suspect for edit in finalist.candidate.edits)
        return any(s.statement.lineno in self.problem.weak_lines(s.module.path) for s in suspects)

    def _stands(self, finalist: Finalist, found: Evidence | Refuted) -> bool:
        if isinstance(found, Refuted):
            self.beliefs.retract([_belief(finalist)], "overfit", found.reason)
            return False
        finalist.evidence[:0] = found.lines
        finalist.still_failing = tuple(found.still_failing)
        return True


def _is_worth_showing(finalist: Finalist, best: Finalist) -> bool:
    return finalist.cost <= best.cost + _WORTH_SHOWING and finalist.is_doubtful <= best.is_doubtful


def _belief(finalist: Finalist) -> Belief:
    return Belief("patch", str(finalist.candidate))


def _patch(finalist: Finalist) -> Patch:
    candidate = finalist.candidate
    families = tuple(edit.family for edit in candidate.edits)
    evidence = [*finalist.evidence, *(f"Doubtful: {reason}." for reason in finalist.reasons)]
    if left := finalist.still_failing:
        evidence.append(f"Does not mend {left[0]}{f' and {len(left) - 1} more' * (len(left) > 1)}.")
    return Patch(
        str(candidate), families, candidate.file_edits, tuple(evidence), finalist.is_doubtful, left
    )


def _distinct(finalists: list[Finalist]) -> list[Finalist]:
    """Best first. Of the same words put in at several places, the best place.

    A third edit of one statement goes to the back, so that those shown differ.
    """
    kept: dict[object, Finalist] = {}
    for finalist in sorted(finalists, key=lambda finalist: finalist.cost):
        words = tuple(
            (edit.suspect.owner, *(splice.text.strip() for splice in edit.splices))
            if edit.family in ("guard", "inserted statement")
            else edit.splices
            for edit in finalist.candidate.edits
        )
        kept.setdefault(frozenset(words), finalist)
    seen: Counter[object] = Counter()

    def is_one_too_many(finalist: Finalist) -> bool:
        seen[statement := finalist.candidate.edits[0].suspect.statement] += 1
        return seen[statement] > 2

    return sorted(kept.values(), key=is_one_too_many)
