"""`stemma impact`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.features.impact.model import impact_of, impact_of_diff
from stemma.features.impact.report import impact_json, impact_text
from stemma.features.targets import find_targets


@click.command()
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option("--since", metavar="REV", help="All changes since HEAD left REV; or those of A..B.")
@click.option("--tests", "only_tests", is_flag=True, help="Print only pytest ids, likeliest first.")
@json_option
def command(targets: tuple[str, ...], since: str | None, only_tests: bool, as_json: bool) -> None:
    """Show what can reach the targets, the tests to run and the decisions at stake.

    Without a target, it looks at the changes that are not committed.
    """
    if targets and since is not None:
        raise click.UsageError("Give targets or --since, not both.")
    if only_tests and as_json:
        raise click.UsageError("Give --tests or --json, not both. The JSON holds the tests.")
    with open_session() as (snapshot, job):
        if targets:
            symbols = (s for text in targets for s in find_targets(snapshot, text, job, Path.cwd()))
            impact = impact_of(snapshot, list(dict.fromkeys(symbols)), job)
        else:
            impact = impact_of_diff(snapshot, since or "HEAD", job)
    if as_json:
        say_json(impact_json(impact))
    elif only_tests:
        for test in impact.tests:
            say(test.id)
        for notice in impact.notices:
            say(notice, err=True)
    elif impact.targets:
        say(impact_text(impact))
    else:
        hint = "" if since else " Give a target, or --since and a branch."
        say("\n".join([f"No Python code has changed its meaning.{hint}", *impact.notices]))
