"""Fuzzing the patches that pass against each other and the original.

A test is run up to a call of the edited function, which then gets another value for one
argument. So `self`, and whatever else the test has built, is real.
"""

import ast
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from stemma.core.job import Job
from stemma.core.text import counted, one_line
from stemma.synthesis.baseline import Baseline
from stemma.synthesis.behaviour import probe_of, tests_through
from stemma.synthesis.finalist import Finalist
from stemma.synthesis.variants import variants_of
from stemma.verify.testing import Call, Outcome, Probe, Runner, Splice, Trial

_INPUTS, _FEWEST_INPUTS = 24, 3
_FAILING_SEEDS, _PASSING_SEEDS, _CALLS_EACH = 2, 3, 2
_LEAST_SECONDS = 0.03
_CRASH_COST, _DISSENT_COST, _UPHEAVAL_COST = 2.5, 1.0, 1.0
_UNKNOWN_UPHEAVAL = 0.5


class _Input(NamedTuple):
    test: str
    change: tuple[int, str, str]
    text: str


class _Result(NamedTuple):
    text: str
    state: int | None = None
    """A digest of the arguments afterwards."""
    crash: str | None = None
    """An error that no `raise` asked for. Empty if it hangs."""


class _Row(NamedTuple):
    input: str
    original: _Result
    patched: list[_Result]


class Fuzzer:
    def __init__(self, runner: Runner, baseline: Baseline, job: Job) -> None:
        self._runner, self._baseline, self._job = runner, baseline, job

    def weigh(self, finalists: Sequence[Finalist], seconds: float) -> None:
        """Add to the doubt and the evidence of each."""
        self._job.report("Fuzzing the patches against each other")
        groups: dict[Probe | None, list[Finalist]] = defaultdict(list)
        for finalist in finalists:
            is_swapped = self._runner.forks and not finalist.candidate.is_fresh
            probe = probe_of(finalist.candidate.edits[0].suspect) if is_swapped else None
            groups[probe].append(finalist)
        symptoms = {self._baseline.outcomes[test].error for test in self._baseline.failing}
        for probe, group in groups.items():
            until = time.monotonic() + seconds * len(group) / len(finalists)
            rows = list(self._rows(probe, group, until)) if probe else []
            for number, finalist in enumerate(group):
                if probe and len(rows) >= _FEWEST_INPUTS:
                    _weigh(finalist, number, rows, symptoms, probe.name)
                else:
                    finalist.doubt += _UPHEAVAL_COST * _UNKNOWN_UPHEAVAL

    def _rows(self, probe: Probe, group: list[Finalist], until: float) -> Iterator[_Row]:
        versions: list[Sequence[Splice]] = [(), *(f.candidate.splices for f in group)]
        for test, change, text in islice(self._inputs(probe, group[0]), _INPUTS):
            if time.monotonic() > until:
                break
            steps, changed = [(test, self._limit(test))], replace(probe, change=change)
            trials = [Trial(steps, splices, changed) for splices in versions]
            outcomes = [found[0] for found in self._runner.attempt(trials)]
            calls = [call for o in outcomes for call in o.calls[change[0] :][:1]]
            # The versions may have parted ways before that call.
            if len(calls) < len(versions) or len({call.before for call in calls}) > 1:
                continue
            original, *patched = map(_result, outcomes, calls)
            is_valid = any(result.text.startswith("returns") for result in (original, *patched))
            if is_valid and (original in patched or self._repeats(trials[0], original)):
                yield _Row(text, original, patched)

    def _repeats(self, trial: Trial, result: _Result) -> bool:
        """Not if it depends on the time, or on chance."""
        if result.crash is not None:
            return True
        ((outcome,),) = self._runner.attempt([trial])
        return bool(outcome.calls) and _result(outcome, outcome.calls[-1]) == result

    def _inputs(self, probe: Probe, best: Finalist) -> Iterator[_Input]:
        """From each argument of each call in turn."""
        baseline, suspect = self._baseline, best.candidate.edits[0].suspect
        passing = tests_through(suspect, baseline.passing, baseline)
        tests = tests_through(suspect, baseline.failing, baseline)[:_FAILING_SEEDS]
        tests += passing[:: len(passing) // _PASSING_SEEDS + 1]
        trials = [Trial([(t, 3 * self._limit(t))], best.candidate.splices, probe) for t in tests]
        sources = [
            list(_changes(test, number, call, probe.name))
            for test, (outcome,) in zip(tests, self._runner.attempt(trials), strict=True)
            for number, call in enumerate(outcome.calls[:_CALLS_EACH])
        ]
        mixed = filter(None, chain.from_iterable(zip_longest(*sources)))
        return iter({given.text: given for given in mixed}.values())

    def _limit(self, test: str) -> float:
        before = self._baseline.outcomes[test]
        return _LEAST_SECONDS + (0 if before.status == "timeout" else 3 * before.seconds)


def _changes(test: str, number: int, call: Call, function: str) -> Iterator[_Input]:
    plain = {name: literal for name, literal in call.arguments.items() if literal}
    variants = [[(name, v) for v in variants_of(ast.literal_eval(plain[name]))] for name in plain]
    for name, literal in filter(None, chain.from_iterable(zip_longest(*variants))):
        given = [f"{key}={value}" for key, value in (plain | {name: literal}).items()]
        words = ", ".join(["…"] * (len(plain) < len(call.arguments)) + given)
        yield _Input(test, (number, name, literal), f"{function}({words})")


def _result(outcome: Outcome, call: Call) -> _Result:
    if call.error:
        return _Result(f"raises {call.error}", crash=None if call.is_deliberate else call.error)
    if call.after is None and outcome.status == "timeout":
        return _Result("does not finish", crash="")
    return _Result(f"returns {call.result}", call.after)


def _weigh(
    finalist: Finalist, number: int, rows: Sequence[_Row], symptoms: Collection[str], name: str
) -> None:
    changed = [row for row in rows if row.patched[number] != row.original]
    inputs = f"{counted(len(rows), 'generated input')} to `{name}`"
    finalist.evidence.append(f"Differs from the original on {len(changed)} of {inputs}.")
    finalist.doubt += _UPHEAVAL_COST * len(changed) / len(rows)
    if crashes := [row for row in rows if _is_only_its_crash(row, number, symptoms)]:
        finalist.suspect(_CRASH_COST, f"{_example(crashes, number)}, where another patch returns")
    # Where the original and every rival agree, a change is no part of the fix.
    lone = [row for row in changed if 0 < row.patched.count(row.original) == len(row.patched) - 1]
    if lone and not crashes:
        finalist.doubt += _DISSENT_COST * len(lone) / len(changed)
        finalist.evidence.append(f"Unlike the other patches: {_example(lone, number)}.")


def _is_only_its_crash(row: _Row, number: int, symptoms: Collection[str]) -> bool:
    """One that the original has too counts only if it looks like the failure to be fixed."""
    own = row.patched[number]
    is_inherited = own == row.original and own.crash not in symptoms
    has_rival = any(result.text.startswith("returns") for result in row.patched)
    return own.crash is not None and not is_inherited and has_rival


def _example(rows: Sequence[_Row], number: int) -> str:
    row = min(rows, key=lambda row: len(row.input))
    return f"`{one_line(row.input, 100)}` {one_line(row.patched[number].text, 100)}"
