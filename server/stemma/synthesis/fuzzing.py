"""Fuzzing the patches that pass the tests against each other and the original."""

import time
from collections.abc import Collection, Mapping, Sequence

from stemma.core.job import Job
from stemma.core.text import counted, one_line
from stemma.syntax.outline import Symbol
from stemma.synthesis.finalist import Finalist
from stemma.synthesis.problem import Problem
from stemma.verify.differential import CannotRun, Row, Versions, calls_in_tests
from stemma.verify.sandbox import ChildDied, ChildTimedOut, Overlay
from stemma.verify.testing import Outcome

_ORIGINAL = "original"
_INPUTS = 40
_CRASH_COST = 2.5
_DISSENT_COST = 1.0
_UPHEAVAL_COST = 1.0


def fuzz(
    problem: Problem,
    finalists: Sequence[Finalist],
    failures: Mapping[str, Outcome],
    job: Job,
    seconds: float,
) -> None:
    """Run the function that the first one edits, in every version, on the same new inputs."""
    job.report("Fuzzing the patches against each other")
    deadline = time.monotonic() + seconds
    tests = list(dict.fromkeys(test.partition("::")[0] for test in failures))
    first = finalists[0].candidate.edits[0].suspect
    symbol = _outermost(first.module.path, first.symbol.qualname, problem)
    overlays: dict[str, Overlay] = {_ORIGINAL: {}}
    overlays |= {
        str(number): {edit.path: edit.after.encode() for edit in finalist.candidate.file_edits}
        for number, finalist in enumerate(finalists)
    }
    try:
        seen = calls_in_tests(problem.sandbox, [symbol], tests, job, seconds / 2, overlays["0"])
        with Versions(problem.sandbox, overlays, job) as versions:
            function = versions.function(symbol, seen, "0", deadline - time.monotonic())
            rows = function.run(function.inputs(_INPUTS), deadline - time.monotonic())
    except CannotRun as error:
        finalists[0].evidence.append(f"Not fuzzed: {one_line(error.reason.rstrip('.'), 120)}.")
    except (ChildDied, ChildTimedOut):
        finalists[0].evidence.append("Not fuzzed: the budget ran out.")
    else:
        rows = [row for row in rows if any(o.kind == "returned" for o in row.outcomes.values())]
        for number, finalist in enumerate(finalists):
            _weigh(finalist, str(number), rows, {outcome.error for outcome in failures.values()})


def _weigh(finalist: Finalist, name: str, rows: Sequence[Row], symptoms: Collection[str]) -> None:
    if not rows:
        finalist.evidence.append("Not fuzzed: no generated input gave a result in time.")
        return
    changed = [row for row in rows if not row.same(name, _ORIGINAL)]
    finalist.evidence.append(
        f"Differs from the original on {len(changed)} of {counted(len(rows), 'generated input')}."
    )
    finalist.doubt += _UPHEAVAL_COST * len(changed) / len(rows)
    if crashes := [row for row in rows if _is_only_its_crash(row, name, symptoms)]:
        finalist.suspect(_CRASH_COST, f"{_example(crashes, name)}, where another patch returns")
    rivals = [other for other in rows[0].outcomes if other not in (name, _ORIGINAL)]
    # Where the original and every rival agree, a change is no part of the fix.
    lone = [row for row in changed if rivals and all(row.same(r, _ORIGINAL) for r in rivals)]
    if lone and not crashes:
        finalist.doubt += _DISSENT_COST * len(lone) / len(changed)
        finalist.evidence.append(f"Unlike the other patches: {_example(lone, name)}.")


def _is_only_its_crash(row: Row, name: str, symptoms: Collection[str]) -> bool:
    """One that the original has too counts only if it looks like the failure to be fixed."""
    own = row.outcomes[name]
    has_crashed = own.kind in ("raised", "timeout", "crashed") and not own.is_deliberate
    is_inherited = row.same(name, _ORIGINAL) and own.error not in symptoms
    others = (outcome for other, outcome in row.outcomes.items() if other != _ORIGINAL)
    return has_crashed and not is_inherited and any(o.kind == "returned" for o in others)


def _example(rows: Sequence[Row], name: str) -> str:
    row = min(rows, key=lambda row: len(str(row.input)))
    return f"`{one_line(str(row.input), 100)}` {one_line(str(row.outcomes[name]), 100)}"


def _outermost(path: str, qualname: str, problem: Problem) -> Symbol:
    """A nested function can be called only through the one that holds it."""
    module = problem.module(path)
    names = (module.qualname(function) for function in module.functions)
    around = [name for name in names if f"{qualname}.".startswith(f"{name}.")]
    return Symbol(path, min(around, key=len, default=qualname))
