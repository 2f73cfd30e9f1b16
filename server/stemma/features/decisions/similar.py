"""Code that evolved alike."""

from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.versions import Lineage
from stemma.features.decisions.neighbours import Neighbours
from stemma.features.lineage import symbols_in
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol

_MOST_FILES = 30
_MOST_SYMBOLS = 60
_CANDIDATES = 80
_SHOWN = 10
_BY_COMMITS = 0.7
"""The rest of the score is for the same reasons in the same order."""


class Alike(NamedTuple):
    symbol: Symbol
    score: float
    shared_commits: int
    decisions: int


def similar(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Alike]:
    """Among what changed together with the symbol, and the rest of its file. Likest first."""
    history, neighbours = snapshot.require_history(), Neighbours(snapshot, job)
    if (lineage := neighbours.lineage(symbol)) is None:
        return []
    together = Counter(
        other
        for version in lineage.decisions
        for other in neighbours.companions(version, _MOST_FILES, _MOST_SYMBOLS)
    )
    candidates = [other for other, _ in together.most_common(_CANDIDATES)]
    candidates += symbols_in(snapshot.files, [symbol.path])
    if not symbol.qualname:
        candidates = [Symbol(other.path) for other in candidates]
    others = history.lineages((c for c in candidates if not is_nested(c, symbol)), job)
    found = [_compared(lineage, other) for other in others.values()]
    found = [alike for alike in found if alike.shared_commits or alike.decisions >= 3]
    return sorted(found, key=lambda alike: (-alike.score, alike.symbol))[:_SHOWN]


def is_nested(one: Symbol, other: Symbol) -> bool:
    """Whether either holds the other, and so changes whenever that does."""
    outer, inner = sorted([one.qualname, other.qualname], key=len)
    return one.path == other.path and (not outer or f"{inner}.".startswith(f"{outer}."))


def _compared(lineage: Lineage, other: Lineage) -> Alike:
    ours, theirs = lineage.decisions, other.decisions
    shared = len({v.commit.id for v in ours} & {v.commit.id for v in theirs})
    reasons = SequenceMatcher(None, [v.reason for v in ours], [v.reason for v in theirs], False)
    overlap = 2 * shared / (len(ours) + len(theirs) or 1)
    score = _BY_COMMITS * overlap + (1 - _BY_COMMITS) * reasons.ratio()
    return Alike(other.symbol, round(score, 2), shared, len(theirs))
