"""`stemma check`."""

from collections import Counter, defaultdict
from pathlib import Path

import click

from stemma.cli.output import json_option, place_text, say, say_json
from stemma.cli.session import open_session
from stemma.core.text import counted, one_line
from stemma.features.check import Report, accept, check
from stemma.features.checks import baseline
from stemma.features.checks.data import column_of, report_json
from stemma.features.checks.rewording import sure_fixes
from stemma.features.checks.sarif import sarif
from stemma.features.findings import Finding
from stemma.features.targets import workspace_path
from stemma.features.undo import apply_edits
from stemma.syntax.files import FileSet

_NOUNS = {"error": "error", "warning": "warning", "information": "note", "hint": "hint"}


@click.command()
@click.argument("places", metavar="[PATH]...", nargs=-1)
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text")
@click.option(
    "--since", metavar="REV", help="Only what changed since a revision, or follows from that."
)
@click.option("--accept", "accepts", is_flag=True, help="Make today's findings the baseline.")
@click.option("--fix", "fixes", is_flag=True, help="Update the names and paths that moved.")
@json_option
def command(
    places: tuple[str, ...], form: str, since: str | None, accepts: bool, fixes: bool, as_json: bool
) -> None:
    """Find records, docstrings and comments that no longer fit the code.

    The exit status is 1 if there is a warning or an error.
    """
    if accepts and (since or fixes):
        raise click.UsageError("--accept goes with neither --since nor --fix.")
    with open_session() as (snapshot, job):
        files = snapshot.files
        paths = [workspace_path(files, place, Path.cwd()) for place in places] or None
        report = accept(snapshot, job, paths) if accepts else check(snapshot, job, paths, since)
    if accepts:
        say(
            f"Accepted {counted(len(report.findings), 'finding')}. Commit {baseline.FILE}", err=True
        )
        report = report._replace(findings=[])
    if fixes:
        edits, fixed = sure_fixes(files, report.findings)
        if edits:
            apply_edits(snapshot, f"Update {counted(len(fixed), 'reference')}", edits)
        for finding in fixed:
            place = place_text(files.root / finding.path, finding.span.line)
            say(f"{place}: `{finding.subject}`: {finding.rewordings[0].title}", err=True)
        say(
            f"Updated {counted(len(fixed), 'reference')} in {counted(len(edits), 'file')}.",
            err=True,
        )
        report = report._replace(findings=[f for f in report.findings if f not in fixed])
    for notice in report.notices:
        say(notice, err=True)
    if as_json or form == "json":
        say_json(report_json(files, report))
    elif form == "sarif":
        say_json(sarif(snapshot, report.findings))
    elif not accepts:
        _print(files, report, explains_hints=bool(paths))
    if report.has_warnings:
        raise click.exceptions.Exit(1)


def _print(files: FileSet, report: Report, explains_hints: bool) -> None:
    alike = defaultdict(list)
    for finding in report.findings:
        alike[finding.path, finding.message].append(finding)
    for finding, *repeats in alike.values():
        place = place_text(files.root / finding.path, finding.span.line)
        column = column_of(files, finding.path, finding.span)
        say(f"{place}:{column}: {finding.severity}[{finding.rule}] {one_line(finding.message)}")
        if finding.severity == "hint" and not explains_hints:
            continue
        if repeats:
            say(f"    The same on line {', '.join(str(r.span.line + 1) for r in repeats)}")
        for note in finding.notes:
            where = place_text(files.root / note.path, note.span.line)
            say(f"    {where}: {one_line(note.message)}")
        say(f"    fix: {_remedy(finding, place)}")
    counts = Counter[str](finding.severity for finding in report.findings)
    if counts["hint"] and not explains_hints:
        say("\nFor more about a hint, run `stemma check` with its file.")
    found = [counted(counts[level], noun) for level, noun in _NOUNS.items() if counts[level]]
    say(f"\n{', '.join(found)}." if found else "No findings.")


def _remedy(finding: Finding, place: str) -> str:
    if any(rewording.is_sure for rewording in finding.rewordings):
        return f"{finding.rewordings[0].title} with `stemma check --fix`"
    own = "Record a decision" if finding.rule == "low-confidence" else "Edit the text"
    first = ", or ".join(rewording.title for rewording in finding.rewordings) or own
    return f"{first}, or if it is still true, `stemma confirm {place}`"
