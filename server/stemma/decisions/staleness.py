"""How far code has moved since someone last wrote about it."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from math import inf
from typing import NamedTuple

from stemma.decisions.versions import Lineage, Reason, Scope, Version

SCOPES: dict[Scope, float] = {"local": 0.1, "module": 0.3, "project": 0.5, "system": 0.8}
REASONS = {
    Reason.ARCHITECTURE_CHANGE: 2.0,
    Reason.REQUIREMENTS_CHANGE: 1.5,
    Reason.REFACTORING: 1.2,
}
PER_HOP = 0.5
MISMATCH = 2.0
SUMMARY_CEILING = 0.4
LARGEST_LOCAL = SCOPES["local"] * max(REASONS.values())


class Staleness(NamedTuple):
    own: tuple[Version, ...] = ()
    """The changes that count, newest first."""
    neighbour: Version | None = None
    """The largest change one hop away."""
    mismatches: tuple[str, ...] = ()
    ceiling: float = inf
    """For the sum of its own changes."""

    @property
    def score(self) -> float:
        own = min(sum(map(impact_of, self.own)), self.ceiling)
        if self.mismatches:  # Then readers can see the change, however local it was.
            own = max(own, SCOPES["module"]) * MISMATCH
        return round(own + (impact_of(self.neighbour) * PER_HOP if self.neighbour else 0), 2)


def staleness_of(
    own: Sequence[Version],
    neighbours: Iterable[Sequence[Version]],
    mismatches: tuple[str, ...],
    ceiling: float,
) -> Staleness:
    """From the versions that came after the text: the symbol's own, and each neighbour's."""
    counted = {version.commit.id for version in own}
    nearby = (
        v for versions in neighbours for v in _lasting(versions) if v.commit.id not in counted
    )
    return Staleness(_lasting(own), max(nearby, key=impact_of, default=None), mismatches, ceiling)


def impact_of(version: Version) -> float:
    return SCOPES[version.scope] * REASONS.get(version.reason, 1.0)


def after_state(lineage: Lineage, prints: Collection[str]) -> list[Version] | None:
    """The versions since the symbol last had one of these behaviours or digests, if it ever did."""
    later = list(takewhile(lambda v: {v.behaviour, v.digest}.isdisjoint(prints), lineage.versions))
    return later if len(later) < len(lineage.versions) else None


def _lasting(versions: Sequence[Version]) -> tuple[Version, ...]:
    """The changes of behaviour, without those that were tried and undone."""
    ids = {version.commit.id for version in versions}
    return tuple(
        version
        for version in versions
        if version.change == "behaviour"
        and not any(other and other.id in ids for other in (version.reverts, version.reverted_by))
    )
