"""`stemma why`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import Session, open_session
from stemma.core.errors import StemmaError
from stemma.features.decisions.data import why_json
from stemma.features.decisions.pages import Pages
from stemma.features.decisions.past import explain_absence, snapshot_at
from stemma.features.decisions.style import Plain
from stemma.features.targets import find_target
from stemma.features.why import Why, why, why_then


@click.command()
@click.argument("target")
@click.option("--at", metavar="REV|DATE", help="Answer as of a revision, or a day, month or year.")
@click.option(
    "--hops", type=click.IntRange(0), default=0, help="Add the decisions this many hops away."
)
@json_option
def command(target: str, at: str | None, hops: int, as_json: bool) -> None:
    """Show the decisions behind a function, class or module."""
    with open_session() as session:
        answer = _answer(session, target, at, hops)
    if not answer.links:
        answer.snapshot.require_history()
    if as_json:
        say_json(why_json(answer))
    else:
        say(Pages(Plain(), answer.snapshot.files).why(answer))


def _answer(session: Session, target: str, at: str | None, hops: int) -> Why:
    snapshot, job = session
    try:
        symbol = session.target(target)
    except StemmaError as error:
        if at is None:
            raise explain_absence(snapshot, target, job) or error from None
        earlier = snapshot_at(snapshot, at, job)
        return why_then(earlier, find_target(earlier, target, job, Path.cwd()), job, hops)
    return why(snapshot, symbol, job, hops, at)
