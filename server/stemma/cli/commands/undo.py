"""`stemma undo`."""

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.features.undo import plan_undo, undo_on_disk


@click.command()
@click.argument("id", required=False)
@json_option
def command(id: str | None, as_json: bool) -> None:
    """Take back the last edit that Stemma applied, or the one with this ID in `stemma log`.

    Refuses if one of its files has changed since. Undoing an undo applies the edit again.
    """
    with open_session() as session:
        undo = plan_undo(session.snapshot, id)
        entry = undo_on_disk(session.snapshot, undo)
    paths = [*(edit.path for edit in undo.edits), *undo.created]
    if as_json:
        say_json({"id": entry.id, "undone": undo.entry.id, "paths": paths})
    else:
        say(f"Took back: {undo.entry.summary}")
