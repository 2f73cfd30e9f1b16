"""A new text as the few replacements that make it, so that cursors and marks stay put."""

from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from lsprotocol import types as lsp

from stemma.lsp.positions import Units
from stemma.syntax.source import Source


def text_edits(before: Source, after: Source, units: Units) -> list[lsp.TextEdit]:
    old, new = before.data.splitlines(keepends=True), after.data.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, old))]
    # Matching is quadratic at worst, so leave out what is plainly the same.
    same = sum(takewhile(bool, map(bytes.__eq__, old, new)))
    old, new, starts = old[same:], new[same:], starts[same:]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return [
        lsp.TextEdit(
            range=units.range(before, before.span(starts[first], starts[last])),
            new_text=b"".join(new[new_first:new_last]).decode("utf-8", "surrogatepass"),
        )
        for change, first, last, new_first, new_last in SequenceMatcher(
            None, old, new
        ).get_opcodes()
        if change != "equal"
    ]
