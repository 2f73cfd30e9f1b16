"""The tests that can run some code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.impact.reach import reaching
from stemma.features.snapshot import Snapshot
from stemma.features.suite.collect import Case, collect
from stemma.graph.search import Reach
from stemma.syntax.outline import Symbol

_THROUGH_A_FIXTURE = 0.9
_THROUGH_A_SCOPE = 0.5  # The body of a module runs for all its tests, but matters to few.


class Selected(NamedTuple):
    case: Case
    distance: int
    """In calls. 0 if the test itself is among the symbols."""
    confidence: float

    @property
    def id(self) -> str:
        return self.case.id


def tests_reaching(snapshot: Snapshot, symbols: Iterable[Symbol], job: Job) -> list[Selected]:
    """The tests that can run any of the symbols, the nearest and surest first."""
    return tests_among(snapshot, reaching(snapshot.graph(job), symbols, job), job)


def tests_among(snapshot: Snapshot, reached: Mapping[Symbol, Reach], job: Job) -> list[Selected]:
    found = []
    for case in snapshot.derived(collect, job):
        job.checkpoint()
        if best := min(_ways_in(case, reached), default=None):
            found.append((best.cost, Selected(case, best.distance, best.confidence)))
    return [selected for _, selected in sorted(found, key=lambda pair: pair[0])]


def _ways_in(case: Case, reached: Mapping[Symbol, Reach]) -> Iterator[Reach]:
    if case.function in reached:
        yield reached[case.function]
    for symbols, sure in (case.fixtures, _THROUGH_A_FIXTURE), (case.scopes, _THROUGH_A_SCOPE):
        yield from (reached[s].then(case.function, sure) for s in symbols if s in reached)
