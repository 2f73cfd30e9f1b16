"""The tests on the code as it is: which fail, whether they always do, and what they run."""

import time
from dataclasses import dataclass, field

from stemma.core.job import Job
from stemma.verify.testing import Outcome, Runner, Trial, Watch

_FAILURES_TRACED = 12
_REPEATS = 5
_TESTS_AT_ONCE = 50
_QUICK_SECONDS = 0.25


@dataclass
class Baseline:
    outcomes: dict[str, Outcome]
    seconds: float
    """How long they took by the clock, without those that hang."""
    failing: list[str] = field(default_factory=list)
    """The quickest first, and those that hang last."""
    flaky: list[str] = field(default_factory=list)
    """They failed, and then passed when they were run again."""
    coverage: dict[str, dict[str, frozenset[int]]] = field(default_factory=dict)
    """The lines that each test runs, by path. A test that is absent may run any."""
    fails_alone: set[str] = field(default_factory=set)
    """The failing tests that fail in the same way without the others."""
    depends_on_order: bool = False

    @property
    def passing(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome.has_passed]

    @property
    def telling(self) -> list[str]:
        """The failing tests to reason from. One that hangs may only be slow."""
        traced = [test for test in self.failing if test in self.coverage]
        return [test for test in traced if self.outcomes[test].status != "timeout"] or traced

    def runs(self, test: str, path: str, lines: range) -> bool:
        covered = self.coverage.get(test)
        return covered is None or not covered.get(path, frozenset()).isdisjoint(lines)


def run_baseline(runner: Runner, job: Job, budget: float) -> Baseline:
    began = time.monotonic()
    outcomes = _run_all(runner, job, budget)
    hung = sum(outcome.seconds for outcome in outcomes.values() if outcome.status == "timeout")
    ended = sum(outcome.seconds for outcome in outcomes.values()) - hung
    baseline = Baseline(outcomes, (time.monotonic() - began) * ended / max(ended + hung, 1e-9))
    failed = [test for test, outcome in outcomes.items() if outcome.has_failed]
    failed.sort(
        key=lambda test: (outcomes[test].status == "timeout", outcomes[test].seconds > 0.02)
    )
    job.report("Running the failing tests again")
    for test in failed:
        is_traced = len(baseline.coverage) < _FAILURES_TRACED
        alone = _run_alone(
            runner, test, outcomes[test], _REPEATS if len(baseline.failing) < 3 else 1
        )
        if _is_flaky(runner, outcomes, test, alone):
            baseline.flaky.append(test)
            continue
        baseline.failing.append(test)
        if (alone[0].error, alone[0].frames[:1]) == (
            outcomes[test].error,
            outcomes[test].frames[:1],
        ):
            baseline.fails_alone.add(test)
        else:
            baseline.depends_on_order = True
        if is_traced and (lines := trace(runner, baseline, test, Watch()).lines):
            baseline.coverage[test] = lines
    return baseline


def trace_passing(runner: Runner, baseline: Baseline, job: Job, seconds: float) -> None:
    """Add the coverage of as many passing tests as there is time for."""
    watch = Watch(tuple({path for lines in baseline.coverage.values() for path in lines}))
    quick = [t for t in baseline.passing if baseline.outcomes[t].seconds < _QUICK_SECONDS]
    deadline = time.monotonic() + seconds
    for start in range(0, len(quick), _TESTS_AT_ONCE):
        job.report("Tracing the passing tests", start, len(quick))
        traced = runner.run(4 * _QUICK_SECONDS, quick[start : start + _TESTS_AT_ONCE], watch)
        baseline.coverage |= {t: o.lines for t, o in traced.items() if o.has_passed}
        if time.monotonic() > deadline:
            break


def trace(runner: Runner, baseline: Baseline, test: str, watch: Watch) -> Outcome:
    before = baseline.outcomes[test]
    limit = 0.1 if before.status == "timeout" else 0.3 + 10 * min(before.seconds, 0.1)
    return runner.run(limit, [test], watch)[test]


def _run_all(runner: Runner, job: Job, budget: float) -> dict[str, Outcome]:
    """One bug may hang many tests, so after each that hangs the next gets less time."""
    outcomes: dict[str, Outcome] = {}
    left, limit = list(runner.tests), budget / 30
    while left:
        job.report("Running the tests", len(outcomes), len(runner.tests))
        steps = [(test, limit) for test in left[: 4 * _TESTS_AT_ONCE]]
        (found,) = runner.attempt([Trial(steps, stops_early=False)])
        outcomes.update(zip(left, found, strict=False))
        del left[: len(found)]
        if found[-1].status == "timeout":
            limit = max(limit / 4, 0.05)
    hung = [test for test, outcome in outcomes.items() if outcome.status == "timeout"]
    # They may be merely slow, above all if nothing else is wrong. The last had the least time.
    is_all = len(hung) == sum(outcome.has_failed for outcome in outcomes.values())
    for test in reversed(hung if is_all else hung[1:]):
        outcomes |= runner.run(budget / (10 if is_all else 30), [test])
        if outcomes[test].status == "timeout":
            break
    return outcomes


def _is_flaky(
    runner: Runner, outcomes: dict[str, Outcome], test: str, alone: list[Outcome]
) -> bool:
    """One that always passes alone may yet always fail after the others."""
    passes = sum(outcome.has_passed for outcome in alone)
    if passes < len(alone):
        return passes > 0
    ending = [t for t, o in outcomes.items() if o.status in ("passed", "failed") or t == test]
    steps = [(t, 1 + 3 * outcomes[t].seconds) for t in ending[: ending.index(test) + 1]]
    repeats = runner.attempt([Trial(steps, stops_early=False)] * len(alone))
    return any(found[-1].has_passed for found in repeats)


def _run_alone(runner: Runner, test: str, outcome: Outcome, repeats: int) -> list[Outcome]:
    if outcome.status == "timeout":
        return [outcome]
    is_quick = outcome.seconds < _QUICK_SECONDS and runner.forks
    trials = [Trial([(test, 1 + 3 * outcome.seconds)])] * (repeats if is_quick else 1)
    return [found[0] for found in runner.attempt(trials)]
