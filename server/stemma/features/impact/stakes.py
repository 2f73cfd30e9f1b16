"""The decisions that a change to some code could undo, or repeat in vain."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Lineage, Reason, Revert, Version
from stemma.features.decisions.model import NOTABLE
from stemma.features.records import linked_records
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol

_COMMITS_PER_SYMBOL = 3
_FIXES = (Reason.BUG_DISCOVERY, Reason.SECURITY_REVIEW, Reason.PERFORMANCE_INSIGHT)


class Stakes(NamedTuple):
    """Each decision once, with the first symbol that it was found for."""

    records: dict[Record, Symbol]
    commits: list[tuple[Version, Symbol]]
    """Fixes first, and the newest first."""
    undone: list[tuple[Revert, Symbol]]


def stakes_of(
    snapshot: Snapshot, lineages: Mapping[Symbol, Lineage], near: Iterable[Symbol], job: Job
) -> Stakes:
    """The commits of the lineages, and the records that are linked to the `near` symbols."""
    records: dict[Record, Symbol] = {}
    for symbol in near:
        job.checkpoint()
        for link in linked_records(snapshot, symbol, job, lineages.get(symbol)):
            if link.record.status != "superseded":
                records.setdefault(link.record, symbol)
    commits: dict[str, tuple[Version, Symbol]] = {}
    undone: dict[str, tuple[Revert, Symbol]] = {}
    for symbol, lineage in sorted(lineages.items()):
        for revert in lineage.reverts:
            undone.setdefault(revert.tried.commit.id, (revert, symbol))
        for version in _most_at_stake(lineage.decisions):
            commits.setdefault(version.commit.id, (version, symbol))
    ranked = sorted(commits.values(), key=lambda pair: _stake(pair[0]), reverse=True)
    return Stakes(records, ranked, list(undone.values()))


def _most_at_stake(decisions: Collection[Version]) -> list[Version]:
    standing = (version for version in decisions if not (version.reverts or version.reverted_by))
    return sorted(standing, key=_stake, reverse=True)[:_COMMITS_PER_SYMBOL]


def _stake(version: Version) -> tuple[bool, bool, str]:
    """A fix is what a change must not undo. Of old commits, little is left to undo."""
    return version.weight >= NOTABLE, version.reason in _FIXES, version.commit.date
