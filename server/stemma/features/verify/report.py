"""A verification as text, Markdown and JSON."""

from collections.abc import Iterator
from typing import Any

from stemma.core.text import counted, markdown_code, markdown_text, one_line
from stemma.features.verify.checks import TOO_LATE, Check
from stemma.features.verify.earlier import BEFORE
from stemma.features.verify.model import Verification
from stemma.verify.differential import Row
from stemma.verify.provers import Z3, Verdict

_LONGEST_VALUE = 300
_MOST_FIELDS = 6


def verification_text(verification: Verification) -> str:
    lines: list[str] = []
    for check in _made(verification):
        lines += [
            _headline(verification, check),
            *(f"  {d}" for d in _details(verification, check)),
        ]
    return "\n".join([*lines, *_closing(verification)])


def verification_markdown(verification: Verification) -> str:
    blocks = [f"# Verification of {markdown_code(str(verification.target))}"]
    for check in _made(verification):
        details = "\n".join(f"    {line}" for line in _details(verification, check))
        blocks += [f"## {markdown_text(_headline(verification, check))}", details]
    return "\n\n".join([*blocks, *map(markdown_text, _closing(verification))]) + "\n"


def verification_json(verification: Verification) -> dict[str, Any]:
    return {
        "against": verification.earlier.commit if verification.earlier else None,
        "checks": [
            {
                "target": str(check.symbol),
                "claim": check.claim,
                **_verdict_json(check.verdict),
                "counterexample": _counterexample_json(check.verdict),
                "attempts": [_verdict_json(attempt) for attempt in check.verdict.attempts],
            }
            for check in verification.checks
        ],
        "sandbox": verification.ran_in or None,
        "notes": list(verification.notes),
    }


def summary(verification: Verification) -> str:
    """One line, for a message."""
    shown = verification.refuted or verification.checks
    headlines = [_headline(verification, check) for check in shown[:2]]
    return "; ".join(headlines) + "." if headlines else " ".join(verification.notes)


def _made(verification: Verification) -> list[Check]:
    return [check for check in verification.checks if check.verdict.reason != TOO_LATE]


def _headline(verification: Verification, check: Check) -> str:
    """A sentence that is true, whatever the verdict."""
    as_before = f"as in {verification.earlier and verification.earlier.name}"
    goals = " or ".join(verification.goals) or "abort"
    holds, fails = {
        "equivalence": (f"behaves {as_before}", f"does not behave {as_before}"),
        "assertions": ("keeps its assertions", "breaks an assertion"),
        "native": (f"keeps clear of {goals} in C", f"reaches {goals} in C"),
    }[check.claim]
    name = check.symbol.qualname + (
        f", which calls {check.callee.qualname}," if check.callee else ""
    )
    status = check.verdict.status
    start = "Unknown whether" if status == "unknown" else f"{status.capitalize()}:"
    return f"{start} {name} {fails if status == 'refuted' else holds}"


def _details(verification: Verification, check: Check) -> Iterator[str]:
    verdict = check.verdict
    if row := verdict.counterexample:
        yield f"{verdict.prover} found an input, and running it bore that out:"
        yield from (f"  {line}" for line in (*row.input.setup, row.input.call))
        yield from (one_line(line, _LONGEST_VALUE) for line in _outcomes(verification, row))
        if verdict.guessed:
            yield f"See whether such a call can occur, since types were guessed: {verdict.guessed}"
    elif row := verdict.evidence:
        yield one_line(f"With equal arguments, {verdict.reason} ends in another way:")
        yield from (one_line(line, _LONGEST_VALUE) for line in _outcomes(verification, row))
    else:
        for attempt in verdict.attempts or [verdict]:
            if attempt.is_declined and verdict.status != "unknown":
                continue
            said = f"{attempt.prover}: {attempt.status}, " if attempt.prover else ""
            yield one_line(said + attempt.reason)


def _outcomes(verification: Verification, row: Row) -> Iterator[str]:
    def when(version: str) -> str:
        return (
            f"in {verification.earlier.name}"
            if verification.earlier and version == BEFORE
            else "now"
        )

    parts = [field for field in row.differences if field.expression != "result"]
    for field in parts[:_MOST_FIELDS]:
        values = (f"{text or 'absent'} {when(version)}" for version, text in field.values.items())
        yield f"{field.expression}: {', '.join(one_line(v, _LONGEST_VALUE // 3) for v in values)}"
    if len(parts) < len(row.differences) or not parts:
        for version, outcome in row.outcomes.items():
            place = "".join(f" at {frame.path}:{frame.line}" for frame in outcome.trace[-1:])
            yield f"{when(version)} it {outcome}{place}"


def _closing(verification: Verification) -> list[str]:
    known = (check.verdict for check in verification.checks if check.verdict.status != "unknown")
    declined = (a for v in known for a in v.attempts if a.is_declined and a.prover != Z3.name)
    reasons = dict.fromkeys(
        f"{attempt.prover} did not run: {attempt.reason}." for attempt in declined
    )
    ran_in = [f"Ran on {verification.ran_in}."] if verification.ran_in else []
    late = len(verification.checks) - len(_made(verification))
    unmade = [f"No time was left for {counted(late, 'claim')}. Raise --budget."] if late else []
    return [*verification.notes, *unmade, *reasons, *ran_in]


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {"verdict": verdict.status, "prover": verdict.prover or None, "reason": verdict.reason}


def _counterexample_json(verdict: Verdict) -> dict[str, Any] | None:
    if not (row := verdict.counterexample or verdict.evidence):
        return None
    given = row.input
    return {
        "source": "\n".join([*given.imports, *given.setup, given.call]) if given.steps else None,
        "outcomes": {version: str(outcome) for version, outcome in row.outcomes.items()},
        "differences": {field.expression: dict(field.values) for field in row.differences},
    }
