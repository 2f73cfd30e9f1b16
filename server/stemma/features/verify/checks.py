"""Putting claims to the provers, each within its share of the time."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from stemma.core.job import Job
from stemma.features.impact.selection import tests_reaching
from stemma.features.snapshot import Snapshot
from stemma.features.verify.earlier import BEFORE, NOW
from stemma.features.verify.examples import seen_in_tests
from stemma.features.verify.subjects import Subject, Subjects
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Seen, Versions
from stemma.verify.differential.recorded import Recorder, Version
from stemma.verify.native import check_native
from stemma.verify.provers import AssertionsHold, Equivalent, Verdict, prove_and_run
from stemma.verify.provers.ladder import most_telling
from stemma.verify.provers.recording import compare_in_tests
from stemma.verify.sandbox import Overlay, Sandbox

ClaimName = Literal["equivalence", "assertions", "native"]

_WEIGHTS: dict[ClaimName, int] = {"native": 3, "equivalence": 3, "assertions": 1}
_SHARE_FOR_EXAMPLES = 0.15
_SHARE_FOR_LOADING = 0.4
_SHARE_FOR_OWN_INPUTS = 0.5
_MOST_TESTS = 300
TOO_LATE = "no time was left for it"


class Check(NamedTuple):
    symbol: Symbol
    claim: ClaimName
    verdict: Verdict
    callee: Symbol | None = None
    """The function for whose sake this one was checked."""


@dataclass(frozen=True)
class Run:
    snapshot: Snapshot
    subjects: Subjects
    sandbox: Sandbox
    overlays: Mapping[str, Overlay]
    versions: Versions
    goals: Sequence[str]
    job: Job
    deadline: float

    def checks(self, work: Sequence[tuple[Subject, ClaimName]]) -> list[Check]:
        symbols = list(dict.fromkeys(subject.symbol for subject, _ in work))
        seconds = self._left() * _SHARE_FOR_EXAMPLES
        seen = seen_in_tests(self.snapshot, self.sandbox, symbols, seconds, self.job)
        checks: list[Check] = []
        for done, (subject, claim) in enumerate(work):
            self.job.report(f"Verifying {subject.symbol.qualname}", done, len(work))
            share = _WEIGHTS[claim] / sum(_WEIGHTS[later] for _, later in work[done:])
            until = time.monotonic() + self._left() * share
            if self._left() <= 0:
                checks.append(Check(subject.symbol, claim, Verdict("unknown", TOO_LATE)))
            elif claim == "equivalence":
                checks += self._equivalence(subject, symbols, seen, until)
            elif verdict := self._verdict(subject, claim, seen, until):
                checks.append(Check(subject.symbol, claim, verdict))
        return checks

    def _equivalence(
        self, subject: Subject, checked: list[Symbol], seen: Seen, until: float
    ) -> Iterator[Check]:
        """What made-up inputs miss, the calls of the tests may show, or those of a caller."""
        selected = tests_reaching(self.snapshot, [subject.symbol], self.job)[:_MOST_TESTS]
        caller = self.subjects.caller_of(subject)
        caller = caller if caller and caller.symbol not in checked else None
        share = _SHARE_FOR_OWN_INPUTS if selected or caller else 1
        verdict = self._verdict(subject, "equivalence", seen, until, share)
        assert verdict
        if selected and verdict.status not in ("proved", "refuted"):
            self.job.report("Comparing the calls that the tests make")
            recorder, tests = self._recorder(subject), [test.id for test in selected]
            in_tests = compare_in_tests(recorder, tests, until - time.monotonic())
            verdict = most_telling([*(verdict.attempts or [verdict]), in_tests])
        yield Check(subject.symbol, "equivalence", verdict)
        if caller and verdict.is_blind and time.monotonic() < until:
            through = self._verdict(caller, "equivalence", seen, until)
            if through and through.status != "unknown":
                yield Check(caller.symbol, "equivalence", through, subject.symbol)

    def _recorder(self, subject: Subject) -> Recorder:
        """Both versions get today's tests."""
        tests = paths_of_tests(self.snapshot.files)
        before = {path: text for path, text in self.overlays[BEFORE].items() if path not in tests}
        versions = {
            BEFORE: Version(subject.earlier or subject.symbol, before),
            NOW: Version(subject.symbol, {}),
        }
        return Recorder(self.sandbox, versions, subject.changes, self.job)

    def _verdict(
        self, subject: Subject, claim: ClaimName, seen: Seen, until: float, share: float = 1
    ) -> Verdict | None:
        like = BEFORE if claim == "equivalence" else NOW  # Old calls must go on working.
        moved = {BEFORE: subject.earlier or subject.symbol}
        # Importing serves every function, so it may take more than this one's share.
        patience = self._left() * _SHARE_FOR_LOADING
        try:
            function = self.versions.function(subject.symbol, seen, like, patience, moved)
        except CannotRun as problem:
            where = "as it was" if like == BEFORE else "as it is"
            return Verdict(
                "unknown", f"{where}, it cannot be called alone: {problem.reason}", is_blind=True
            )
        seconds = until - time.monotonic()
        if claim == "equivalence":
            same = Equivalent(function.under_scrutiny(subject.changes), BEFORE, NOW)
            return prove_and_run(same, self.job, seconds * share, seconds * (1 - share))
        if claim == "assertions":
            holds = AssertionsHold(function.under_scrutiny(subject.assertions), NOW)
            return prove_and_run(holds, self.job, seconds)
        angr = self.snapshot.settings.angr
        return check_native(function, NOW, self.goals, angr, self.job, seconds)

    def _left(self) -> float:
        return self.deadline - time.monotonic()
