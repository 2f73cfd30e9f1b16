"""Choosing the claims to make about a target, and putting them to the provers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from stemma.core.job import Job
from stemma.features.impact.selection import tests_reaching
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.features.verify.earlier import BEFORE, NOW, Earlier, earlier_version
from stemma.features.verify.subjects import Subject, Subjects
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Seen, Versions, calls_in_tests
from stemma.verify.native import check_native
from stemma.verify.provers import AssertionsHold, Equivalent, Verdict, prove_and_run
from stemma.verify.sandbox import Sandbox
from stemma.verify.trust import Trust

ClaimName = Literal["equivalence", "assertions", "native"]

DEFAULT_BUDGET = 60

_MOST_TESTS = 40
_SHARE_FOR_TESTS = 0.15
_SHARE_FOR_LOADING = 0.4
_SHARE_BEFORE_A_CALLER = 0.6
_WEIGHTS: dict[ClaimName, int] = {"native": 3, "equivalence": 3, "assertions": 1}


class Check(NamedTuple):
    symbol: Symbol
    claim: ClaimName
    verdict: Verdict
    callee: Symbol | None = None
    """The function for whose sake this one was checked."""


@dataclass(frozen=True)
class Verification:
    target: Symbol
    earlier: Earlier | None
    checks: tuple[Check, ...]
    ran_in: str
    notes: tuple[str, ...]
    """What was not checked, and why."""

    @property
    def refuted(self) -> list[Check]:
        return [check for check in self.checks if check.verdict.status == "refuted"]

    @property
    def is_fine(self) -> bool:
        """Nothing was refuted, and something was found out."""
        return not self.refuted and any(c.verdict.status != "unknown" for c in self.checks)


class Options(NamedTuple):
    against: str | None = None
    """HEAD by default, where there is one."""
    python: str | None = None
    budget: float = DEFAULT_BUDGET
    reach: Sequence[str] = ()
    """The names or addresses in a C library that must not be reached."""


def verify(
    snapshot: Snapshot, target: Symbol, trust: Trust, options: Options, job: Job
) -> Verification:
    deadline = time.monotonic() + options.budget
    notes: list[str] = []
    earlier = earlier_version(snapshot, options.against, notes, job)
    subjects = Subjects(snapshot, earlier, job)
    work = [(s, claim) for s in subjects.of(target, notes) for claim in _claims(s, options)]
    if not work:
        notes.append("It has no assertion to check, apart from preconditions.")
        return Verification(target, earlier, (), "", tuple(notes))
    sandbox = sandbox_for(snapshot, trust, options.python)
    overlays = {BEFORE: earlier.overlay} if earlier and earlier.overlay else {}
    with Versions(sandbox, {**overlays, NOW: {}}, job) as versions:
        checks = _Run(snapshot, subjects, sandbox, versions, options, job, deadline).checks(work)
    return Verification(target, earlier, tuple(checks), str(sandbox), tuple(notes))


def _claims(subject: Subject, options: Options) -> list[ClaimName]:
    wanted: dict[ClaimName, object] = {
        "native": subject.may_call_c or options.reach,
        "equivalence": subject.earlier,
        "assertions": subject.assertions,
    }
    return [claim for claim, is_wanted in wanted.items() if is_wanted]


@dataclass(frozen=True)
class _Run:
    snapshot: Snapshot
    subjects: Subjects
    sandbox: Sandbox
    versions: Versions
    options: Options
    job: Job
    deadline: float

    def checks(self, work: Sequence[tuple[Subject, ClaimName]]) -> list[Check]:
        symbols = list(dict.fromkeys(subject.symbol for subject, _ in work))
        callers = {
            s.symbol: self._caller(s, symbols) for s, claim in work if claim == "equivalence"
        }
        seen = self._seen([*symbols, *(c.symbol for c in callers.values() if c)])
        checks = []
        for done, (subject, claim) in enumerate(work):
            self.job.report(f"Verifying {subject.symbol.qualname}", done, len(work))
            share = _WEIGHTS[claim] / sum(_WEIGHTS[later] for _, later in work[done:])
            caller = callers[subject.symbol] if claim == "equivalence" else None
            until = time.monotonic() + self._left() * share
            if verdict := self._verdict(subject, claim, seen, until, has_fallback=bool(caller)):
                checks.append(Check(subject.symbol, claim, verdict))
            is_blind = verdict and verdict.is_blind
            if caller and is_blind and (verdict := self._verdict(caller, claim, seen, until)):
                checks.append(Check(caller.symbol, claim, verdict, callee=subject.symbol))
        return checks

    def _caller(self, subject: Subject, checked: list[Symbol]) -> Subject | None:
        """A function that no input gets into may still be run by one that calls it."""
        caller = self.subjects.caller_of(subject)
        return caller if caller and caller.symbol not in checked else None

    def _seen(self, symbols: list[Symbol]) -> Seen:
        nearest = [t.id for t in tests_reaching(self.snapshot, symbols, self.job)[:_MOST_TESTS]]
        self.job.report("Watching what the tests pass in")
        seconds = self._left() * _SHARE_FOR_TESTS
        return calls_in_tests(self.sandbox, symbols, nearest, self.job, seconds) if nearest else {}

    def _verdict(
        self,
        subject: Subject,
        claim: ClaimName,
        seen: Seen,
        until: float,
        has_fallback: bool = False,
    ) -> Verdict | None:
        like = BEFORE if claim == "equivalence" else NOW  # Old calls must go on working.
        moved = {BEFORE: subject.earlier or subject.symbol}
        # Importing serves every function, so it may take more than this one's share.
        patience = self._left() * _SHARE_FOR_LOADING
        try:
            function = self.versions.function(subject.symbol, seen, like, patience, moved)
        except CannotRun as problem:
            where = "as it was" if like == BEFORE else "as it is"
            return Verdict("unknown", f"it cannot be run {where}: {problem.reason}", is_blind=True)
        seconds = (until - time.monotonic()) * (_SHARE_BEFORE_A_CALLER if has_fallback else 1)
        if claim == "equivalence":
            same = Equivalent(function.under_scrutiny(subject.changes), BEFORE, NOW)
            return prove_and_run(same, self.job, seconds)
        if claim == "assertions":
            holds = AssertionsHold(function.under_scrutiny(subject.assertions), NOW)
            return prove_and_run(holds, self.job, seconds)
        angr = self.snapshot.settings.angr
        return check_native(function, NOW, self.options.reach, angr, self.job, seconds)

    def _left(self) -> float:
        return self.deadline - time.monotonic()
