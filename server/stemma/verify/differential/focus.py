"""The statements that a claim is about. Inputs that run none of them show nothing."""

from collections.abc import Iterable, Sequence, Set
from itertools import groupby
from typing import NamedTuple

Line = tuple[str, str, int]
"""A version, a path and a line in it, counted from 1."""

_MOST_PLACES = 6


class Statement(NamedTuple):
    version: str
    path: str
    lines: range
    """Of a compound statement, those of its header."""
    function: range
    """The lines of the function that holds it."""
    is_central: bool = True
    """Otherwise it lies in a callee, which the function may never really get to."""

    def is_among(self, lines: Set[Line]) -> bool:
        return any((self.version, self.path, line) in lines for line in self.lines)


def gaps(focus: Sequence[Statement], lines: Set[Line], judged: str) -> tuple[str, bool]:
    """The places that did not run, and whether all that matter are among them."""
    missed = [statement for statement in focus if not statement.is_among(lines)]
    central = [statement for statement in focus if statement.is_central]
    is_blind = bool(central) and all(statement in missed for statement in central)
    missed = central if is_blind else missed
    own = [statement for statement in missed if statement.version == judged]
    places = list(dict.fromkeys((s.path, s.lines[0]) for s in own or missed))
    by_file = groupby(places[:_MOST_PLACES], key=lambda place: place[0].rpartition("/")[2])
    text = ", ".join(f"{n}:{', '.join(str(line) for _, line in some)}" for n, some in by_file)
    more = f" and {len(places) - _MOST_PLACES} more" * (len(places) > _MOST_PLACES)
    return "the former " * bool(missed and not own) + text + more, is_blind


def traced_spans(statements: Iterable[Statement], version: str) -> list[tuple[str, int, int]]:
    own = (s for s in statements if s.version == version)
    return sorted({(s.path, s.function[0], s.function[-1]) for s in own})
