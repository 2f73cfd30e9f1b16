"""Carrying an edit to code that the other side moved into another block."""

from collections.abc import Sequence

from stemma.merge.indentation import reindented
from stemma.merge.lines import indent_of, split_lines
from stemma.merge.result import Conflict, Piece, Resolution, Texts
from stemma.merge.statements import stripped_lines

_FEWEST_LINES = 2
"""A single line recurs by chance."""


def follow_moves(pieces: list[Piece], texts: Texts) -> list[Piece]:
    """Settle each conflict whose base stands, whole and once, elsewhere in one side."""
    if not any(isinstance(piece, Conflict) for piece in pieces):
        return pieces
    rows = [row for p in pieces for row in (split_lines(p) if isinstance(p, str) else [p])]
    for conflict in [row for row in rows if isinstance(row, Conflict)]:
        old = stripped_lines(conflict.base.strip("\n"))
        if len(list(filter(None, old))) < _FEWEST_LINES:
            continue
        counts = [len(_places(old, stripped_lines(text))) for text in texts]
        found = _places(old, [row.strip() if isinstance(row, str) else None for row in rows])
        if len(found) != 1 or counts not in ([1, 1, 0], [1, 0, 1]):
            continue
        mover, editor = conflict.texts[1:] if counts[1] else conflict.texts[:0:-1]
        place = slice(found[0], found[0] + len(old))
        if moved := _carried(conflict.base, editor, [str(row) for row in rows[place]]):
            rows[place] = moved
            where = rows.index(conflict)
            rows[where : where + 1] = [Resolution(conflict.symbol, "moved"), mover]
    return rows


def _places(wanted: list[str], lines: Sequence[str | None]) -> list[int]:
    starts = (start for start, line in enumerate(lines) if line == wanted[0])
    return [start for start in starts if lines[start : start + len(wanted)] == wanted]


def _carried(base: str, edited: str, moved: list[str]) -> list[str] | None:
    old, new = (split_lines(text.strip("\n") + "\n") for text in (base, edited))
    outer = indent_of(old[0])
    is_definition = old[0].lstrip().startswith(("def ", "async def ", "class ", "@"))
    # What was added above or below the code may not belong with it.
    has_same_ends = len(old) == len(new) or (old[0], old[-1]) == (new[0], new[-1])
    is_one_definition = is_definition and _heads(old, outer) == _heads(new, outer)
    if not edited.strip() or not (has_same_ends or is_one_definition):
        return None
    pairs = zip(old, moved, strict=True)
    return reindented(new, {(indent_of(a), indent_of(b)) for a, b in pairs if a.strip()})


def _heads(lines: list[str], indent: str) -> int:
    return sum(indent_of(line) == indent and line.strip()[:1].isalpha() for line in lines)
