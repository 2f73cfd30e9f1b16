"""`stemma decide`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.core.errors import StemmaError
from stemma.features.decide import decide
from stemma.features.records import record_json, require_record
from stemma.store.lock import leading
from stemma.syntax.edits import write_edits
from stemma.workspace.scan import find_root


@click.command()
@click.argument("title")
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option("--why", default="", help="What led to it.")
@click.option("--supersedes", metavar="RECORD", help="The id or path of the record it replaces.")
@json_option
def command(
    title: str, targets: tuple[str, ...], why: str, supersedes: str | None, as_json: bool
) -> None:
    """Record a decision about some code, in the project's own folder and style."""
    if "::" in title and " " not in title:
        raise StemmaError(
            f"{title} is a target, not a title.", fix=f'Run `stemma decide "TITLE" {title}`.'
        )
    # Locked before the records are read, so that two writers cannot take the same number.
    with leading(find_root(Path.cwd())), open_session() as session:
        snapshot, job = session
        symbols = [session.target(target) for target in targets]
        old = require_record(snapshot, supersedes, job, Path.cwd()) if supersedes else None
        record, edits = decide(snapshot, title, symbols, job, why, old)
        write_edits(snapshot.root, edits)
    if as_json:
        say_json(record_json(record) | {"supersedes": old and old.id})
    else:
        say(
            f"Recorded {record.id} in {record.path}" + (f"\n{old.id} is superseded." if old else "")
        )
