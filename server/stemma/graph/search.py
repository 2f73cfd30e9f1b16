"""Following calls outward from some symbols, along the shortest and surest chains first."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from stemma.core.job import Job
from stemma.syntax.outline import Symbol

_DOUBT = 3  # A call that is right half the time costs as much as three sure ones.

Step = tuple[Symbol, float]
"""A neighbour, and the confidence of the call that joins it."""


class Reach(NamedTuple):
    """The best chain to a symbol. The better of two sorts first."""

    cost: float
    symbol: Symbol
    distance: int
    confidence: float
    """The product over the chain's calls."""
    via: Symbol | None
    """The symbol before it on the chain. None where the chain starts."""

    def then(self, symbol: Symbol, confidence: float) -> "Reach":
        cost = self.cost + 1 - _DOUBT * math.log(max(confidence, 1e-3))
        return Reach(cost, symbol, self.distance + 1, self.confidence * confidence, self.symbol)


def search(
    starts: Iterable[Symbol], steps: Callable[[Symbol], Iterable[Step]], job: Job
) -> Iterator[Reach]:
    """Each symbol that can be reached, once, the best first. That begins with the starts."""
    queue = [Reach(0, symbol, 0, 1, None) for symbol in sorted(set(starts))]
    costs = {reach.symbol: reach.cost for reach in queue}
    while queue:
        job.checkpoint()
        reach = heapq.heappop(queue)
        if reach.cost > costs[reach.symbol]:
            continue
        yield reach
        for symbol, confidence in steps(reach.symbol):
            known = costs.get(symbol, math.inf)
            if known > reach.cost + 1 and (onward := reach.then(symbol, confidence)).cost < known:
                costs[symbol] = onward.cost
                heapq.heappush(queue, onward)
