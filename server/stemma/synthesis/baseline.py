"""The tests on the code as it is: which fail, whether they always do, and what they run."""

import time
from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from stemma.core.job import Job
from stemma.synthesis.first_run import first_run
from stemma.verify.testing import Outcome, Runner, Trial, Watch

_FAILURES_TRACED = 20
_REPEATS = 5
_TESTS_AT_ONCE, _TESTS_BEFORE = 50, 3
_QUICK_SECONDS = 0.25


@dataclass
class Baseline:
    outcomes: dict[str, Outcome]
    seconds: float
    """How long they took by the clock, without those that hang."""
    unrun: list[str] = field(default_factory=list)
    """They were too slow, or there was no time for them. Only finalists are run against them."""
    failing: list[str] = field(default_factory=list)
    """The quickest first, and those that hang last."""
    flaky: list[str] = field(default_factory=list)
    """They failed, and then passed when they were run again."""
    coverage: dict[str, dict[str, frozenset[int]]] = field(default_factory=dict)
    """The lines that each test runs, by path. A test that is absent may run any."""
    set_up: dict[str, frozenset[int]] = field(default_factory=dict)
    """The lines that run in whichever test comes first, such as those that fill a cache."""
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


def run_baseline(runner: Runner, job: Job, budget: float, seconds: float) -> Baseline:
    """Once a test has failed, the first run ends after `seconds`."""
    began = time.monotonic()
    outcomes = first_run(runner, job, budget, seconds)
    hung = sum(outcome.seconds for outcome in outcomes.values() if outcome.status == "timeout")
    ended = sum(outcome.seconds for outcome in outcomes.values()) - hung
    baseline = Baseline(outcomes, (time.monotonic() - began) * ended / max(ended + hung, 1e-9))
    baseline.unrun = [test for test in runner.tests if test not in outcomes]
    job.report("Running the failing tests again")
    until = time.monotonic() + budget / 6
    for test in _failed(outcomes):
        is_late = baseline.coverage and time.monotonic() > until
        if not is_late and not _fails_again(runner, baseline, test):
            baseline.flaky.append(test)
            continue
        baseline.failing.append(test)
        if not is_late and _is_worth_tracing(baseline, test, until - time.monotonic()):
            baseline.coverage[test] = trace(runner, baseline, test, Watch()).lines
            if not baseline.coverage[test]:  # It crashed, so it may run any.
                del baseline.coverage[test]
    return baseline


def trace_passing(runner: Runner, baseline: Baseline, job: Job, seconds: float) -> None:
    """Add the coverage of as many passing tests as there is time for."""
    watch = Watch(tuple({path for lines in baseline.coverage.values() for path in lines}))
    quick = [t for t in baseline.passing if baseline.outcomes[t].seconds < _QUICK_SECONDS]
    # If there is no time for all, those beside a failing test are the likeliest to run its code.
    files = {runner.tests[test].path for test in baseline.failing}
    quick.sort(key=lambda test: runner.tests[test].path not in files)
    deadline = time.monotonic() + seconds
    if quick and baseline.telling:
        baseline.set_up = _set_up(runner, baseline, quick[:_TESTS_BEFORE], watch)
    for start in range(0, len(quick), _TESTS_AT_ONCE):
        job.report("Tracing the passing tests", start, len(quick))
        traced = runner.run(4 * _QUICK_SECONDS, quick[start : start + _TESTS_AT_ONCE], watch)
        baseline.coverage |= {t: o.lines for t, o in traced.items() if o.has_passed}
        if time.monotonic() > deadline:
            break


def trace(runner: Runner, baseline: Baseline, test: str, watch: Watch) -> Outcome:
    return runner.run(_tracing_limit(baseline.outcomes[test]), [test], watch)[test]


def _tracing_limit(before: Outcome) -> float:
    return 0.1 if before.status == "timeout" else 0.5 + 8 * before.seconds


def _is_worth_tracing(baseline: Baseline, test: str, seconds_left: float) -> bool:
    """Tracing makes a test several times slower. A slow one must have something new to tell."""
    before = baseline.outcomes[test]
    if not baseline.coverage or before.status == "timeout" or before.seconds < _QUICK_SECONDS:
        return len(baseline.coverage) < _FAILURES_TRACED
    is_new = all(t.partition("[")[0] != test.partition("[")[0] for t in baseline.coverage)
    return is_new and _tracing_limit(before) < seconds_left


def _set_up(
    runner: Runner, baseline: Baseline, passing: list[str], watch: Watch
) -> dict[str, frozenset[int]]:
    """A failing test is traced alone, so it seems to run more than those traced in a row."""
    test = baseline.telling[0]
    if baseline.outcomes[test].status != "failed" or test not in baseline.fails_alone:
        return {}
    steps = [(t, _tracing_limit(baseline.outcomes[t])) for t in (*passing, test)]
    *earlier, again = next(runner.attempt([Trial(steps, watch=watch, stops_early=False)]))
    if len(earlier) < len(passing) or again.status != "failed":
        return {}
    return {
        path: lines.difference(again.lines.get(path, ())).intersection(
            line for outcome in earlier for line in outcome.lines.get(path, ())
        )
        for path, lines in baseline.coverage[test].items()
    }


def _failed(outcomes: dict[str, Outcome]) -> list[str]:
    """The quick first, and of those a case of each function: together they tell the most."""
    cases: Counter[str] = Counter()

    def order(test: str) -> tuple[bool, bool, int]:
        cases[function := test.partition("[")[0]] += 1
        return outcomes[test].status == "timeout", outcomes[test].seconds > 0.02, cases[function]

    return sorted((test for test, outcome in outcomes.items() if outcome.has_failed), key=order)


def _fails_again(runner: Runner, baseline: Baseline, test: str) -> bool:
    """Also notes how it fares alone."""
    outcomes, before = baseline.outcomes, baseline.outcomes[test]
    alone = _run_alone(runner, outcomes, test, _REPEATS if len(baseline.failing) < 3 else 1)
    if _is_flaky(runner, outcomes, test, alone):
        return False
    if (alone[0].error, alone[0].frames[:1]) == (before.error, before.frames[:1]):
        baseline.fails_alone.add(test)
        outcomes[test] = replace(before, seconds=max(before.seconds, alone[0].seconds))
    else:
        baseline.depends_on_order = True
    return True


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


def _run_alone(
    runner: Runner, outcomes: dict[str, Outcome], test: str, repeats: int
) -> list[Outcome]:
    if outcomes[test].status == "timeout":
        return [outcomes[test]]
    # Alone, it also pays for the imports and the fixtures that an earlier test paid for.
    longest = max(outcome.seconds for outcome in outcomes.values() if outcome.status != "timeout")
    trial = Trial([(test, 1 + 3 * longest)])
    ((first,),) = runner.attempt([trial])
    repeats = repeats if first.seconds < _QUICK_SECONDS and runner.forks else 1
    return [first, *(found[0] for found in runner.attempt([trial] * (repeats - 1)))]
