"""The map as JSON, which is also what the page draws."""

from collections.abc import Mapping
from typing import Any

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.map.model import Map
from stemma.features.snapshot import Snapshot
from stemma.features.staleness import staleness_by_symbol
from stemma.graph.partitions.parts import Part
from stemma.syntax.outline import Symbol


def map_json(code: Map, top: Part, staleness: Mapping[Symbol, float] | None) -> dict[str, Any]:
    """Symbols are referred to by their index. Without history, each one's staleness is null."""
    return {
        "tree": _part(top),
        "symbols": [
            {
                "target": str(symbol),
                "path": symbol.path,
                "line": line,
                "kind": kind,
                "staleness": None if staleness is None else round(staleness.get(symbol, 0), 2),
            }
            for symbol, kind, line in code.places
        ],
        "calls": [[caller, callee, round(sure, 2)] for caller, callee, sure in code.calls],
    }


def staleness_of(snapshot: Snapshot, code: Map, job: Job) -> Mapping[Symbol, float] | None:
    if isinstance(snapshot.history, StemmaError):
        return None
    return staleness_by_symbol(snapshot, job, sorted({p.symbol.path for p in code.places}))


def _part(part: Part) -> dict[str, Any]:
    tangle, labels = part.tangle, part.labels
    return {
        "id": part.id,
        "name": part.name,
        "size": len(part.members),
        "parts": [_part(inner) for inner in part.parts],
        "symbols": [] if part.parts else list(part.members),
        "calls": dict(part.calls),
        "reaches": list(part.reaches),
        "cycles": [list(cycle) for cycle in part.cycles],
        "planar": part.is_planar,
        "tangle": tangle and {"kind": tangle.kind, "corners": tangle.corners, "calls": tangle.arcs},
        "labels": labels and [labels[member] for member in part.members],
    }
