"""`stemma mutants`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.running import python_option, trust_option

if TYPE_CHECKING:
    from stemma.features.mutants.totals import Totals

_SURVIVORS_SHOWN = 30


@click.command("mutants")
@click.argument("report", required=False)
@click.option("--run", metavar="TOOL", help="Run it on a copy. REPORT is then the code to mutate.")
@trust_option
@python_option
@json_option
def command(
    report: str | None,
    run: str | None,
    trust: bool,
    python: str | None,
    as_json: bool,
) -> None:
    """Read a report of mutmut, cosmic-ray, poodle, universalmutator or Stryker.

    Without REPORT, the newest one in the project. The editor then shows the survivors.
    """
    from stemma.cli.session import open_session
    from stemma.features.mutants.report import totals_json
    from stemma.features.mutants.totals import read_mutants, run_mutants
    from stemma.features.targets import workspace_path
    from stemma.verify.trust import require_trust

    with open_session() as (snapshot, job):
        if run:
            within = workspace_path(snapshot.files, report, Path.cwd()) if report else ""
            leave = require_trust(snapshot.root, for_this_run=trust)
            totals = run_mutants(snapshot, run, within, leave, python, job)
        else:
            totals = read_mutants(snapshot, Path(report).absolute() if report else None)
    if as_json:
        say_json(totals_json(totals))
    else:
        _print(totals)


def _print(totals: "Totals") -> None:
    from stemma.features.mutants.report import summary, survivor_line

    for mutant in totals.survivors[:_SURVIVORS_SHOWN]:
        say(survivor_line(mutant))
    if (more := len(totals.survivors) - _SURVIVORS_SHOWN) > 0:
        say(f"and {more} more, which --json lists")
    say(summary(totals))
    for notice in totals.notices:
        say(notice, err=True)
