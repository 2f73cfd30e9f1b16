"""A report in words: what was done to each file, and why to believe it."""

from collections.abc import Iterator, Sequence
from typing import Any

from stemma.core.text import counted, one_line, printable
from stemma.features.resolve.run import Report
from stemma.merge.result import Conflict
from stemma.merge.wording import deed
from stemma.resolve.checks.evidence import OUT_OF_TIME, Check, Evidence
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.drafts import place
from stemma.verify.differential import Row

_MOST_LISTED = 12
_MOST_DISPUTES = 5
_MEASURABLE_SECONDS = 0.005
_WIDEST_OUTCOME = 200


def describe(report: Report) -> Iterator[str]:
    result = report.result
    yield from _heading(report)
    for settled in result.settled:
        yield from ("", f"{settled.path}: {settled.how}", *(f"  {deed}" for deed in settled.deeds))
    for unsettled in result.unsettled:
        yield from ("", f"{unsettled.path}: still in conflict", f"  {unsettled.reason}")
        yield from outcomes(unsettled.row)
        yield from _disputes(unsettled.disputes)
    for one in result.interference:
        yield from ("", f"{one.path}:{one.span.line + 1}: {one.rule}", f"  {one.message}")
        if one.cause:
            yield f"  See {one.cause[0]}:{one.cause[1].line + 1}."
    for objection in result.objections:
        yield from ("", f"{objection.subject}: interference", f"  {objection.reason}.")
        yield from outcomes(objection.row)
    yield ""
    if report.lab:
        yield f"Checked with {report.lab.sandbox}:"
        yield from (f"  {line}" for line in _evidence(result.evidence))
    else:
        yield "Nothing was run, so behaviour is unchecked. Pass --trust to run tests and fuzzing."


def conclusion(report: Report) -> str:
    result = report.result
    troubles = len(result.interference) + len(result.objections)
    left = [counted(len(result.unsettled), "file") + " in conflict"] * bool(result.unsettled)
    left += [counted(troubles, "case") + " of interference"] * bool(troubles)
    whole = sum(one.how != "partly merged" for one in result.settled)
    done = f"{counted(whole, 'file')} resolved. " * bool(whole)
    verdict = f"Left: {' and '.join(left)}." if left else "No interference was found."
    unchecked = sum(check.status == "unchecked" for check in result.evidence.checks)
    return done + verdict + f" {counted(unchecked, 'function')} unchecked." * bool(unchecked)


def page(report: Report) -> str:
    """The evidence and then the diff, which `git apply` still reads."""
    lines = [conclusion(report), "", *describe(report)]
    return (
        "".join(f"# {printable(line)}".rstrip() + "\n" for line in lines) + "\n" + diff_of(report)
    )


def diff_of(report: Report) -> str:
    return "".join(edit.diff() for edit in report.edits)


def outcomes(row: Row | None) -> Iterator[str]:
    """The input, and what came of it in each version."""
    if row is None:
        return
    yield f"    {row.input}"
    states = [field for field in row.differences if not field.expression.startswith("result")]
    versions = [v for v in row.outcomes if v != OTHER_ORDER or not row.same(v, MERGE)]
    for version in versions:
        after = (f"{f.expression} is {f.values[version]}" for f in states if f.values.get(version))
        told = one_line("; ".join([str(row.outcomes[version]), *after]), _WIDEST_OUTCOME)
        yield f"      {version:{max(map(len, versions))}} {told}"


def as_json(report: Report) -> dict[str, Any]:
    result, suite = report.result, report.result.evidence.suite
    return {
        **report.merging._asdict(),
        "resolved": [
            {"path": one.path, "how": one.how, "steps": one.deeds, "diff": edit.diff()}
            for one, edit in zip(result.settled, report.edits, strict=True)
        ],
        "conflicts": [
            {"path": one.path, "reason": one.reason, **_row_json(one.row)}
            for one in result.unsettled
        ],
        "findings": [
            {"rule": one.rule, "path": one.path, "line": one.span.line + 1, "message": one.message}
            for one in result.interference
        ],
        "refutations": [
            {"subject": one.subject, "reason": one.reason, **_row_json(one.row)}
            for one in result.objections
        ],
        "functions": [
            {
                "target": str(check.target.symbol),
                "status": check.status,
                "inputs": check.inputs,
                "note": check.note,
            }
            for check in result.evidence.checks
        ],
        "tests": {"passed": len(suite.passed), "excused": suite.excused, "note": suite.note},
        "sandbox": report.lab and str(report.lab.sandbox),
    }


def _heading(report: Report) -> Iterator[str]:
    """In a rebase, ours is the branch that one rebases onto, so ids alone would mislead."""
    merging = report.merging
    yield f"{merging.kind.capitalize()}:"
    for name, id in (("ours", merging.ours), ("theirs", merging.theirs), ("base", merging.base)):
        yield f"  {name:6} " + (f"{id[:8]} {one_line(report.subjects[id], 72)}" if id else "none")


def _disputes(disputes: Sequence[Conflict]) -> Iterator[str]:
    for one in disputes[:_MOST_DISPUTES]:
        ours, theirs = deed(one.base, one.ours), deed(one.base, one.theirs)
        yield f"  In {place(one.symbol)}, ours {ours}, and theirs {theirs}."
    if more := len(disputes[_MOST_DISPUTES:]):
        yield f"  And {counted(more, 'more conflict')}."


def _row_json(row: Row | None) -> dict[str, Any]:
    return {
        "input": row and str(row.input),
        "outcomes": row and {version: str(outcome) for version, outcome in row.outcomes.items()},
    }


def _evidence(evidence: Evidence) -> Iterator[str]:
    suite = evidence.suite
    told = [f"{len(suite.passed)} pass"] * bool(suite.passed)
    told += [f"{len(suite.objections)} fail"] * bool(suite.objections)
    told += [f"{suite.excused} fail on a side too, or only at times"] * bool(suite.excused)
    yield f"Tests: {'; '.join(filter(None, [*told, suite.note])) or 'none ran'}"
    yield from evidence.notes
    if not evidence.checks:
        yield "No function is reached by the changes of both sides."
    run = [check for check in evidence.checks if check.status != "unchecked"]
    stuck = [check for check in evidence.checks if check.note not in ("", OUT_OF_TIME)]
    for what, checks in (("run", run), ("unchecked", stuck)):
        yield from (f"{check.target.symbol}: {_verdict(check)}" for check in checks[:_MOST_LISTED])
        if more := len(checks[_MOST_LISTED:]):
            yield f"And {more} more {what}; --json lists them."
    if late := [check for check in evidence.checks if check.note == OUT_OF_TIME]:
        names = one_line(", ".join(check.target.symbol.qualname for check in late), _WIDEST_OUTCOME)
        count = counted(len(late), "function")
        yield f"{count} unchecked for lack of time; raise --budget: {names}"


def _verdict(check: Check) -> str:
    if check.status == "unchecked":
        return f"unchecked: {one_line(check.note, _WIDEST_OUTCOME)}"
    if check.status == "refuted":
        return "refuted"
    told = [f"tested on {counted(check.inputs, 'input')}"]
    if check.status == "proved":
        told.insert(0, "proved to keep each side's change")
    if min(check.seconds) > _MEASURABLE_SECONDS:
        merge, side = (1000 * seconds for seconds in check.seconds)
        told.append(f"{merge:.0f} ms against {side:.0f} ms on the slower side")
    if check.unstable:
        told.append(f"{', '.join(check.unstable[:4])} not compared, as it varies by itself")
    return "; ".join(told)
