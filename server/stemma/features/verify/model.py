"""Choosing the claims to make about a target, and putting them to the provers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from stemma.core.job import Job
from stemma.features.impact.selection import tests_reaching
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.features.verify.subjects import Earlier, Subject, earlier_version, subjects_of
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Function, Seen, Versions, calls_in_tests
from stemma.verify.native import check_native
from stemma.verify.provers import AssertionsHold, Equivalent, Verdict, prove
from stemma.verify.sandbox import Sandbox
from stemma.verify.trust import Trust

ClaimName = Literal["equivalence", "assertions", "native"]

BEFORE, NOW = "before", "now"
DEFAULT_BUDGET = 60

_MOST_TESTS = 40
_SHARE_FOR_TESTS = 0.15
_SHARE_FOR_LOADING = 0.4


class Check(NamedTuple):
    symbol: Symbol
    claim: ClaimName
    verdict: Verdict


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
    subjects = subjects_of(snapshot, target, earlier, notes, job)
    work = [(subject, claims) for subject in subjects if (claims := _claims(subject, options))]
    if not work:
        notes.append("It has no assertion to check, apart from preconditions.")
        return Verification(target, earlier, (), "", tuple(notes))
    sandbox = sandbox_for(snapshot, trust, options.python)
    symbols = [subject.symbol for subject, _ in work]
    seen = _seen(snapshot, sandbox, symbols, (deadline - time.monotonic()) * _SHARE_FOR_TESTS, job)
    overlays = {BEFORE: earlier.overlay} if earlier and earlier.overlay else {}
    checks: list[Check] = []
    with Versions(sandbox, {**overlays, NOW: {}}, job) as versions:
        run = _Run(snapshot, versions, seen, options, job)
        for done, (subject, claims) in enumerate(work):
            job.report(f"Verifying {subject.symbol.qualname}", done, len(work))
            share = (deadline - time.monotonic()) / (len(work) - done)
            checks += run.checks(subject, claims, time.monotonic() + share, deadline)
    return Verification(target, earlier, tuple(checks), str(sandbox), tuple(notes))


def _claims(subject: Subject, options: Options) -> list[ClaimName]:
    wanted: dict[ClaimName, object] = {
        "native": subject.may_call_c or options.reach,
        "equivalence": subject.earlier,
        "assertions": subject.has_assertions,
    }
    return [claim for claim, is_wanted in wanted.items() if is_wanted]


def _seen(
    snapshot: Snapshot, sandbox: Sandbox, symbols: list[Symbol], seconds: float, job: Job
) -> Seen:
    nearest = [test.id for test in tests_reaching(snapshot, symbols, job)[:_MOST_TESTS]]
    job.report("Watching what the tests pass in")
    return calls_in_tests(sandbox, symbols, nearest, job, seconds) if nearest else {}


@dataclass(frozen=True)
class _Run:
    snapshot: Snapshot
    versions: Versions
    seen: Seen
    options: Options
    job: Job

    def checks(
        self, subject: Subject, claims: list[ClaimName], until: float, deadline: float
    ) -> list[Check]:
        """Importing serves every function, so it may go on past this one's share."""
        moved = {BEFORE: subject.earlier or subject.symbol}
        checks = []
        for done, claim in enumerate(claims):
            like = BEFORE if claim == "equivalence" else NOW  # Old calls must go on working.
            patience = (deadline - time.monotonic()) * _SHARE_FOR_LOADING
            try:
                function = self.versions.function(subject.symbol, self.seen, like, patience, moved)
                seconds = (until - time.monotonic()) / (len(claims) - done)
                verdict = self._verdict(claim, function, seconds)
            except CannotRun as problem:
                where = "as it was" if like == BEFORE else "as it is"
                verdict = Verdict("unknown", f"it cannot be run {where}: {problem.reason}")
            if verdict:
                checks.append(Check(subject.symbol, claim, verdict))
        return checks

    def _verdict(self, claim: ClaimName, function: Function, seconds: float) -> Verdict | None:
        if claim == "equivalence":
            return prove(Equivalent(function, BEFORE, NOW), self.job, seconds)
        if claim == "assertions":
            return prove(AssertionsHold(function, NOW), self.job, seconds)
        angr = self.snapshot.settings.angr
        return check_native(function, NOW, self.options.reach, angr, self.job, seconds)
