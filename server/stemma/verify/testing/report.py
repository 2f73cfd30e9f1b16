"""One plain run of the tests on one version of the project."""

import time
from typing import NamedTuple

from stemma.core.job import Job
from stemma.verify.sandbox import ChildDied, Overlay, Sandbox
from stemma.verify.testing.outcomes import Outcome
from stemma.verify.testing.runner import CannotCollect, OutOfTime, Runner, Selection

_TESTS_AT_ONCE = 200


class Report(NamedTuple):
    outcomes: dict[str, Outcome]
    collection_errors: dict[str, str]
    """By file. The key is empty if pytest did not start at all."""
    is_complete: bool
    """False if the time ran out first."""


def run_tests(
    sandbox: Sandbox, selection: Selection, job: Job, seconds: float, overlay: Overlay | None = None
) -> Report:
    """One test may take a quarter of the seconds. Raises NoPytest."""
    outcomes: dict[str, Outcome] = {}
    errors: dict[str, str] = {}
    try:
        with Runner(sandbox, selection, job, time.monotonic() + seconds, overlay) as runner:
            errors = runner.collection_errors
            tests = list(runner.tests)
            for start in range(0, len(tests), _TESTS_AT_ONCE):
                job.report("Running tests", start, len(tests))
                outcomes |= runner.run(seconds / 4, tests[start : start + _TESTS_AT_ONCE])
    except (CannotCollect, ChildDied) as error:
        return Report(outcomes, {"": error.message}, True)
    except OutOfTime:
        return Report(outcomes, errors, False)
    return Report(outcomes, errors, True)
