"""From failing tests to the best few patches, within a budget."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stemma.core.job import Job
from stemma.synthesis.baseline import Baseline, run_baseline, trace_passing
from stemma.synthesis.beliefs import Beliefs
from stemma.synthesis.choice import Chooser, Patch
from stemma.synthesis.clues import describe_failure, gather_clues
from stemma.synthesis.code.module import last_line
from stemma.synthesis.code.site import Clues
from stemma.synthesis.localise import Suspect, rank_suspects
from stemma.synthesis.problem import Problem
from stemma.synthesis.search import Search
from stemma.synthesis.seeds import Seeds
from stemma.synthesis.vetting import Vetter
from stemma.verify.testing import Outcome, OutOfTime, Runner, Test

_FAILURES_SENT = 3
_CLOSING_SECONDS = 0.3


class Failure(NamedTuple):
    test: Test
    outcome: Outcome


@dataclass
class Repair:
    """Filled in as the work goes on, so that even a cancelled search leaves its record."""

    tests_run: int = 0
    failures: list[Failure] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)
    tried: Counter[str] = field(default_factory=Counter)
    beliefs: Beliefs = field(default_factory=Beliefs)
    patches: list[Patch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_exhausted: bool = False


class Listener(NamedTuple):
    """What the user should learn before the search is over."""

    on_failures: Callable[[list[Failure]], None] = lambda _: None
    on_notice: Callable[[str], None] = lambda _: None


def repair(problem: Problem, result: Repair, job: Job, deadline: float, listener: Listener) -> None:
    """`deadline` is on the clock of `time.monotonic`."""
    began = time.monotonic()
    budget = deadline - began
    job.report("Collecting the tests")
    with Runner(problem.sandbox, problem.selection, job, deadline - _CLOSING_SECONDS) as runner:
        runner.require_tests()
        # A doctest's id is dotted, and its file is the product's.
        hosts = {
            t.path for t in runner.tests.values() if "." not in t.id.split("::")[1].split("[")[0]
        }
        problem = replace(problem, editable=set(problem.editable) - hosts)
        start_seconds = time.monotonic() - began
        baseline = run_baseline(runner, job, budget)
        run_seconds = 1.3 * (start_seconds + baseline.seconds)
        _keep_to_the_focus(problem, baseline)
        result.tests_run, result.flaky = len(baseline.outcomes), baseline.flaky
        result.failures = [Failure(runner.tests[t], baseline.outcomes[t]) for t in baseline.failing]
        listener.on_failures(result.failures)
        if not baseline.failing:
            return
        vetter = Vetter(problem, runner, baseline, job, budget / 5)
        with contextlib.ExitStack() as cleanup, contextlib.suppress(OutOfTime):
            cleanup.callback(vetter.close)
            trace_passing(runner, baseline, job, budget / 8)
            clues = gather_clues(problem, baseline, runner.tests)
            result.suspects = rank_suspects(problem, baseline, clues)
            if seeds := _ask_the_model(problem, clues, result, deadline, listener):
                cleanup.callback(seeds.close)
            search = Search(runner, baseline, result.suspects, clues, result.beliefs, job, seeds)
            result.tried = search.tried
            failures = {test.id: outcome for test, outcome in result.failures}
            chooser = Chooser(problem, vetter, failures, result.beliefs, job, run_seconds)
            last_moment = runner.deadline - min(budget / 3, 1 + 2 * run_seconds)
            while not (result.patches or search.is_exhausted) and time.monotonic() < last_moment:
                search.run(last_moment, budget / 4)
                result.patches = chooser.choose(search.take_finalists(), runner.deadline)
            result.is_exhausted = search.is_exhausted


def _ask_the_model(
    problem: Problem, clues: Clues, result: Repair, deadline: float, listener: Listener
) -> Seeds | None:
    if not (problem.model and result.suspects):
        return None
    failures = [describe_failure(problem, *failure) for failure in result.failures[:_FAILURES_SENT]]
    donors = clues.donors(result.suspects[0].symbol)
    seeds = Seeds(problem.model, result.suspects, failures, deadline, donors)
    result.notes = seeds.notes
    listener.on_notice(seeds.notice)
    seeds.ask()
    return seeds


def _keep_to_the_focus(problem: Problem, baseline: Baseline) -> None:
    """Asked about a function, leave out the failing tests that do not run it."""
    if problem.focus is None:
        return
    module = problem.module(problem.focus.path)
    spans = [
        range(function.lineno, last_line(function) + 1)
        for function in module.functions
        if module.qualname(function) == problem.focus.qualname
    ]
    for test in list(baseline.failing):
        if spans and not any(baseline.runs(test, module.path, span) for span in spans):
            baseline.failing.remove(test)
            del baseline.outcomes[test]
