"""`stemma query`."""

import json
import math
from typing import Any

import click

from stemma.cli.output import json_option, say, say_json
from stemma.core.text import one_line

_WIDEST_PADDING = 70


@click.command("query")
@click.argument("cypher")
@json_option
def command(cypher: str, as_json: bool) -> None:
    """Ask about functions, calls, parts and decisions in Cypher, read-only.

    \b
    (:Function {target, path, name, kind, line, is_test})
    (:Part {id, name, size, depth})
    (:Decision {key, kind, id, title, status, date, maker, reason, rationale})
    (:Function)-[:CALLS {kind, confidence, line}]->(:Function)
    (:Function)-[:IN_PART]->(:Part)-[:PART_OF]->(:Part)
    (:Decision)-[:SUPERSEDES]->(:Decision)-[:SHAPES {how}]->(:Function)
    """
    from stemma.cli.session import open_session
    from stemma.features.query import query

    with open_session() as session:
        columns, rows = query(session.snapshot, cypher, session.job)
    rows = [[_plain(value) for value in row] for row in rows]
    if as_json:
        say_json({"columns": columns, "rows": rows})
        return
    table = [columns, *([_cell(value) for value in row] for row in rows)]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*table, strict=True)]
    for line in table:
        say("  ".join(map(str.ljust, line, widths)).rstrip())


def _plain(value: Any) -> Any:
    """As JSON can hold it, without Ladybug's internal ids."""
    if isinstance(value, dict):
        internal = "_ID", "_SRC", "_DST"
        return {str(k): _plain(v) for k, v in value.items() if str(k).upper() not in internal}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)


def _cell(value: Any) -> str:
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
