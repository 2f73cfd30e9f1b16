"""`stemma records`."""

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.core.text import one_line
from stemma.features.records import catalog, record_json

_NONE = (
    "No decision records were found. Write the first with `stemma decide`, or name their folder "
    "in `records` under [tool.stemma]."
)


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the decision records, with their status."""
    with open_session() as session:
        records = catalog(session.snapshot, session.job).records
    if as_json:
        say_json({"records": [record_json(record) for record in records]})
    elif not records:
        say(_NONE)
    else:
        width = max(len(record.id) if record.number is not None else 0 for record in records)
        for record in records:
            label = record.id if record.number is not None else ""
            place = f"{record.path}:{record.span.line + 1}" if record.is_entry else record.path
            say(
                f"{label:{width}}  {record.status:10}  {one_line(record.title)}  ({place})".lstrip()
            )
