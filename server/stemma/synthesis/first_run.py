"""The first run of the tests, in which a slow one must not be taken for one that hangs."""

import time

from stemma.core.job import Job
from stemma.verify.testing import Outcome, Runner, Trial

# Shares of the budget. A test that outlasts the first is set aside for the vetting. A call of the
# product that uses the second in processor time hangs, or the third if nothing else fails.
_ONE_TEST, _ONE_CALL, _ONE_CALL_AGAIN = 1 / 3, 1 / 15, 1 / 8
_LEAST_SECONDS = 0.05
_TESTS_AT_ONCE, _SECONDS_AT_ONCE = 1000, 3


def first_run(runner: Runner, job: Job, budget: float, seconds: float) -> dict[str, Outcome]:
    """Without the tests that were too slow, or that had to make way for the search."""
    outcomes = _run_in_order(runner, job, budget, time.monotonic() + seconds)
    if not _has_a_failure(outcomes):
        # Nothing else is wrong, so a long call may be no hang either.
        for test in [test for test, outcome in outcomes.items() if outcome.hangs_in]:
            (outcomes[test],) = _run(runner, [test], budget * _ONE_TEST, budget * _ONE_CALL_AGAIN)
            if outcomes[test].has_failed:
                break
    # A test that loops by itself may do so for a bug. One that waits tells nothing.
    is_all = not _has_a_failure(outcomes) and not any(o.hangs_in for o in outcomes.values())
    return {
        test: outcome
        for test, outcome in outcomes.items()
        if outcome.status != "timeout" or outcome.hangs_in or (is_all and not outcome.message)
    }


def _run_in_order(runner: Runner, job: Job, budget: float, until: float) -> dict[str, Outcome]:
    """One bug may hang many tests, so in a function that hung before they get less time."""
    outcomes: dict[str, Outcome] = {}
    left = list(runner.tests)
    limit, one_call = budget * _ONE_TEST, budget * _ONE_CALL
    hanging: set[str] = set()
    while left and not (_has_a_failure(outcomes) and time.monotonic() > until):
        job.report("Running the tests", len(outcomes), len(runner.tests))
        short = max(one_call / 4 ** _hangs_in(outcomes), _LEAST_SECONDS)
        found = _run(runner, left[:_TESTS_AT_ONCE], limit, short)
        if hanging and found[-1].hangs_in and found[-1].hangs_in not in hanging:
            found[-1:] = _run(runner, [left[len(found) - 1]], limit, one_call)
        if found[-1].hangs_in:
            hanging.add(found[-1].hangs_in)
        elif found[-1].status == "timeout":
            limit = max(limit / 2, 2 * one_call)
        outcomes.update(zip(left, found, strict=False))
        del left[: len(found)]
    return outcomes


def _run(runner: Runner, tests: list[str], limit: float, one_call: float) -> list[Outcome]:
    # Without a fork there is no watch for hangs, and each further run costs a process.
    steps = [(test, limit if runner.forks else one_call) for test in tests]
    seconds = _SECONDS_AT_ONCE if runner.forks else None
    trial = Trial(steps, stops_early=False, seconds=seconds, hang_seconds=one_call)
    return next(runner.attempt([trial]))


def _hangs_in(outcomes: dict[str, Outcome]) -> int:
    return min(5, sum(bool(outcome.hangs_in) for outcome in outcomes.values()))


def _has_a_failure(outcomes: dict[str, Outcome]) -> bool:
    return any(outcome.status in ("failed", "crashed") for outcome in outcomes.values())
