"""`stemma doctor`."""

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.running import python_option, trust_option
from stemma.cli.session import open_session
from stemma.features.doctor import examine


@click.command()
@trust_option
@python_option
@json_option
def command(trust: bool, python: str | None, as_json: bool) -> None:
    """Check all that Stemma leans on, from git to the project's interpreter, and give remedies."""
    with open_session() as session:
        checks = examine(session.snapshot, trust, python)
    if as_json:
        say_json({"checks": [check._asdict() for check in checks]})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            say(f"{check.status:7}  {check.name:{width}}  {check.detail}")
            if check.remedy:
                say(f"{'':7}  {'':{width}}  {check.remedy}")
    if any(check.status == "problem" for check in checks):
        raise SystemExit(1)
