"""The tools that run the project's code or write to it. Agents read their docstrings.

None takes an interpreter or a flag for trust: those are the user's to give.
"""

import time
from functools import partial
from typing import Annotated

from pydantic import Field

from stemma.core.errors import StemmaError
from stemma.features import fix as fixing
from stemma.features import fix_text
from stemma.features.decide import record_decision
from stemma.features.resolve import keeping, run, wording
from stemma.features.targets import workspace_path
from stemma.features.undo import apply_edits
from stemma.features.verify import model as verifying
from stemma.features.verify.report import verification_text
from stemma.mcp.reading import Target
from stemma.mcp.session import HOW_TO_TRUST, Session
from stemma.store.lock import leading
from stemma.synthesis.repair import Listener
from stemma.verify.testing import Selection
from stemma.verify.trust import is_trusted

Budget = Annotated[float, Field(gt=0, le=3600, description="Seconds")]
Apply = Annotated[bool, Field(description="Write the result; `stemma undo` takes it back")]

_APPLIED = "Applied. `stemma undo` takes it back."
_NOT_APPLIED = "Nothing was written. Call again with `apply` for that."


def resolve(session: Session, apply: Apply = False, budget: Budget = 45) -> str:
    """Resolve the conflicts of the merge, rebase or cherry-pick in progress, and find where the
    two sides interfere even without one. In a trusted project it also runs and fuzzes them."""
    _, snapshot, job = session
    trust, notices = session.trust() if is_trusted(snapshot.root) else None, list[str]()
    request = run.Request(trust, time.monotonic(), partial(_tell, session, notices), budget)
    report = run.resolve_merge(snapshot, request, job)
    keeping.keep_conflict_nodes(snapshot, report)
    lines = [wording.conclusion(report), *notices, *wording.describe(report)]
    if trust is None:  # The last line tells of --trust.
        lines[-1] = f"Nothing was run, since {snapshot.root} is not trusted. {HOW_TO_TRUST}"
    if apply and report.edits:
        job.checkpoint()
        keeping.apply_on_disk(snapshot, report)
    if report.edits:
        lines += [_APPLIED if apply else _NOT_APPLIED, "", wording.diff_of(report)]
    return "\n".join(lines)


def fix(
    session: Session,
    tests: Annotated[tuple[str, ...], Field(description="Paths or pytest ids; else all")] = (),
    apply: Apply = False,
    budget: Budget | None = None,
) -> str:
    """Search for a small patch that makes failing tests pass and keeps the others passing.
    Without a patch, it names the most suspect lines. Needs the user's trust."""
    _, snapshot, job = session
    trust, notices = session.trust(), list[str]()
    selection = Selection(tuple(_test_id(session, test) for test in tests), ".")
    request = fixing.Request(selection, time.monotonic() + (budget or snapshot.settings.fix.budget))
    listener = Listener(on_notice=partial(_tell, session, notices))
    report = fixing.synthesize(snapshot, trust, request, job, listener)
    lines = [*fix_text.opening(report), *notices]
    for patch in report.patches[:1]:
        fate = _APPLIED if apply else _NOT_APPLIED
        if patch.still_failing:
            mended = ", ".join(fix_text.tests_mended(report, patch))
            fate = f"Some tests still fail, so nothing was written. To apply it, name only {mended}"
        elif apply:
            job.checkpoint()
            apply_edits(snapshot, f"Fix with {patch.title}", patch.edits)
        lines += ["", *fix_text.heading(1, patch), fate, "", fix_text.diff_of(patch)]
    return "\n".join(lines)


def verify(
    session: Session,
    target: Target,
    against: Annotated[str | None, Field(description="A revision; HEAD unless given")] = None,
    budget: Budget = verifying.DEFAULT_BUDGET,
) -> str:
    """Prove or test that a function behaves as it did and keeps its assertions, or get an input
    on which it does not. Ask after a refactoring. Needs the user's trust."""
    symbol, options = session.target(target), verifying.Options(against, None, budget)
    found = verifying.verify(session.snapshot, symbol, session.trust(), options, session.job)
    return verification_text(found)


def decide(
    session: Session,
    title: str,
    why: Annotated[str, Field(description="What led to it")] = "",
    targets: tuple[Target, ...] = (),
    supersedes: Annotated[str | None, Field(description="The record that it replaces")] = None,
) -> str:
    """Record a decision about some code, as a new record in the project's own folder and style."""
    with leading(session.snapshot.root):
        _, snapshot, job = Session.open(session.workspace, session.job)
        return str(record_decision(snapshot, title, targets, why, supersedes, job))


def _test_id(session: Session, text: str) -> str:
    """Only tests of this project. pytest's options could load any code, or empty a folder."""
    file, separator, rest = text.partition("::")
    path = "" if text.startswith(("-", "@")) else workspace_path(session.snapshot.files, file)
    if text.startswith(("-", "@")) or path.startswith(("-", "@")):
        raise StemmaError(f"`{text}` is not a test.", fix="Give paths or ids, and no options.")
    return (path or ".") + separator + rest


def _tell(session: Session, notices: list[str], notice: str) -> None:
    """At once as progress, and again in the answer."""
    notices.append(notice)
    session.job.report(notice)
