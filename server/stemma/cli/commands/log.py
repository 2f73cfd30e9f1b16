"""`stemma log`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.session import open_session
from stemma.core.errors import StemmaError
from stemma.core.text import counted, one_line
from stemma.features.provenance import BeliefHistory, belief_histories
from stemma.features.undo import logged_edits, open_log
from stemma.store.log import Entry, Log


@click.command()
@click.argument("id", required=False)
@click.option(
    "--belief",
    metavar="WORDS",
    help="Tell why the beliefs with these words are held, when they came and went, and how "
    "stable they are.",
)
@json_option
def command(id: str | None, belief: str | None, as_json: bool) -> None:
    """List Stemma's searches, edits and failed merges, or show the one with this ID."""
    with open_session() as session:
        log = open_log(session.snapshot)
    entries = [entry for entry in log.entries() if entry.id.startswith(id or "")]
    if id and len(entries) != 1:
        raise StemmaError(
            f"The log has {counted(len(entries), 'entry', 'entries')} whose id starts with `{id}`.",
            fix="`stemma log` lists the ids.",
        )
    if belief is not None:
        histories = belief_histories(entries, belief)
        if as_json:
            say_json({"beliefs": [_belief_json(history) for history in histories]})
        else:
            lines = [line for history in histories for line in _belief_lines(history)]
            say("\n".join(lines) or f"No search held a belief about `{belief}`.")
        sys.exit(0 if histories else 1)
    if as_json:
        say_json({"entries": [_entry_json(log, entry, bool(id)) for entry in reversed(entries)]})
    elif id:
        say("\n".join(_in_full(log, entries[0])))
    else:
        say("\n".join(map(_headline, reversed(entries))) or "The log is empty.")


def _headline(entry: Entry) -> str:
    return (
        f"{entry.id}  {entry.time[:16].replace('T', ' ')}  {entry.kind:8} {one_line(entry.summary)}"
    )


def _sections(log: Log, entry: Entry) -> list[tuple[str, str]]:
    diffs = [(edit.path, edit.diff()) for edit in logged_edits(log, entry)]
    return [(title, text) for title, text in (*entry.data.get("sections", ()), *diffs) if text]


def _in_full(log: Log, entry: Entry) -> Iterator[str]:
    yield _headline(entry)
    for title, text in _sections(log, entry):
        yield from ("", f"{title}:", *(f"  {line}" for line in text.splitlines()))
    if histories := belief_histories([entry]):
        yield from ("", "Beliefs:")
        for history in histories:
            last = history.turns[-1]
            fate = (
                "held" if history.is_held else f"retracted in round {last.round} ({last.failure})"
            )
            yield f"  {history.claim}: {fate}. {one_line(last.evidence)}"


def _belief_lines(history: BeliefHistory) -> Iterator[str]:
    yield (
        f"{history.claim}: {'held' if history.is_held else 'given up'}, stability "
        f"{history.stability:.2f} over {counted(history.searches, 'search', 'searches')}"
    )
    for turn in history.turns:
        why = f"for {turn.failure}" if turn.failure else f"at strength {turn.strength}"
        when = f"{turn.search} {turn.time[:16].replace('T', ' ')}, round {turn.round}"
        yield f"  {when}: {turn.change} {why}. {one_line(turn.evidence)}"


def _entry_json(log: Log, entry: Entry, in_full: bool) -> dict[str, Any]:
    found = {"id": entry.id, "time": entry.time, "kind": entry.kind, "summary": entry.summary}
    if not in_full:
        return found
    return found | {
        "sections": [{"title": title, "text": text} for title, text in _sections(log, entry)],
        "beliefs": [_belief_json(history) for history in belief_histories([entry])],
    }


def _belief_json(history: BeliefHistory) -> dict[str, Any]:
    return {
        "claim": history.claim,
        "held": history.is_held,
        "stability": round(history.stability, 2),
        "turns": [turn._asdict() for turn in history.turns],
    }
