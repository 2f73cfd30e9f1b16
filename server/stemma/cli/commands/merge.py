"""`stemma merge`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stemma.cli.output import json_option, say, say_json
from stemma.features.merge import conflict_json
from stemma.features.merge_driver import Outcome, run_driver

if TYPE_CHECKING:
    from stemma.merge.result import Merge

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DEFAULT_LABELS = ("ours", "base", "theirs")


@click.command()
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.option("--path", metavar="P", help="The file's name in the repository.")
@click.option("--guess", is_flag=True, help="Take the first candidate for every conflict.")
@click.option("--marker-size", type=click.IntRange(1, 1000), default=7, help="As in git.")
@click.option(
    "-L", "labels", metavar="LABEL", multiple=True, help="Of ours, base and theirs, as in git."
)
@json_option
def command(
    base: Path,
    ours: Path,
    theirs: Path,
    path: str | None,
    guess: bool,
    marker_size: int,
    labels: Sequence[str],
    as_json: bool,
) -> None:
    """Merge three versions of a Python file into OURS, as a git merge driver.

    Exit status 1 means that conflict markers remain.
    """
    if len(labels) > len(_DEFAULT_LABELS):
        raise click.UsageError("Give -L at most three times: for ours, base and theirs.")
    our_label, base_label, their_label = (*labels, *_DEFAULT_LABELS[len(labels) :])
    outcome = run_driver(
        (base, ours, theirs),
        path,
        marker_size,
        (base_label, our_label, their_label),
        guesses=guess,
        reports=as_json,
    )
    name = path or str(ours)
    for warning in outcome.warnings:
        say(f"stemma: {name}: {warning}", err=True)
    if as_json:
        say_json({"path": name, **_report(outcome)})
    elif outcome.merge:
        _tell(name, outcome.merge, outcome.is_clean)
    if not outcome.is_clean:
        raise SystemExit(1)


def _tell(name: str, merge: "Merge", is_clean: bool) -> None:
    from stemma.merge.rules import RULES

    def place(symbol: str) -> str:
        return f"stemma: {name}::{symbol}" if symbol else f"stemma: {name}"

    for symbol, rule in merge.resolutions:
        say(f"{place(symbol)}: {RULES[rule]} [{rule}]", err=True)
    for conflict in merge.conflicts:
        fate = f"guessed [{conflict.candidates[0].rule}]" if is_clean else "left in conflict"
        say(f"{place(conflict.symbol)}: {conflict.kind.replace('-', ' ')}, {fate}", err=True)


def _report(outcome: Outcome) -> dict[str, object]:
    merge = outcome.merge
    conflicts = merge.conflicts if merge else []
    lines = outcome.lines or [None] * len(conflicts)
    return {
        "clean": outcome.is_clean,
        "fallback": outcome.fallback or None,
        "resolutions": [
            {"symbol": symbol, "rule": rule}
            for symbol, rule in (merge.resolutions if merge else ())
        ],
        "conflicts": [conflict_json(*pair) for pair in zip(conflicts, lines, strict=True)],
    }
