"""From failing tests to the best few patches, within a budget."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from stemma.core.job import Job
from stemma.syntax.edits import FileEdit
from stemma.synthesis.baseline import Baseline, run_baseline, trace_passing
from stemma.synthesis.beliefs import Belief, Beliefs
from stemma.synthesis.choice import Finalist, fuzz
from stemma.synthesis.clues import gather_clues
from stemma.synthesis.code.module import last_line
from stemma.synthesis.localise import Suspect, rank_suspects
from stemma.synthesis.problem import Problem
from stemma.synthesis.search import Search
from stemma.synthesis.vetting import Refuted, Vetter
from stemma.verify.testing import Outcome, OutOfTime, Runner, Test

_PATCHES_SHOWN = 3
_FINALISTS_FUZZED = 5
_CLOSING_SECONDS = 0.3


class Failure(NamedTuple):
    test: Test
    outcome: Outcome


class Patch(NamedTuple):
    title: str
    families: tuple[str, ...]
    edits: tuple[FileEdit, ...]
    evidence: tuple[str, ...]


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


def repair(
    problem: Problem,
    result: Repair,
    job: Job,
    deadline: float,
    on_failures: Callable[[list[Failure]], None],
) -> None:
    """`deadline` is on the clock of `time.monotonic`."""
    began = time.monotonic()
    budget = deadline - began
    job.report("Collecting the tests")
    with Runner(problem.sandbox, problem.selection, job, deadline - _CLOSING_SECONDS) as runner:
        runner.require_tests()
        start_seconds = time.monotonic() - began
        baseline = run_baseline(runner, job, budget)
        run_seconds = 1.5 * (start_seconds + sum(o.seconds for o in baseline.outcomes.values()))
        _keep_to_the_focus(problem, baseline)
        result.tests_run, result.flaky = len(baseline.outcomes), baseline.flaky
        result.failures = [Failure(runner.tests[t], baseline.outcomes[t]) for t in baseline.failing]
        on_failures(result.failures)
        if not baseline.failing:
            return
        vetter = Vetter(problem, runner, baseline, job, budget / 5)
        with contextlib.suppress(OutOfTime), contextlib.closing(vetter):
            trace_passing(runner, baseline, job, budget / 8)
            clues = gather_clues(problem, baseline, runner.tests)
            result.suspects = rank_suspects(problem, baseline, clues)
            search = Search(runner, baseline, result.suspects, clues, result.beliefs, job)
            result.tried = search.tried
            last_moment = runner.deadline - min(budget / 3, 1 + run_seconds)
            while not (result.patches or result.is_exhausted) and time.monotonic() < last_moment:
                search.run(last_moment, budget / 5)
                _choose(problem, search, vetter, result, job, runner.deadline, run_seconds)
                result.is_exhausted = search.is_exhausted and not search.finalists


def _choose(
    problem: Problem,
    search: Search,
    vetter: Vetter,
    result: Repair,
    job: Job,
    deadline: float,
    run_seconds: float,
) -> None:
    """Move the best finalists that stand every check into the result."""
    finalists = _distinct([Finalist(candidate) for candidate in search.finalists])
    spare = deadline - time.monotonic() - 2 * run_seconds
    if finalists and spare > 1:
        tests = [failure.test.id for failure in result.failures]
        files = list(dict.fromkeys(test.partition("::")[0] for test in tests))
        fuzz(problem, finalists[:_FINALISTS_FUZZED], files, job, min(spare / 2, 2.5))
        finalists[:_FINALISTS_FUZZED] = sorted(finalists[:_FINALISTS_FUZZED], key=lambda f: f.cost)
    search.finalists.clear()
    for finalist in finalists:
        left = deadline - time.monotonic()
        if result.patches and (len(result.patches) == _PATCHES_SHOWN or left < 2 * run_seconds):
            break
        candidate = finalist.candidate
        belief = Belief("patch", str(candidate))
        result.beliefs.adopt(
            belief, 1 / (1 + finalist.cost / 10), "It passes the tests it affects."
        )
        evidence = vetter.vet(candidate, left / (4 if result.patches else 2))
        if isinstance(evidence, Refuted):
            result.beliefs.retract([belief], "overfit", evidence.reason)
            continue
        families = tuple(edit.family for edit in candidate.edits)
        evidence += finalist.evidence
        result.patches.append(Patch(str(candidate), families, candidate.file_edits, (*evidence,)))


def _distinct(finalists: list[Finalist]) -> list[Finalist]:
    """Best first. Of the same words put in at several places, the best place."""
    kept: dict[object, Finalist] = {}
    for finalist in sorted(finalists, key=lambda finalist: finalist.cost):
        words = tuple(
            (edit.suspect.owner, *(splice.text.strip() for splice in edit.splices))
            if edit.family in ("guard", "inserted statement")
            else edit.splices
            for edit in finalist.candidate.edits
        )
        kept.setdefault(frozenset(words), finalist)
    return list(kept.values())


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
