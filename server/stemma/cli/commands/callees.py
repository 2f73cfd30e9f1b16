"""`stemma callees`."""

import click

from stemma.cli.output import json_option


@click.command("callees")
@click.argument("target")
@json_option
def command(target: str, as_json: bool) -> None:
    """List what TARGET calls, surest first."""
    from stemma.cli.neighbours import report
    from stemma.features.calls import callees

    report("callees", callees, target, as_json)
