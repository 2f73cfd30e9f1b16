"""`stemma merge`."""

from collections.abc import Sequence
from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.features.merge import conflict_json
from stemma.features.merge_driver import DEFAULT_MARKER_SIZE, MARKER_SIZES, Outcome, run_driver

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SIZE = click.IntRange(MARKER_SIZES[0], MARKER_SIZES[-1])


@click.command()
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.option("--path", metavar="P", help="The file's name in the repository.")
@click.option("--guess", is_flag=True, help="Take the first candidate for every conflict.")
@click.option("--marker-size", type=_SIZE, default=DEFAULT_MARKER_SIZE, help="As in git.")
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
    outcome = run_driver(
        (base, ours, theirs), path, marker_size, labels, guesses=guess, reports=as_json
    )
    name = path or str(ours)
    for line in outcome.warnings(name) if as_json else outcome.told(name):
        say(line, err=True)
    if as_json:
        say_json({"path": name, **_report(outcome)})
    if not outcome.is_clean:
        raise SystemExit(1)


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
