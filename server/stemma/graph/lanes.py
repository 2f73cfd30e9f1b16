"""Sharing files out among workers, so that each gets neighbours and all end together.

Neighbours need the same inferences, which a worker keeps from one batch to the next. So each
worker has a lane of consecutive files. Only one batch of a lane is under way at a time, and its
next one goes to the only worker that is idle: the one that has just finished.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import accumulate, pairwise
from typing import TypeVar

from stemma.core.job import Job
from stemma.core.workers import Workers

T = TypeVar("T")

_SMALLEST_BATCH, _LARGEST_BATCH = 50_000, 1_000_000  # In bytes. A batch cannot be cancelled.
_SHORTEST_LANE = 200_000  # Less is not worth starting a process.
_POLL_SECONDS = 0.05


def in_lanes(
    sizes: Mapping[str, int],
    submit: Callable[[list[str]], Future[list[T]]],
    workers: Workers,
    job: Job,
) -> Iterator[tuple[str, T]]:
    """Each path with its result, in any order. `submit` starts the work on one batch."""
    count = min(workers.count, sum(sizes.values()) // _SHORTEST_LANE + 1)
    lanes = _Lanes(sizes, count)
    running: dict[Future[list[T]], tuple[int, list[str]]] = {}

    def go_on(lane: int) -> None:
        if batch := lanes.take(lane):
            running[submit(batch)] = lane, batch

    try:
        for lane in range(count):
            go_on(lane)
        while running:
            job.checkpoint()
            for future in [f for f in running if f.done()]:
                lane, batch = running.pop(future)
                results = job.wait(future)
                go_on(lane)
                yield from zip(batch, results, strict=True)
            wait(running, _POLL_SECONDS, FIRST_COMPLETED)
    finally:
        for future in running:
            future.cancel()


class _Lanes:
    """A lane is the range of the paths that it has left."""

    def __init__(self, sizes: Mapping[str, int], count: int) -> None:
        self._paths = list(sizes)
        self._before = [0, *accumulate(size + 1 for size in sizes.values())]
        starts = (bisect_left(self._before, self._before[-1] * n / count) for n in range(count))
        self._lanes = [range(*ends) for ends in pairwise([*starts, len(sizes)])]

    def take(self, lane: int) -> list[str]:
        """The next batch. A lane that has run out takes over the far half of the longest."""
        lanes = self._lanes
        if not lanes[lane]:
            longest = max(range(len(lanes)), key=lambda other: self._size(lanes[other]))
            lanes[lane], lanes[longest] = self._halves(lanes[longest])
        rest = lanes[lane]
        size = min(max(self._size(rest) // 4, _SMALLEST_BATCH), _LARGEST_BATCH)
        batch, lanes[lane] = self._cut(rest, size)
        return self._paths[batch.start : batch.stop]

    def _halves(self, lane: range) -> tuple[range, range]:
        """The far one first, which is empty only if the lane is."""
        near, far = self._cut(lane, self._size(lane) // 2)
        return (far, near) if far else (near, far)

    def _cut(self, lane: range, size: int) -> tuple[range, range]:
        at = bisect_left(self._before, self._before[lane.start] + size, lane.start, lane.stop)
        return range(lane.start, at), range(at, lane.stop)

    def _size(self, lane: range) -> int:
        return self._before[lane.stop] - self._before[lane.start]
