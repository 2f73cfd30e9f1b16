"""The tests that can run some code."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.impact.affinity import affinities
from stemma.features.impact.reach import Reaching, reaching
from stemma.features.snapshot import Snapshot
from stemma.features.suite.collect import Case, collect
from stemma.graph.search import Reach
from stemma.syntax.outline import Symbol

_THROUGH_A_FIXTURE = 0.9
_THROUGH_A_SCOPE = 0.5  # The body of a module runs for all its tests, but matters to few.
_WORTH_OF_WORDS = 0.2
_SPEAKS_OF_IT = math.log(4)  # The affinity from a word that a quarter of the tests have.
_SHARE_OF_THE_BEST = 0.25


class Selected(NamedTuple):
    case: Case
    distance: int | None
    """In calls. 0 if the test itself is among the symbols, and None if only its words fit."""
    confidence: float

    @property
    def id(self) -> str:
        return self.case.id


def tests_reaching(snapshot: Snapshot, symbols: Iterable[Symbol], job: Job) -> list[Selected]:
    """The tests that can run any of the symbols, the likeliest first."""
    starts = list(symbols)
    return tests_among(snapshot, reaching(snapshot.graph(job), starts, job), starts, job)


def tests_among(
    snapshot: Snapshot, reached: Reaching, about: Collection[Symbol], job: Job
) -> list[Selected]:
    """Ranked by their chains of calls, and by how much they speak of the symbols."""
    ranked = []
    cases = snapshot.derived(collect, job)
    for case, affinity in zip(cases, affinities(snapshot, about, job), strict=True):
        job.checkpoint()
        if best := min(_ways_in(case, reached), default=None):
            # The symbols themselves come first, whatever they say.
            rank = best.distance > 0, math.log1p(best.cost) - _WORTH_OF_WORDS * affinity
            ranked.append((rank, Selected(case, best.distance, best.confidence)))
    return [selected for _, selected in sorted(ranked, key=lambda pair: pair[0])]


def tests_speaking_of(snapshot: Snapshot, symbols: Collection[Symbol], job: Job) -> list[Selected]:
    """The best guess for code to which no known call leads from a test."""
    scored = zip(snapshot.derived(collect, job), affinities(snapshot, symbols, job), strict=True)
    ranked = sorted(scored, key=lambda pair: -pair[1])
    least = max(_SPEAKS_OF_IT, _SHARE_OF_THE_BEST * ranked[0][1]) if ranked else 0
    return [Selected(case, None, 0) for case, affinity in ranked if affinity >= least]


def run_by_tests(snapshot: Snapshot, reached: Reaching, job: Job) -> set[Symbol]:
    """Those of the reached symbols to which a chain leads from any test."""
    cases = snapshot.derived(collect, job)
    return reached.from_any(s for c in cases for s in (c.function, *c.fixtures, *c.scopes))


def _ways_in(case: Case, reached: Reaching) -> Iterator[Reach]:
    best = reached.best
    if case.function in best:
        yield best[case.function]
    for symbols, sure in (case.fixtures, _THROUGH_A_FIXTURE), (case.scopes, _THROUGH_A_SCOPE):
        if nearest := min(filter(None, map(best.get, symbols)), default=None):
            yield nearest.then(case.function, sure)
