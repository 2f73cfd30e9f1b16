"""The tools that run nothing and change nothing. Agents read their docstrings."""

from typing import Annotated, Literal

from pydantic import Field

from stemma.core.errors import StemmaError
from stemma.core.text import one_line
from stemma.features import calls
from stemma.features import check as checking
from stemma.features import why as asking
from stemma.features.decisions.glance import glance_text
from stemma.features.decisions.pages import Pages
from stemma.features.decisions.past import explain_absence
from stemma.features.decisions.style import Plain
from stemma.features.impact.model import impact_of, impact_of_diff
from stemma.features.impact.report import impact_text
from stemma.features.mutants.report import summary, survivor_line
from stemma.features.mutants.totals import read_mutants
from stemma.features.search import find
from stemma.features.search.report import matches_text
from stemma.features.targets import workspace_path
from stemma.mcp.session import Session, some
from stemma.workspace.others import other_repositories

Target = Annotated[str, Field(description="PATH::QUALNAME, PATH:LINE, a path, or a unique name")]
Limit = Annotated[int, Field(ge=1, le=200)]

_SEVERITIES = ("error", "warning", "information", "hint")


def why(
    session: Session,
    target: Target,
    full: Annotated[bool, Field(description="Every decision, not only the weightiest")] = False,
    hops: Annotated[int, Field(ge=0, le=3, description="Add those of neighbouring code")] = 0,
) -> str:
    """The decisions behind a function, class or module: its records, the commits that changed
    its behaviour with their reasons, and what was tried and undone. Ask before changing it."""
    _, snapshot, job = session
    try:
        symbol = session.target(target)
    except StemmaError as error:
        raise explain_absence(snapshot, target, job) or error from None
    answer = asking.why(snapshot, symbol, job, hops)
    if not answer.links:
        snapshot.require_history()
    if full or hops:
        return Pages(Plain(), snapshot.files).why(answer)
    return glance_text(answer, style=Plain())


def search(
    session: Session,
    text: str,
    only: Literal["code", "decisions"] | None = None,
    limit: Limit = 8,
) -> str:
    """Find functions, classes, decision records and commits by a description or a name."""
    _, snapshot, job = session
    question = find.Question(text, limit, find.kinds_for(only))
    with other_repositories(snapshot) as others:
        found = find.search(snapshot, question, job, others)
    return "\n".join([matches_text(found), *found.notices])


def callers(session: Session, target: Target, limit: Limit = 30) -> str:
    """Where a function or class is called, surest first, through aliases and overrides."""
    symbol = session.target(target)
    lines = [
        f"{caller.path}:{','.join(map(str, sorted({site.line + 1 for site in edge.sites})))}  "
        f"{caller.qualname or '(module)'}  ({edge.label})"
        for caller, _, edge in calls.callers(session.snapshot, symbol, session.job)
    ]
    return "\n".join(some(lines, limit)) or f"{symbol} has no callers in this workspace."


def impact(
    session: Session,
    targets: tuple[Target, ...] = (),
    since: Annotated[str, Field(description="Without targets: all changes since this")] = "HEAD",
) -> str:
    """What a change can break: the code that reaches it, the tests to run, the decisions at
    stake. Without targets, of the changes that are not committed."""
    _, snapshot, job = session
    if targets:
        found = impact_of(snapshot, list(dict.fromkeys(map(session.target, targets))), job)
    else:
        found = impact_of_diff(snapshot, since, job)
    if not found.targets:
        return "\n".join(["No Python code has changed its meaning.", *found.notices])
    return impact_text(found)


def check(
    session: Session,
    paths: tuple[str, ...] = (),
    since: Annotated[str | None, Field(description="Only what follows from changes since")] = None,
    limit: Limit = 30,
) -> str:
    """Find records, docstrings and comments that no longer fit the code. Ask after a change."""
    _, snapshot, job = session
    within = [workspace_path(snapshot.files, path) for path in paths] or None
    report = checking.check(snapshot, job, within, since)
    lines = [
        f"{one.path}:{one.span.line + 1}: {one.severity}[{one.rule}] {one_line(one.message)}"
        for one in sorted(report.findings, key=lambda one: _SEVERITIES.index(one.severity))
    ]
    return "\n".join([*(some(lines, limit) or ["No findings."]), *report.notices])


def mutants(
    session: Session,
    report: Annotated[str | None, Field(description="A path in the project")] = None,
    limit: Limit = 30,
) -> str:
    """The score and the surviving mutants of a mutation report, by default the newest one.
    A survivor is a change of the code that no test notices."""
    root = session.snapshot.root
    place = (root / report).resolve() if report else None
    if place and not place.is_relative_to(root):
        raise StemmaError(f"{report} is outside {root}.", fix="Give a report in the project.")
    totals = read_mutants(session.snapshot, place)
    lines = [survivor_line(mutant) for mutant in totals.survivors]
    return "\n".join([summary(totals), *some(lines, limit), *totals.notices])
