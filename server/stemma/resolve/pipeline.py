"""From a merge's conflicts to files that can be believed, and the reasons against the rest."""

from collections.abc import Collection, Iterator, Mapping

from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.merge.result import Merge
from stemma.resolve.attempt import Attempt
from stemma.resolve.checks import fuzzing
from stemma.resolve.checks.evidence import Evidence, Objection
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.doubt import doubt
from stemma.resolve.drafts import Draft, drafts_for
from stemma.resolve.proposals import Proposals, propose
from stemma.resolve.result import Result, Settled, Unsettled
from stemma.resolve.sides import with_sources
from stemma.resolve.static import Interference, Parents, interference
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Row, Versions


def resolve(
    parents: Parents,
    merges: Mapping[str, Merge | None],
    obstacles: Mapping[str, str],
    lab: Lab | None,
    disabled: Collection[str],
    job: Job,
) -> Result:
    """`merges` are the conflicted Python files; `obstacles` says why others cannot be merged."""
    drafts = drafts_for(parents, merges, disabled)
    held = {path: Unsettled(path, reason) for path, reason in obstacles.items()}
    held |= {d.path: _contradiction(lab, parents, d) for d in drafts.values() if not d.orders}
    if proposals := _proposals(lab, parents, drafts):
        lab = lab and proposals.added_to(lab)
    attempt, evidence = _best(Attempt(parents, drafts, (), set(held), job), lab)
    if proposals:
        evidence.proposed = [test for tests in proposals.tests.values() for test in tests]
        evidence.notes += proposals.notes
    held |= {one.path: one for one in _failures(attempt, lab, evidence)}
    for path, draft in drafts.items():
        if partner := next((other for other in sorted(draft.partners) if other in held), None):
            held.setdefault(path, Unsettled(path, f"{partner}: {held[partner].reason}"))
    settled = [one for one in _settled(attempt) if one.path not in held]
    conflicted = [held[path] for path in sorted(held) if path in merges or path in obstacles]
    objections = [
        one
        for one in evidence.objections
        if not (_is_expected(attempt, one) or _blamed(attempt, one) & merges.keys())
    ]
    left = _left(attempt, settled, conflicted) if held else attempt.repairs.left
    return Result(settled, conflicted, left, objections, evidence)


def _failures(attempt: Attempt, lab: Lab | None, evidence: Evidence) -> Iterator[Unsettled]:
    """The files that must stay as they are, each with the plainest reason."""
    drafts, failed = attempt.drafts, set(attempt.still_open)
    for one in attempt.repairs.left:
        if one.path in drafts and one.path not in failed:
            failed.add(one.path)
            line = one_line(attempt.files.read(one.path).line(one.span.line).strip(), 60)
            reason = f"The merged file would be broken at `{line}`: {one.message}"
            yield Unsettled(one.path, reason, drafts[one.path].disputes, is_refuted=True)
    for objection in evidence.objections:
        for path in _blamed(attempt, objection) - failed:
            failed.add(path)
            disputes = drafts[path].disputes if path in drafts else ()
            reason = f"{objection.subject}: {objection.reason}."
            yield Unsettled(path, reason, disputes, objection.row, not objection.is_about_order)
    for path, draft in drafts.items():
        if draft.disputes and path not in failed and (why := doubt(attempt, draft, lab, evidence)):
            yield Unsettled(path, why, draft.disputes)


def _left(
    attempt: Attempt, settled: list[Settled], conflicted: list[Unsettled]
) -> list[Interference]:
    """The static interference once only these files are written."""
    sides, open_paths = attempt.parents.sides, {one.path for one in conflicted}
    drafts = [draft for draft in attempt.drafts.values() if draft.path in open_paths]
    sources = {draft.path: draft.stand_in for draft in drafts if draft.stand_in}
    files = with_sources(sides.files, sources | {one.path: one.source for one in settled})
    paths = [path for path in sides.python_paths if path not in open_paths]
    return interference(attempt.parents, files, paths, attempt.job)


def _proposals(lab: Lab | None, parents: Parents, drafts: Mapping[str, Draft]) -> Proposals | None:
    symbols = [s for d in drafts.values() if d.orders for s in _disputed_functions(parents, d)]
    if not (lab and lab.model and symbols):
        return None
    names = ", ".join(symbol.qualname for symbol in symbols)
    lab.tell(f"Sending the signature and both diffs of {names} to {lab.model.destination}.")
    return propose(lab.model, lab.for_share(0.4), parents, symbols)


def _disputed_functions(parents: Parents, draft: Draft) -> list[Symbol]:
    symbols = dict.fromkeys(Symbol(draft.path, conflict.symbol) for conflict in draft.disputes)
    return [s for s in symbols if all(parents.names[v].binding(*s) for v in PARENTS)]


def _best(attempt: Attempt, lab: Lab | None) -> tuple[Attempt, Evidence]:
    """Where one order of the edits is refuted, the other gets its turn."""
    evidence = attempt.examined(lab.for_share(0.6) if lab and attempt.two_way else lab)
    failed = {p for o in evidence.objections for p in _blamed(attempt, o) & attempt.two_way}
    if not failed:
        return attempt, evidence
    second = attempt.turning(failed)
    other = second.examined(lab)
    has_failed_again = {p for o in other.objections for p in _blamed(second, o) & failed}
    is_as_thorough = _checked(other) >= _checked(evidence) and not other.suite.is_cut_short
    return (second, other) if has_failed_again < failed and is_as_thorough else (attempt, evidence)


def _checked(evidence: Evidence) -> set[Symbol]:
    return {check.target.symbol for check in evidence.checks if check.status != "unchecked"}


def _is_expected(attempt: Attempt, objection: Objection) -> bool:
    """Where our side stands in for an open conflict, their tests fail through no one's fault."""
    is_waiting = any(map(attempt.parents.sides.may_bear_on_tests, attempt.still_open))
    return is_waiting and not objection.paths


def _blamed(attempt: Attempt, objection: Objection) -> set[str]:
    """The files of ours that an objection speaks against. A synthesized one gets no benefit."""
    paths = {path for path in attempt.sources if path in objection.paths or not objection.paths}
    if _is_expected(attempt, objection):
        paths &= {path for path, draft in attempt.drafts.items() if draft.disputes}
    return paths.difference(attempt.still_open)


def _contradiction(lab: Lab | None, parents: Parents, draft: Draft) -> Unsettled:
    if not draft.disputes:
        return Unsettled(draft.path, "One side deleted the file, and the other changed it.")
    reason = "No way was found to keep the edits of both sides."
    functions = _disputed_functions(parents, draft)
    row = _disagreement(lab.for_share(0.15), functions) if lab and functions else None
    return Unsettled(draft.path, reason, draft.disputes, row)


def _disagreement(lab: Lab, symbols: list[Symbol]) -> Row | None:
    with Versions(lab.sandbox, lab.parents, lab.job) as versions:
        rows = (fuzzing.disagreement(lab, versions, symbol) for symbol in symbols if lab.seconds)
        return next(filter(None, rows), None)


def _settled(attempt: Attempt) -> Iterator[Settled]:
    for path, source in sorted(attempt.sources.items()):
        repairs = [
            f"{one.message} Repaired: {one.repair.title}."
            for one in attempt.repairs.done
            if one.path == path and one.repair
        ]
        if draft := attempt.drafts.get(path):
            deeds = tuple(dict.fromkeys([*draft.deeds, *repairs]))
            yield Settled(path, "synthesized" if draft.disputes else "merged", source, deeds)
        else:
            yield Settled(path, "repaired", source, tuple(dict.fromkeys(repairs)))
