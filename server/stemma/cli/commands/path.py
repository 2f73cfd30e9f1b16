"""`stemma path`."""

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.features.impact.chain import call_chain
from stemma.graph.model import Edge


@click.command()
@click.argument("start")
@click.argument("end")
@json_option
def command(start: str, end: str, as_json: bool) -> None:
    """Show a chain of calls from the target START to the target END.

    A class or a file stands for all that is in it. The exit status is 1 if there is no chain.
    """
    with open_session() as session:
        one, other = session.target(start), session.target(end)
        chain = call_chain(session.snapshot, one, other, session.job)
        is_reversed = not chain and call_chain(session.snapshot, other, one, session.job)
    if as_json:
        say_json({"calls": [_as_json(edge) for edge in chain]})
    elif chain:
        say("\n".join([str(chain[0].caller), *map(_as_text, chain)]))
    else:
        say(f"No known chain of calls leads from {one} to {other}.")
        if is_reversed:
            say("There is one the other way.")
    raise SystemExit(0 if chain else 1)


def _as_json(edge: Edge) -> dict[str, object]:
    return {
        "caller": str(edge.caller),
        "callee": str(edge.callee),
        "kind": edge.kind,
        "confidence": edge.confidence,
        "path": edge.caller.path,
        "line": edge.sites[0].line + 1,
    }


def _as_text(edge: Edge) -> str:
    doubt = f", {edge.label}" if edge.confidence < 1 else ""
    return f"  → {edge.callee}  (at {edge.caller.path}:{edge.sites[0].line + 1}{doubt})"
