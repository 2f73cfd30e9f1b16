"""Why a function, class or module is as it is."""

from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.records.model import Link
from stemma.decisions.versions import Lineage
from stemma.features.confirmations import confidence
from stemma.features.decisions.past import name_then, snapshot_at
from stemma.features.lineage import lineage_of
from stemma.features.records import linked_records
from stemma.features.related import Related, related
from stemma.features.snapshot import Snapshot
from stemma.git.commit import Commit
from stemma.syntax.outline import Symbol
from stemma.syntax.pieces import Pieces
from stemma.syntax.shapes import shape_in


class Why(NamedTuple):
    snapshot: Snapshot
    """That it speaks of: an earlier one if it was asked for."""
    symbol: Symbol
    lineage: Lineage
    links: list[Link]
    confidence: float | None
    notices: tuple[str, ...]
    """What is missing from the answer, and why."""
    related: Related | None = None
    at: Commit | None = None


def why(snapshot: Snapshot, symbol: Symbol, job: Job, hops: int = 0, at: str | None = None) -> Why:
    if at is not None:
        earlier = snapshot_at(snapshot, at, job)
        return why_then(earlier, name_then(snapshot, earlier, symbol, job), job, hops)
    found = lineage_of(snapshot, symbol, job)
    lineage = found or Lineage(symbol, ())
    links = linked_records(snapshot, symbol, job, found)
    return Why(
        snapshot=snapshot,
        symbol=symbol,
        lineage=lineage,
        links=links,
        confidence=confidence(snapshot, lineage, job) if lineage.decisions else None,
        notices=tuple(filter(None, [lineage.cut, _uncommitted(snapshot, symbol, found)])),
        related=related(snapshot, symbol, job, hops) if hops else None,
    )


def why_without_history(snapshot: Snapshot, symbol: Symbol, job: Job, notice: str) -> Why:
    """What can be said at once: the records."""
    links = linked_records(snapshot, symbol, job)
    return Why(snapshot, symbol, Lineage(symbol, ()), links, None, (notice,))


def why_then(earlier: Snapshot, symbol: Symbol, job: Job, hops: int = 0) -> Why:
    """Of a symbol as it is named in a snapshot from `snapshot_at`."""
    history = earlier.require_history()
    return why(earlier, symbol, job, hops)._replace(at=history.log(job).commit(history.head))


def _uncommitted(snapshot: Snapshot, symbol: Symbol, lineage: Lineage | None) -> str | None:
    if not isinstance(snapshot.history, History):
        return str(snapshot.history)
    if lineage is None:
        return "It is not committed yet."
    if lineage.symbol != symbol:
        return f"It is committed as {lineage.symbol}."
    pieces, name = Pieces(snapshot.files.read(symbol.path)), symbol.qualname
    is_edited = name in pieces.texts and lineage.digest not in ("", pieces.digest(name))
    if is_edited and shape_in(pieces, name).behaviour != lineage.behaviour:
        return "Its behaviour has changed since the last commit."
    return None
