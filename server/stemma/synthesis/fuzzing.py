"""Fuzzing the patches that pass the tests against each other and the original."""

import threading
import time
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, wait

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import counted, one_line
from stemma.syntax.outline import Symbol
from stemma.synthesis.code.module import Function
from stemma.synthesis.finalist import Finalist
from stemma.synthesis.localise import Suspect
from stemma.synthesis.problem import Problem
from stemma.verify.differential import CannotRun, Row, Versions, calls_in_tests
from stemma.verify.sandbox import Overlay
from stemma.verify.testing import Outcome

_ORIGINAL = "original"
_INPUTS = 40
_OVERRUN_SECONDS = 1.0
_CRASH_COST = 2.5
_DISSENT_COST = 1.0
_UPHEAVAL_COST = 1.0


class Fuzzing:
    """Runs the function that the first finalist edits, in every version, on the same new inputs.

    It starts at once, in the background, since it has processes of its own.
    """

    def __init__(
        self,
        problem: Problem,
        finalists: Sequence[Finalist],
        failures: Mapping[str, Outcome],
        seconds: float,
    ) -> None:
        self._problem, self._finalists, self._failures = problem, finalists, failures
        self._deadline = time.monotonic() + seconds
        self._symbol = _outermost(finalists[0].candidate.edits[0].suspect)
        self._job = Job()
        self._rows: Future[list[Row]] = Future()
        # A daemon, since drawing inputs cannot be interrupted and must not outlast the budget.
        threading.Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        self._job.cancel()

    def weigh(self, job: Job, deadline: float) -> None:
        """Wait for the result, and add it to each finalist's doubt and evidence."""
        job.report("Fuzzing the patches against each other")
        deadline = min(deadline, self._deadline + _OVERRUN_SECONDS)
        while time.monotonic() < deadline and not wait([self._rows], 0.05).done:
            job.checkpoint()
        obstacle, rows = "no generated input gave a result in time", []
        try:
            rows = self._rows.result() if self._rows.done() else []
        except CannotRun as error:
            obstacle = one_line(error.reason.rstrip("."), 120)
        except StemmaError as error:
            obstacle = one_line(error.message.rstrip("."), 120)
        symptoms = {outcome.error for outcome in self._failures.values()}
        for number, finalist in enumerate(self._finalists):
            if not rows:
                finalist.evidence.append(f"Not fuzzed: {obstacle}.")
            else:
                _weigh(finalist, str(number), rows, symptoms, self._symbol)

    def _work(self) -> None:
        try:
            self._rows.set_result(self._run())
        except Exception as error:
            self._rows.set_exception(error)

    def _run(self) -> list[Row]:
        def left() -> float:
            return self._deadline - time.monotonic()

        sandbox, job, symbol = self._problem.sandbox, self._job, self._symbol
        tests = list(dict.fromkeys(test.partition("::")[0] for test in self._failures))
        overlays: dict[str, Overlay] = {_ORIGINAL: {}}
        for number, finalist in enumerate(self._finalists):
            overlays[str(number)] = {
                e.path: e.after.encode() for e in finalist.candidate.file_edits
            }
        seen = calls_in_tests(sandbox, [symbol], tests, job, left() / 2, overlays["0"])
        with Versions(sandbox, overlays, job) as versions:
            function = versions.function(symbol, seen, "0", left())
            rows = function.run(function.inputs(_INPUTS), left())
        return [row for row in rows if any(o.kind == "returned" for o in row.outcomes.values())]


def _weigh(
    finalist: Finalist, name: str, rows: Sequence[Row], symptoms: Collection[str], symbol: Symbol
) -> None:
    changed = [row for row in rows if not row.same(name, _ORIGINAL)]
    inputs = f"{counted(len(rows), 'generated input')} to `{symbol.name}`"
    finalist.evidence.append(f"Differs from the original on {len(changed)} of {inputs}.")
    # Unless it is the function that the patch edits, no change there is no credit to it.
    is_its_own = _outermost(finalist.candidate.edits[0].suspect) == symbol
    finalist.doubt += _UPHEAVAL_COST * (len(changed) / len(rows) if is_its_own else 1)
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


def _outermost(suspect: Suspect) -> Symbol:
    """A nested function can be called only through the one that holds it."""
    module = suspect.module
    around = [node for node in module.ancestors(suspect.statement) if isinstance(node, Function)]
    return Symbol(module.path, module.qualname(around[-1])) if around else suspect.symbol
