"""What `resolve` makes of a merge."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stemma.merge.result import Conflict
from stemma.resolve.checks.evidence import Evidence, Objection
from stemma.resolve.static import Interference
from stemma.syntax.source import Source
from stemma.verify.differential import Row


class Settled(NamedTuple):
    path: str
    how: Literal["merged", "partly merged", "synthesized", "repaired"]
    source: Source | None
    """None deletes the file."""
    deeds: tuple[str, ...]


class Unsettled(NamedTuple):
    """A file that stays in conflict."""

    path: str
    reason: str
    disputes: tuple[Conflict, ...] = ()
    row: Row | None = None
    """An input on which the sides disagree, or on which the attempt failed."""
    is_refuted: bool = False
    """Whether the fault may lie outside the disputes, so that no part of the answer holds."""


@dataclass(frozen=True)
class Result:
    settled: list[Settled]
    unsettled: list[Unsettled]
    interference: list[Interference]
    """What remains once the settled files are written."""
    objections: list[Objection]
    """Those that are not already the reason for a conflict."""
    evidence: Evidence

    @property
    def has_observations(self) -> bool:
        rows = [one.row for one in self.unsettled] + [one.row for one in self.objections]
        return any(rows) or any(check.examples for check in self.evidence.checks)

    @property
    def is_sound(self) -> bool:
        return not (self.unsettled or self.interference or self.objections)
