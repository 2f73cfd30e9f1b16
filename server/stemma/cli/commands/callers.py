"""`stemma callers`."""

import click

from stemma.cli.output import json_option


@click.command("callers")
@click.argument("target")
@json_option
def command(target: str, as_json: bool) -> None:
    """List what calls TARGET, surest first."""
    from stemma.cli.neighbours import report
    from stemma.features.calls import callers

    report("callers", callers, target, as_json)
