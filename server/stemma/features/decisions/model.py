"""A decision as an answer: what was decided, about what, and how it was reached."""

from collections.abc import Iterable
from typing import NamedTuple

from stemma.decisions.records.model import Link, Record
from stemma.decisions.versions import Version
from stemma.syntax.outline import Symbol

Node = Symbol | Record

NOTABLE = 0.15
"""A lighter commit is a sweep, a tidy-up or long overwritten."""
RECORD_WEIGHT = 5
"""A record outranks any commit."""


class Hop(NamedTuple):
    relation: str
    """How the node before is related to this one, as in "calls" or "superseded-by"."""
    node: Node
    strength: float = 1


class Decision(NamedTuple):
    source: Version | Record
    subject: Symbol | None
    """What it is about, by today's name."""
    weight: float
    via: tuple[Hop, ...] = ()
    """The way from the target to the subject."""

    @classmethod
    def of_link(cls, link: Link, symbol: Symbol) -> "Decision":
        return cls(link.record, symbol, link.weight * RECORD_WEIGHT)

    @property
    def hops(self) -> int:
        return len(self.via)

    @property
    def key(self) -> str | Record:
        return self.source if isinstance(self.source, Record) else self.source.commit.id

    @property
    def date(self) -> str:
        return (
            (self.source.date or "") if isinstance(self.source, Record) else self.source.commit.date
        )

    @property
    def moment(self) -> tuple[str, int]:
        """To sort by. A record comes before the commits of its day."""
        return self.date, 0 if isinstance(self.source, Record) else self.source.commit.time


def ranked(decisions: Iterable[Decision]) -> list[Decision]:
    """Each commit and record once: the nearest first, then the weightiest."""
    first: dict[str | Record, Decision] = {}
    for decision in sorted(decisions, key=lambda decision: (decision.hops, -decision.weight)):
        first.setdefault(decision.key, decision)
    return list(first.values())
