"""Printing the callers or the callees of a target."""

from collections.abc import Callable

from stemma.cli.output import place_text, say, say_json
from stemma.cli.session import open_session
from stemma.core.job import Job
from stemma.features.calls import Neighbour
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol

Finder = Callable[[Snapshot, Symbol, Job], list[Neighbour]]


def report(what: str, find: Finder, target: str, as_json: bool) -> None:
    with open_session() as session:
        symbol = session.target(target)
        neighbours = find(session.snapshot, symbol, session.job)
    if as_json:
        say_json({"target": str(symbol), what: [_as_json(found) for found in neighbours]})
        return
    if not neighbours:
        say(f"{symbol} has no {what} in this workspace.")
        if what == "callers" and not symbol.qualname:
            say(f"For what reaches the code in it, run `stemma impact {target}`.")
    for neighbour in neighbours:
        edge = neighbour.edge
        # A caller is shown where it calls, and a callee where it is defined.
        span = edge.sites[0] if what == "callers" else neighbour.definition.name_span
        name = neighbour.symbol.qualname or "(module)"
        times = f", {len(edge.sites)} sites" if len(edge.sites) > 1 else ""
        place = place_text(session.snapshot.root / neighbour.symbol.path, span.line)
        say(f"{place}  {name}  ({edge.label}{times})")


def _as_json(neighbour: Neighbour) -> dict[str, object]:
    edge = neighbour.edge
    lines = sorted({site.line + 1 for site in edge.sites})
    return {
        "target": str(neighbour.symbol),
        "path": neighbour.symbol.path,
        "line": neighbour.definition.name_span.line + 1,
        "kind": edge.kind,
        "confidence": edge.confidence,
        "sites": [{"path": edge.caller.path, "line": line} for line in lines],
    }
