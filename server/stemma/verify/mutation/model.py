"""What all mutation tools have to say, in one form."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, NamedTuple

from stemma.core.errors import StemmaError
from stemma.syntax.source import Source

Status = Literal["killed", "survived", "no_coverage", "other"]
"""A time-out is a kill. `other` was skipped, not run or not valid."""

TOOLS = ("mutmut", "cosmic-ray", "poodle", "universalmutator", "stryker")

SourceFinder = Callable[[str], Source | None]
"""The present text of a file, by the path that a report gives."""


class Change(NamedTuple):
    """Whole lines without their ends, before and after."""

    line: int
    """From 0."""
    before: tuple[str, ...]
    after: tuple[str, ...]

    def fits(self, source: Source) -> bool:
        return all(source.line(self.line + n) == text for n, text in enumerate(self.before))


class Mutant(NamedTuple):
    path: str
    """As the report gives it."""
    line: int | None
    """From 0."""
    status: Status
    change: Change | None = None


@dataclass(frozen=True)
class Report:
    tool: str
    mutants: Sequence[Mutant]
    unlisted: Counter[Status] = field(default_factory=Counter)
    """Those that the report counts but does not list."""


def tool_named(spelling: str) -> str:
    """As in `Cosmic_Ray`, `universal-mutator` or `StrykerJS`."""
    letters = re.sub(r"[^a-z]", "", spelling.lower())
    for tool in TOOLS:
        if letters.startswith(tool.replace("-", "")):
            return tool
    raise StemmaError(f"`{spelling}` is no mutation tool.", fix=f"Give one of {', '.join(TOOLS)}.")


def change_between(before: Sequence[str], after: Sequence[str], first: int = 0) -> Change:
    """Of two texts that begin at the line `first`. An insertion takes in the line above it."""
    start = _lines_alike(before, after)
    end = _lines_alike(before[start:][::-1], after[start:][::-1])
    if start and start + end == len(before):
        start -= 1
    old, new = before[start : len(before) - end], after[start : len(after) - end]
    return Change(first + start, tuple(old), tuple(new))


def _lines_alike(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def change_in_diff(diff: str) -> Change | None:
    """None unless the unified diff has exactly one hunk."""
    match re.split(r"^@@ -(\d+).*\n", diff.replace("\r\n", "\n"), flags=re.MULTILINE):
        case [_, first, hunk]:
            lines = hunk.split("\n")
            before = [line[1:] for line in lines if line[:1] in (" ", "-")]
            after = [line[1:] for line in lines if line[:1] in (" ", "+")]
            return change_between(before, after, int(first) - 1)
    return None


def lines_of(source: Source) -> list[str]:
    return [line.decode(errors="replace") for line in source.data.splitlines()]
