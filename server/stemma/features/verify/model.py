"""Choosing the claims to make about a target."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.features.verify.checks import Check, ClaimName, Run
from stemma.features.verify.earlier import BEFORE, NOW, Earlier, earlier_version
from stemma.features.verify.subjects import Subject, Subjects
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Versions
from stemma.verify.trust import Trust

DEFAULT_BUDGET = 60


@dataclass(frozen=True)
class Verification:
    target: Symbol
    earlier: Earlier | None
    checks: tuple[Check, ...]
    ran_in: str
    notes: tuple[str, ...]
    """What was not checked, and why."""
    goals: Sequence[str] = ()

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
    blank, subjects, work = _agenda(snapshot, target, options, job)
    if not work:
        return blank
    sandbox = sandbox_for(snapshot, trust, options.python)
    overlays = {BEFORE: blank.earlier.overlay} if blank.earlier and blank.earlier.overlay else {}
    with Versions(sandbox, {**overlays, NOW: {}}, job) as versions:
        run = Run(snapshot, subjects, sandbox, overlays, versions, options.reach, job, deadline)
        checks = run.checks(work)
    return replace(blank, checks=tuple(checks), ran_in=str(sandbox))


def why_needless(snapshot: Snapshot, target: Symbol, options: Options, job: Job) -> str | None:
    """Why there is nothing to run, and so no need of trust."""
    blank, _, work = _agenda(snapshot, target, options, job)
    return None if work else " ".join(blank.notes)


def _agenda(
    snapshot: Snapshot, target: Symbol, options: Options, job: Job
) -> tuple[Verification, Subjects, list[tuple[Subject, ClaimName]]]:
    notes: list[str] = []
    earlier = earlier_version(snapshot, options.against, notes, job)
    subjects = Subjects(snapshot, earlier, job)
    work = [(s, claim) for s in subjects.of(target, notes) for claim in _claims(s, options)]
    if not work:
        notes.append("It has no assertion to check, apart from preconditions.")
    return Verification(target, earlier, (), "", tuple(notes), options.reach), subjects, work


def _claims(subject: Subject, options: Options) -> list[ClaimName]:
    wanted: dict[ClaimName, object] = {
        "native": subject.may_call_c or options.reach,
        "equivalence": subject.earlier,
        "assertions": subject.assertions,
    }
    return [claim for claim, is_wanted in wanted.items() if is_wanted]
