"""`stemma resolve`."""

import sys
import time
from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.running import python_option, trust_option


@click.command()
@trust_option
@click.option("--apply", is_flag=True, help="Write the result. `stemma undo` takes it back.")
@click.option(
    "--budget",
    type=click.FloatRange(0, 86400, min_open=True),
    default=60,
    show_default=True,
    metavar="S",
    help="The seconds for the whole merge.",
)
@click.option(
    "--invariants",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Keep what was observed as a new file of tests.",
)
@python_option
@json_option
def command(
    trust: bool,
    apply: bool,
    budget: float,
    invariants: Path | None,
    python: str | None,
    as_json: bool,
) -> None:
    """Resolve and verify the merge, rebase or cherry-pick that is in progress or just ended.

    Exit status 1 means that a conflict or interference is still in the work tree.
    """
    began = time.monotonic()
    from stemma.cli.session import open_session
    from stemma.features.resolve import keeping, wording
    from stemma.features.resolve.run import Request, resolve_merge
    from stemma.verify.trust import is_trusted, require_trust

    if invariants and invariants.exists():
        raise click.BadParameter(
            f"{invariants} exists. Name a new file.", param_hint="--invariants"
        )
    with open_session() as (snapshot, job):
        may_run = trust or invariants or is_trusted(snapshot.root)
        leave = require_trust(snapshot.root, for_this_run=trust) if may_run else None
        request = Request(leave, began, lambda text: say(text, err=True), budget, python)
        report = resolve_merge(snapshot, request, job)
        nodes = keeping.keep_conflict_nodes(snapshot, report)
        kept = keeping.write_invariants(report, invariants, job) if invariants else False
    is_applied = apply and bool(report.edits)
    if is_applied:
        keeping.apply_on_disk(snapshot, report)
    if as_json:
        say_json(wording.as_json(report) | {"applied": is_applied, "log": nodes})
    else:
        if report.edits:
            say(wording.diff_of(report))
        say("\n".join([*wording.describe(report), "", wording.conclusion(report)]))
        if nodes:
            say(f"The versions and the input are kept: `stemma log {nodes[0]}`.")
        if invariants:
            say(f"Wrote {invariants}." if kept else "Nothing was observed that makes a test.")
        if is_applied:
            say("Applied. Review it and `git add` it; `stemma undo` takes it back.")
        elif report.edits:
            say("Nothing was written. Pass --apply for that.")
    sys.exit(0 if report.result.is_sound and (is_applied or not report.edits) else 1)
