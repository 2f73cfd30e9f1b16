"""`stemma fix`."""

import shlex
import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.running import python_option, trust_option
from stemma.core.errors import StemmaError

if TYPE_CHECKING:
    from stemma.features.fix import FixReport
    from stemma.synthesis.choice import Patch


@click.command()
@click.argument("pytest_args", nargs=-1)
@trust_option
@click.option("--apply", is_flag=True, help="Write the patch. `stemma undo` takes it back.")
@click.option(
    "--pick", type=click.IntRange(1), default=1, metavar="N", help="Which of the best patches."
)
@click.option(
    "--budget",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="S",
    help="The most seconds for the whole command. 30 unless set.",
)
@python_option
@json_option
def command(
    pytest_args: tuple[str, ...],
    trust: bool,
    apply: bool,
    pick: int,
    budget: float | None,
    python: str | None,
    as_json: bool,
) -> None:
    """Search for a patch that makes failing tests pass, and print it as a diff.

    Give pytest's arguments after `--`. The diff goes to stdout, and its evidence to stderr.
    """
    began = time.monotonic()  # Before the imports, which the budget covers too.
    from stemma.cli.session import open_session
    from stemma.features.fix import Request, synthesize
    from stemma.features.undo import apply_edits
    from stemma.synthesis.repair import Listener
    from stemma.verify.testing import Selection
    from stemma.verify.trust import require_trust

    with open_session() as (snapshot, job):
        leave = require_trust(snapshot.root, for_this_run=trust)
        selection = Selection(pytest_args, Path.cwd().resolve().relative_to(leave.root).as_posix())
        request = Request(selection, began + (budget or snapshot.settings.fix.budget), python)
        report = synthesize(
            snapshot, leave, request, job, Listener(on_notice=partial(say, err=True))
        )
    chosen = report.patches[pick - 1] if pick <= len(report.patches) else None
    if not as_json:
        _print(report, pick)
    if report.patches and not chosen:
        raise StemmaError(
            f"There is no patch {pick}, so nothing was applied.",
            fix=f"Pick one from 1 to {len(report.patches)}.",
        )
    is_whole = bool(chosen and not chosen.still_failing)
    if chosen and not is_whole and not as_json:
        say(_how_to_take(report, chosen), err=True)
    if apply and chosen and is_whole:
        apply_edits(snapshot, f"Fix with {chosen.title}", chosen.edits)
        if not as_json:
            warning = ", which is doubtful" * chosen.is_doubtful
            say(f"Applied patch {pick}{warning}. `stemma undo` takes it back.", err=True)
    if as_json:
        say_json(_as_json(report) | {"applied": pick if apply and is_whole else None})
    sys.exit(0 if is_whole else 1)


def _how_to_take(report: "FixReport", patch: "Patch") -> str:
    from stemma.features.fix_text import tests_mended

    return (
        "\nSome tests still fail, so nothing was applied. To take this patch, pipe it to "
        "`git apply`, or name only the tests that it mends, from the project's root:\n"
        f"  stemma fix --apply -- {shlex.join(tests_mended(report, patch))}"
    )


def _print(report: "FixReport", pick: int) -> None:
    from stemma.features.fix_text import diff_for_git, diff_of, heading, opening

    say("\n".join(opening(report)), err=True)
    for number, patch in enumerate(report.patches, 1):
        say("\n".join(["", *heading(number, patch)]), err=True)
        if number == pick and sys.stdout.isatty():
            say(diff_of(patch).rstrip("\n"))
        elif number == pick:  # Line ends and all, or it would not apply.
            click.echo(diff_for_git(patch), nl=False)


def _as_json(report: "FixReport") -> dict[str, Any]:
    from stemma.features.fix_text import diff_of

    return {
        "summary": report.summary,
        "failures": [
            {"test": test.id, "path": test.path, "line": test.line, "message": str(outcome)}
            for test, outcome in report.failures
        ],
        "flaky": report.flaky,
        "patches": [
            {
                "title": patch.title,
                "families": patch.families,
                "diff": diff_of(patch),
                "evidence": patch.evidence,
                "doubtful": patch.is_doubtful,
                "still_failing": patch.still_failing,
            }
            for patch in report.patches
        ],
        "suspects": [suspect._asdict() for suspect in report.suspects],
        "tried": report.tried,
        "notes": report.notes,
        "sandbox": report.sandbox,
        "log": report.log_id,
    }
