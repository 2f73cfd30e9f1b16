"""The statements that a claim is about. Inputs that run none of them show nothing."""

from collections.abc import Iterable, Set
from typing import NamedTuple

Line = tuple[str, str, int]
"""A version, a path and a line in it, counted from 1."""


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


def traced_spans(statements: Iterable[Statement], version: str) -> list[tuple[str, int, int]]:
    own = (s for s in statements if s.version == version)
    return sorted({(s.path, s.function[0], s.function[-1]) for s in own})
