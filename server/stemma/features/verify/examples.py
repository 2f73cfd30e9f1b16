"""The arguments that the nearest tests pass to some functions."""

from collections.abc import Sequence

from stemma.core.job import Job
from stemma.features.impact.selection import tests_reaching
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Seen, calls_in_tests
from stemma.verify.sandbox import Sandbox

_MOST_TESTS = 40


def seen_in_tests(
    snapshot: Snapshot, sandbox: Sandbox, symbols: Sequence[Symbol], seconds: float, job: Job
) -> Seen:
    nearest = [test.id for test in tests_reaching(snapshot, symbols, job)[:_MOST_TESTS]]
    job.report("Watching what the tests pass in")
    return (
        calls_in_tests(sandbox, symbols, nearest, job, seconds) if nearest and seconds > 0 else {}
    )
