"""Not spending a search on inputs that only time out."""

import math
import re

from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Row

_NUMBER = re.compile(r"(?<![\w.])-?\d+")
_SURELY_CHEAP = 12


class Costs:
    """Learns that numbers beyond some size, or below zero, are too much for the function."""

    def __init__(self) -> None:
        self._lowest_finished = self._highest_finished = 0
        self._too_low, self._too_high = -math.inf, math.inf

    def allow(self, given: Input) -> bool:
        low, high = _extremes(given)
        return self._too_low < low and high < self._too_high

    def note(self, row: Row) -> None:
        low, high = _extremes(row.input)
        if all(outcome.kind != "timeout" for outcome in row.outcomes.values()):
            self._lowest_finished = min(self._lowest_finished, low)
            self._highest_finished = max(self._highest_finished, high)
        elif high > max(self._highest_finished, -low, _SURELY_CHEAP):
            self._too_high = min(self._too_high, high)
        elif low < self._lowest_finished:
            self._too_low = max(self._too_low, low)


def _extremes(given: Input) -> tuple[int, int]:
    numbers = [0, *map(int, _NUMBER.findall(str(given)))]
    return min(numbers), max(numbers)
