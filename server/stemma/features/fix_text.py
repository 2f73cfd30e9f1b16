"""The report of a search, as plain text."""

from collections.abc import Iterator

from stemma.core.text import one_line
from stemma.features.fix import FixReport
from stemma.syntax.edits import FileEdit
from stemma.syntax.source import Source
from stemma.synthesis.choice import Patch

_LINES_SHOWN = 5


def diff_of(patch: Patch) -> str:
    return "".join(edit.diff() for edit in patch.edits)


def diff_for_git(patch: Patch) -> bytes:
    """With each file's byte order mark and in its encoding, or it would not apply."""
    pieces = []
    for path, before, after in patch.edits:
        assert before
        mark = "\ufeff" * bool(before.bom)
        edit = FileEdit(path, Source(mark + before.text), Source(mark + after.text))
        names, _, hunks = edit.diff().partition("\n@@")
        pieces += [names.encode(), f"\n@@{hunks}".encode(before.encoding, "replace")]
    return b"".join(pieces)


def page(report: FixReport) -> str:
    """Every patch under its evidence."""
    parts = ["\n".join(opening(report)) + "\n"]
    for number, patch in enumerate(report.patches, 1):
        parts.append("\n".join([*heading(number, patch), diff_of(patch)]))
    return "\n".join(parts)


def opening(report: FixReport) -> Iterator[str]:
    yield report.summary
    yield from _some([f"  failed: {f.test.id}: {f.outcome}" for f in report.failures])
    yield from _some([f"  flaky, and left out: {test}" for test in report.flaky])
    yield from (f"  {note}" for note in report.notes)
    yield f"  Ran in {report.sandbox}."
    if report.suspects and not report.patches:
        yield from ("", "The most suspect lines:")
        for suspect in report.suspects:
            yield f"  {suspect.path}:{suspect.line}: {one_line(suspect.text, 80)}"
            yield f"      {suspect.reason}"
        if report.tried:
            yield from (
                "",
                f"Tried: {', '.join(f'{n} {name}' for name, n in report.tried.items())}.",
            )


def heading(number: int, patch: Patch) -> Iterator[str]:
    yield f"Patch {number} ({', '.join(patch.families)}): {patch.title}"
    yield from (f"  {line}" for line in patch.evidence)


def tests_mended(report: FixReport, patch: Patch) -> list[str]:
    """A few ids that select none of the tests that the patch leaves failing."""
    left = {test.partition("[")[0] for test in patch.still_failing}
    mended = (test.id for test, _ in report.failures if test.id not in patch.still_failing)
    ids = (test if (whole := test.partition("[")[0]) in left else whole for test in mended)
    return list(dict.fromkeys(ids))[:_LINES_SHOWN]


def _some(lines: list[str]) -> Iterator[str]:
    yield from (f"  {one_line(line, 200)}" for line in lines[:_LINES_SHOWN])
    if len(lines) > _LINES_SHOWN:
        yield f"  and {len(lines) - _LINES_SHOWN} more"
