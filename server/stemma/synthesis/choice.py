"""Choosing the best few among the patches that pass. The first to pass is often overfitted."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from stemma.core.job import Job
from stemma.syntax.edits import FileEdit
from stemma.synthesis.beliefs import Belief, Beliefs
from stemma.synthesis.finalist import Finalist
from stemma.synthesis.fuzzing import Fuzzing
from stemma.synthesis.problem import Problem
from stemma.synthesis.vetting import Refuted, Vetter
from stemma.verify.testing import Outcome, OutOfTime

_PATCHES_SHOWN = 3
_SHORTLIST = 4
_WORTH_SHOWING = 3.0
"""How much more than the best a patch may cost."""
_FUZZING_SECONDS = 2.6


class Patch(NamedTuple):
    title: str
    families: tuple[str, ...]
    edits: tuple[FileEdit, ...]
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Chooser:
    problem: Problem
    vetter: Vetter
    failures: Mapping[str, Outcome]
    beliefs: Beliefs
    job: Job
    run_seconds: float
    """About how long the named tests take in a fresh process."""

    def choose(self, finalists: list[Finalist], deadline: float) -> list[Patch]:
        """The best first, of those that stand every check."""
        for finalist in filter(self._is_on_a_weak_line, finalists):
            finalist.suspect(1, "mutants survive on a line that it edits, so passing says little")
        waiting = iter(_distinct(finalists))
        while shortlist := self._shortlist(waiting, deadline):
            seconds = _FUZZING_SECONDS / (1 if len(shortlist) > 1 else 1.5)
            seconds = min(seconds, deadline - time.monotonic())
            with contextlib.closing(
                Fuzzing(self.problem, shortlist, self.failures, seconds)
            ) as fuzzing:
                if confirmed := self._confirmed(shortlist, deadline):
                    fuzzing.weigh(self.job, deadline)
            confirmed.sort(key=lambda finalist: finalist.cost)
            if near := [f for f in confirmed if f.cost <= confirmed[0].cost + _WORTH_SHOWING]:
                return [_patch(finalist) for finalist in near[:_PATCHES_SHOWN]]
        return []

    def _confirmed(self, shortlist: list[Finalist], deadline: float) -> list[Finalist]:
        confirmed: list[Finalist] = []
        with contextlib.suppress(OutOfTime):
            for finalist in shortlist:
                if confirmed and deadline - time.monotonic() < self.run_seconds:
                    break
                if self._stands(finalist, self.vetter.in_a_fresh_process(finalist.candidate)):
                    confirmed.append(finalist)
        return confirmed

    def _is_on_a_weak_line(self, finalist: Finalist) -> bool:
        suspects = (edit.suspect for edit in finalist.candidate.edits)
        return any(s.statement.lineno in self.problem.weak_lines(s.module.path) for s in suspects)

    def _shortlist(self, waiting: Iterator[Finalist], deadline: float) -> list[Finalist]:
        """The first few that break no other test. Only the first may take long over that."""
        kept: list[Finalist] = []
        began = time.monotonic()
        for finalist in waiting:
            if kept and finalist.cost > kept[0].cost + _WORTH_SHOWING:
                continue
            belief = Belief("patch", str(finalist.candidate))
            self.beliefs.adopt(belief, 1 / (1 + finalist.cost / 10), "It passes the named tests.")
            now = time.monotonic()
            until = now + 0.7 * (deadline - now - self.run_seconds)
            if self._stands(finalist, self.vetter.on_other_tests(finalist.candidate, until)):
                kept.append(finalist)
            if len(kept) == _SHORTLIST or (
                kept and time.monotonic() > began + (deadline - began) / 3
            ):
                break
        return kept

    def _stands(self, finalist: Finalist, found: list[str] | Refuted) -> bool:
        if isinstance(found, Refuted):
            self.beliefs.retract(
                [Belief("patch", str(finalist.candidate))], "overfit", found.reason
            )
            return False
        finalist.evidence[:0] = found
        return True


def _patch(finalist: Finalist) -> Patch:
    candidate = finalist.candidate
    families = tuple(edit.family for edit in candidate.edits)
    return Patch(str(candidate), families, candidate.file_edits, tuple(finalist.evidence))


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
