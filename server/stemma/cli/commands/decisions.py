"""`stemma decisions` and its queries."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import Session, open_session
from stemma.features import related as ways
from stemma.features.decisions import data, survey
from stemma.features.decisions.model import Node
from stemma.features.decisions.pages import Pages
from stemma.features.decisions.review import Change, change_since, review
from stemma.features.decisions.similar import similar
from stemma.features.decisions.style import Plain, paragraphs
from stemma.features.lineage import history_notices

_LISTED = 50


def hops_option(default: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--hops", type=click.IntRange(0), default=default, show_default=True, help="How far to go."
    )


@click.group()
def command() -> None:
    """Query the decisions behind the code. For those within some hops, see `why --hops`."""


@command.command("list")
@click.argument("target", default="")
@click.option("--maker", help="Only those of one person, by a part of their name or address.")
@json_option
def list_decisions(target: str, maker: str | None, as_json: bool) -> None:
    """The timeline of decisions, newest first.

    Of all code, or of TARGET, which may also be a folder or a record.
    """
    with open_session() as session:
        found = survey.decisions_in(session.snapshot, _area(session, target), session.job)
    found = found if maker is None else survey.made_by(found, maker)
    if as_json:
        _print(
            session, {"decisions": [data.decision_json(session.snapshot.files, d) for d in found]}
        )
    else:
        title = f"Decisions by {maker}" if maker else "Decisions"
        _print(session, _pages(session).listing(title, found, _LISTED))


@command.command()
@click.argument("target")
@hops_option(ways.WALKS["ancestry"].hops)
@json_option
def ancestry(target: str, hops: int, as_json: bool) -> None:
    """What led to a definition or a record, oldest first."""
    _show(ways.WALKS["ancestry"], target, hops, as_json)


@command.command()
@click.argument("target")
@hops_option(ways.WALKS["influence"].hops)
@json_option
def influence(target: str, hops: int, as_json: bool) -> None:
    """What a change of a definition or a record would bear on."""
    _show(ways.WALKS["influence"], target, hops, as_json)


@command.command()
@click.argument("start")
@click.argument("end")
@hops_option(6)
@json_option
def path(start: str, end: str, hops: int, as_json: bool) -> None:
    """A shortest way from one target or record to another. Exit status 1 if there is none."""
    with open_session() as session:
        first, last = _node(session, start), _node(session, end)
        found = ways.decision_path(session.snapshot, first, last, session.job, hops)
    if as_json:
        _print(session, data.path_json(session.snapshot.files, found))
    else:
        _print(session, _pages(session).path(found, last))
    click.get_current_context().exit(0 if found.ways else 1)


@command.command("similar")
@click.argument("target")
@json_option
def similar_code(target: str, as_json: bool) -> None:
    """Code that evolved like TARGET."""
    with open_session() as session:
        found = similar(session.snapshot, symbol := session.target(target), session.job)
    if as_json:
        _print(session, data.similar_json(session.snapshot.files, found))
    else:
        _print(session, _pages(session).similar(symbol, found))


@command.command()
@click.argument("target", default="")
@json_option
def patterns(target: str, as_json: bool) -> None:
    """Counts by maker, reason, scope and month. TARGET is as for `list`."""
    with open_session() as session:
        decisions = survey.decisions_in(session.snapshot, _area(session, target), session.job)
    if as_json:
        _print(session, data.patterns_json(survey.patterns(decisions)))
    else:
        _print(session, _pages(session).patterns(survey.patterns(decisions)))


@command.command()
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option("--since", metavar="REV", help="The change is all since REV, not just since HEAD.")
@json_option
def reviewers(targets: tuple[str, ...], since: str | None, as_json: bool) -> None:
    """Who should review a change, and what usually changes with it.

    Without a target, the change is what is not committed yet.
    """
    if targets and since:
        raise click.UsageError("Give targets or --since, not both.")
    with open_session() as session:
        snapshot, job = session
        if targets:
            change = Change(list(map(session.target, targets)))
        else:
            change = change_since(snapshot, since or "HEAD", job)
        found = review(snapshot, change, job)
    if as_json:
        _print(session, data.review_json(snapshot.files, found))
    elif found.symbols:
        _print(session, _pages(session).review(found))
    else:
        say(f"No behaviour has changed since {since or 'HEAD'}. Name a target, or give --since.")


def _show(walk: ways.Walk, target: str, hops: int, as_json: bool) -> None:
    with open_session() as session:
        found = walk.query(session.snapshot, _node(session, target), session.job, hops)
    if not found.decisions:
        session.snapshot.require_history()
    if as_json:
        _print(session, data.related_json(session.snapshot.files, found))
    else:
        _print(session, _pages(session).walk(walk, found))


def _node(session: Session, target: str) -> Node:
    return survey.find_node(session.snapshot, target, session.job, Path.cwd())


def _area(session: Session, target: str) -> Node | str:
    return target and survey.find_area(session.snapshot, target, session.job, Path.cwd())


def _pages(session: Session) -> Pages:
    return Pages(Plain(), session.snapshot.files)


def _print(session: Session, answer: data.Json | str) -> None:
    notices = history_notices(session.snapshot)
    if isinstance(answer, str):
        say(paragraphs(answer, *notices))
    else:
        say_json(answer | {"notices": notices})
