"""The last checks of a finalist: a fresh process, and the tests that the search did not run."""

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

_TESTS_AT_ONCE, _SECONDS_AT_ONCE = 500, 3
_REPEATS, _REPEATED_TESTS, _QUICK_SECONDS = 3, 5, 0.05


class Refuted(NamedTuple):
    reason: str


class Evidence(NamedTuple):
    lines: Sequence[str] = ()
    still_failing: Sequence[str] = ()
    """Of the tests that the user named."""


class Vetter:
    def __init__(
        self, problem: Problem, runner: Runner, baseline: Baseline, job: Job, limit: float
    ) -> None:
        self._problem, self._runner, self._baseline = problem, runner, baseline
        self._job, self._limit = job, limit
        self._others: dict[frozenset[str], Runner] = {}
        self._passes: dict[str, bool] = {}
        """Whether a test passes alone without a patch, once that matters."""
        self._counterexamples: dict[str, Runner] = {}

    def close(self) -> None:
        for runner in self._others.values():
            runner.close()

    def vet(self, candidate: Candidate) -> Evidence | Refuted:
        """If the time runs out, the evidence from the other tests is cut short."""
        evidence = Evidence()
        for check in (self.on_counterexamples, self._in_a_fresh_process, self._on_other_tests):
            if isinstance(found := check(candidate), Refuted):
                return found
            evidence = Evidence(
                [*evidence.lines, *found.lines], [*evidence.still_failing, *found.still_failing]
            )
        return evidence

    def on_counterexamples(self, candidate: Candidate) -> Evidence | Refuted:
        """Only the tests that refuted earlier finalists, which is quick."""
        for test, runner in self._counterexamples.items():
            if (outcome := self._attempt(runner, candidate, [test])[test]).has_failed:
                return Refuted(f"It breaks {test}: {outcome}")
        return Evidence()

    def _in_a_fresh_process(self, candidate: Candidate) -> Evidence | Refuted:
        self._job.report(f"Checking {candidate}")
        baseline, seconds = self._baseline, (self._runner.deadline - time.monotonic()) / 2
        before, failing = baseline.outcomes, set(baseline.failing)
        tests = [test for test in before if test not in (*baseline.flaky, *candidate.leaves)]
        if baseline.seconds > seconds / 2 and not baseline.depends_on_order:
            tests.sort(key=lambda test: test not in failing)
        steps = [(test, self._limit + 2 * before[test].seconds) for test in tests]
        trial = Trial(steps, candidate.splices, stops_early=False, is_fresh=True, seconds=seconds)
        outcomes = dict(zip(tests, next(self._runner.attempt([trial])), strict=False))
        for test, after in outcomes.items():
            if after.has_failed or not (after.has_passed or after.status == before[test].status):
                if before[test].has_passed and after.status != "invalid":
                    self._first_broken(self._runner, candidate, {test: after})
                return Refuted(f"In a fresh process, {test}: {after}")
        if reason := self._passes_by_luck(candidate, outcomes):
            return Refuted(reason)
        mended = counted(len(failing & outcomes.keys()), "test")
        kept = sum(before[test].has_passed for test in outcomes)
        evidence = [f"Passes {mended} that failed and {kept} that passed, in a fresh process."]
        if left := len(tests) - len(outcomes):
            evidence.append(f"The budget left no time there for {counted(left, 'more test')}.")
        return Evidence(evidence, candidate.leaves)

    def _passes_by_luck(self, candidate: Candidate, outcomes: dict[str, Outcome]) -> str | None:
        mended = (test for test in self._baseline.failing if test in outcomes)
        quick = [t for t in mended if outcomes[t].seconds < _QUICK_SECONDS][:_REPEATED_TESTS]
        has_order = self._baseline.depends_on_order
        if not (quick and self._runner.forks) or candidate.is_fresh or has_order:
            return None
        trial = Trial([(test, self._limit) for test in quick], candidate.splices)
        for found in self._runner.attempt([trial] * _REPEATS):
            if not found[-1].has_passed:
                return f"{quick[len(found) - 1]} passes with it only some of the time."
        return None

    def _on_other_tests(self, candidate: Candidate) -> Evidence | Refuted:
        """The rest of the suite, and the examples in docstrings."""
        notes: list[str] = []
        waiting = {self._runner: list(self._baseline.unrun)}
        try:
            if runner := self._runner_of_others(candidate):
                waiting[runner] = [test for test in runner.tests if test not in self._runner.tests]
                if runner.collection_errors:
                    notes.append(f"Could not be collected: {', '.join(runner.collection_errors)}.")
        except (CannotCollect, ChildDied, OutOfTime) as error:
            notes.append(f"The project's other tests were not run. {error.message.splitlines()[0]}")
        done: dict[str, Outcome] = {}
        total = sum(map(len, waiting.values()))
        with contextlib.suppress(OutOfTime):
            for runner, left in waiting.items():
                while left:
                    self._job.report(f"Running other tests with {candidate}", len(done), total)
                    found = self._attempt(runner, candidate, left[:_TESTS_AT_ONCE])
                    if broken := self._first_broken(runner, candidate, found):
                        return Refuted(f"It breaks {broken}: {found[broken]}")
                    done |= found
                    del left[: len(found)]
        if len(done) < total:
            notes.append(f"The budget left no time for {counted(total - len(done), 'other test')}.")
        failing = [test for test, o in done.items() if o.has_failed and not self._passes[test]]
        if done:
            anyway = f" ({len(failing)} fail with and without it)" if failing else ""
            notes.insert(0, f"Breaks none of {counted(len(done), 'other test')}{anyway}.")
        return Evidence(notes, [test for test in failing if test in self._runner.tests])

    def _runner_of_others(self, candidate: Candidate) -> Runner | None:
        documented = [e.suspect.module.path for e in candidate.edits if _has_examples(e.suspect)]
        files = [*dict.fromkeys(documented), *self._problem.other_tests(candidate.symbols)]
        if files and (key := frozenset(files)) not in self._others:
            selection = Selection((*files, *["--doctest-modules"] * bool(documented)))
            sandbox, deadline = self._problem.sandbox, self._runner.deadline
            self._others[key] = Runner(sandbox, selection, self._job, deadline)
        return self._others.get(frozenset(files))

    def _attempt(
        self, runner: Runner, candidate: Candidate, tests: Sequence[str]
    ) -> dict[str, Outcome]:
        steps = [(test, self._limit) for test in tests]
        trial = Trial(steps, candidate.splices, stops_early=False, is_fresh=candidate.is_fresh)
        trial = trial._replace(seconds=_SECONDS_AT_ONCE)
        (found,) = runner.attempt([trial])
        if found[0].status == "unswappable":
            (found,) = runner.attempt([trial._replace(is_fresh=True)])
        return dict(zip(tests, found, strict=False))

    def _first_broken(
        self, runner: Runner, candidate: Candidate, found: dict[str, Outcome]
    ) -> str | None:
        """One that passes alone without the patch, and fails alone with it."""
        for test in (test for test, outcome in found.items() if outcome.has_failed):
            if test not in self._passes:
                self._passes[test] = runner.run(self._limit, [test])[test].has_passed
            if self._passes[test] and self._attempt(runner, candidate, [test])[test].has_failed:
                self._counterexamples[test] = runner
                return test
        return None


def _has_examples(suspect: Suspect) -> bool:
    around = suspect.module.ancestors(suspect.statement)
    documented = (node for node in around if isinstance(node, Function | ast.ClassDef))
    return any(">>>" in (ast.get_docstring(node) or "") for node in documented)
