"""`stemma decide`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json, text_or_stdin
from stemma.cli.session import open_session
from stemma.core.errors import StemmaError
from stemma.features.decide import record_decision
from stemma.features.records import record_json
from stemma.features.sealed import seal_decision
from stemma.store.lock import leading
from stemma.workspace.scan import find_root


@click.command()
@click.argument("title")
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option(
    "--why", default="", callback=text_or_stdin, help="What led to it; - reads standard input."
)
@click.option("--supersedes", metavar="RECORD", help="The id or path of the record it replaces.")
@click.option("--seal", "roles", metavar="ROLE", multiple=True, help="Let only this role read it.")
@json_option
def command(
    title: str,
    targets: tuple[str, ...],
    why: str,
    supersedes: str | None,
    roles: tuple[str, ...],
    as_json: bool,
) -> None:
    """Record a decision about some code, in the project's own folder and style."""
    if "::" in title and " " not in title:
        raise StemmaError(
            f"{title} is a target, not a title.", fix=f'Run `stemma decide "TITLE" {title}`.'
        )
    if roles and supersedes:
        raise click.UsageError("--supersedes would tell everyone of a sealed decision.")
    if roles:
        _seal(title, targets, why, roles, as_json)
        return
    with leading(find_root(Path.cwd())), open_session() as (snapshot, job):
        record, old = done = record_decision(
            snapshot, title, targets, why, supersedes, job, Path.cwd()
        )
    if as_json:
        say_json(record_json(record) | {"supersedes": old and old.id})
    else:
        say(str(done))


def _seal(
    title: str, targets: tuple[str, ...], why: str, roles: tuple[str, ...], as_json: bool
) -> None:
    with open_session() as session:
        affects = "\n".join(sorted({str(session.target(target)) for target in targets}))
        fields = {"title": title, "why": why, "affects": affects}
        decision, event = seal_decision(session.snapshot, roles, fields, session.job)
    if as_json:
        say_json({"id": decision.id, "path": event.path, "roles": list(decision.roles)})
    else:
        say(f"Sealed {decision.id} for {', '.join(decision.roles)}. Commit {event.path}")
