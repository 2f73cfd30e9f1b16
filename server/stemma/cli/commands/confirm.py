"""`stemma confirm`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.features.confirm import claim_of, confirm


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--note", default="", help="Why it is still true.")
@json_option
def command(targets: tuple[str, ...], note: str, as_json: bool) -> None:
    """Say that what is written about some code is still true.

    A TARGET may also be a record, or the PATH:LINE of a finding. Commit the file that this adds.
    """
    with open_session() as (snapshot, job):
        claims = [claim_of(snapshot, target, job, Path.cwd()) for target in targets]
        events = [(claim, confirm(snapshot, claim, note)) for claim in claims]
    if as_json:
        say_json({"confirmed": [{"target": c.name, "path": event.path} for c, event in events]})
    else:
        say("\n".join(f"Confirmed {claim.name}. Commit {event.path}" for claim, event in events))
