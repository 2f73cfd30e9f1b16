"""The last checks of a finalist: a fresh process, and the tests that the user did not name."""

import ast
import contextlib
import time
from collections.abc import Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.code.module import Function
from stemma.synthesis.localise import Suspect
from stemma.synthesis.problem import Problem
from stemma.verify.sandbox import ChildDied
from stemma.verify.testing import CannotCollect, Outcome, OutOfTime, Runner, Selection, Trial

_TESTS_AT_ONCE = 100
_REPEATS = 3


class Refuted(NamedTuple):
    reason: str


class Vetter:
    def __init__(
        self, problem: Problem, runner: Runner, baseline: Baseline, job: Job, limit: float
    ) -> None:
        self._problem, self._runner, self._baseline = problem, runner, baseline
        self._job, self._limit = job, limit
        self._others: dict[frozenset[str], Runner] = {}
        self._before: dict[str, bool] = {}
        """Whether each of the other tests passes without a patch, once that matters."""

    def close(self) -> None:
        for runner in self._others.values():
            runner.close()

    def in_a_fresh_process(self, candidate: Candidate) -> list[str] | Refuted:
        """The evidence for it, from all the tests that the user named."""
        self._job.report(f"Checking {candidate}")
        before = self._baseline.outcomes
        failing, passing = self._baseline.failing, self._baseline.passing
        tests = [test for test in before if test not in self._baseline.flaky]
        steps = [(test, self._limit + 2 * before[test].seconds) for test in tests]
        trial = Trial(steps, candidate.splices, stops_early=False, is_fresh=True)
        outcomes = dict(zip(tests, next(self._runner.attempt([trial])), strict=False))
        for test in tests:
            after = outcomes.get(test, Outcome("crashed"))
            if (not after.has_passed and after.status != before[test].status) or after.has_failed:
                return Refuted(f"In a fresh process, {test}: {after}")
        if reason := self._passes_by_luck(candidate, outcomes):
            return Refuted(reason)
        counts = f"{counted(len(failing), 'test')} that failed and {len(passing)} that passed"
        return [f"Passes {counts}, in a fresh process."]

    def _passes_by_luck(self, candidate: Candidate, outcomes: dict[str, Outcome]) -> str | None:
        quick = [test for test in self._baseline.failing if outcomes[test].seconds < 0.05][:5]
        if not (quick and self._runner.forks) or candidate.is_fresh:
            return None
        trial = Trial([(test, self._limit) for test in quick], candidate.splices)
        for found in self._runner.attempt([trial] * _REPEATS):
            if not found[-1].has_passed:
                return f"{quick[len(found) - 1]} passes with it only some of the time."
        return None

    def on_other_tests(self, candidate: Candidate, deadline: float) -> list[str] | Refuted:
        """The evidence from the rest of the suite, and from the examples in docstrings."""
        documented = [e.suspect.module.path for e in candidate.edits if _has_examples(e.suspect)]
        files = [*dict.fromkeys(documented), *self._problem.other_tests(candidate.symbols)]
        if not files:
            return []
        files += ["--doctest-modules"] if documented else []
        done: dict[str, Outcome] = {}
        try:
            runner = self._runner_for(files)
            left = [test for test in runner.tests if test not in self._runner.tests]
            left.sort(key=lambda test: not self._before.get(test))  # Counterexamples first.
            total = len(left)
            with contextlib.suppress(OutOfTime):
                while left and time.monotonic() < deadline:
                    self._job.report(f"Running other tests with {candidate}", len(done), total)
                    found = self._attempt(runner, candidate, left[:_TESTS_AT_ONCE])
                    if broken := self._first_broken(runner, candidate, found):
                        return Refuted(f"It breaks {broken}: {found[broken]}")
                    done |= found
                    del left[: len(found)]
        except (CannotCollect, ChildDied, OutOfTime) as error:
            return [f"The project's other tests were not run. {error.message.splitlines()[0]}"]
        notes = [f"Breaks none of {counted(len(done), 'other test')}."] if done else []
        if left:
            notes.append(f"The budget left no time for {counted(len(left), 'other test')}.")
        if runner.collection_errors:
            notes.append(f"Could not be collected: {', '.join(runner.collection_errors)}.")
        return notes

    def _runner_for(self, files: Sequence[str]) -> Runner:
        if (key := frozenset(files)) not in self._others:
            selection, deadline = Selection(tuple(files)), self._runner.deadline
            self._others[key] = Runner(self._problem.sandbox, selection, self._job, deadline)
        return self._others[key]

    def _attempt(
        self, runner: Runner, candidate: Candidate, tests: list[str]
    ) -> dict[str, Outcome]:
        steps = [(test, self._limit) for test in tests]
        trial = Trial(steps, candidate.splices, stops_early=False, is_fresh=candidate.is_fresh)
        (found,) = runner.attempt([trial])
        if found[0].status == "unswappable":
            (found,) = runner.attempt([trial._replace(is_fresh=True)])
        return dict(zip(tests, found, strict=False))

    def _first_broken(
        self, runner: Runner, candidate: Candidate, found: dict[str, Outcome]
    ) -> str | None:
        """One that passes alone without the patch, and fails alone with it."""
        for test in (test for test, outcome in found.items() if outcome.has_failed):
            if test not in self._before:
                self._before[test] = runner.run(self._limit, [test])[test].has_passed
            if self._before[test] and self._attempt(runner, candidate, [test])[test].has_failed:
                return test
        return None


def _has_examples(suspect: Suspect) -> bool:
    around = suspect.module.ancestors(suspect.statement)
    documented = (node for node in around if isinstance(node, Function | ast.ClassDef))
    return any(">>>" in (ast.get_docstring(node) or "") for node in documented)
