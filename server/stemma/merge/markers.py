"""Reading and writing conflict markers, in git's merge, diff3 and zdiff3 styles."""

import re
from typing import NamedTuple

from stemma.merge.lines import split_lines
from stemma.merge.result import Conflict, Merge
from stemma.syntax.source import Source

_MARKER = re.compile(r"(<+|\|+|=+|>+)(?: (.*?))?\r?\n?")


class Markers(NamedTuple):
    size: int = 7
    ours: str = "ours"
    base: str = "base"
    theirs: str = "theirs"
    shows_base: bool = False


class Marked(NamedTuple):
    """A conflict as it stands in a text."""

    line: int
    """Of the opening marker, from 0."""
    end_line: int
    """Of the closing marker."""
    base: str | None
    """None in the merge style, which leaves it out."""
    ours: str
    theirs: str
    markers: Markers
    text: str
    """All of it, markers included."""


def render(conflict: Conflict, markers: Markers, newline: str = "\n") -> str:
    def section(sign: str, label: str, text: str) -> str:
        ending = newline if text and not text.endswith("\n") else ""
        return f"{sign * markers.size} {label}".rstrip() + newline + text + ending

    return (
        section("<", markers.ours, conflict.ours)
        + (section("|", markers.base, conflict.base) if markers.shows_base else "")
        + section("=", "", conflict.theirs)
        + section(">", markers.theirs, "")
    )


def write(merge: Merge, markers: Markers) -> tuple[Source, list[int]]:
    """The file with its conflicts marked, and the line of each from 1."""
    newline = merge.source(lambda conflict: conflict.ours + conflict.theirs).newline
    # A label may hold what the file's encoding cannot.
    encoding = merge.like.encoding
    ours, base, theirs = (
        label.encode(encoding, "replace").decode(encoding) for label in markers[1:4]
    )
    markers = markers._replace(ours=ours, base=base, theirs=theirs)
    texts, lines, line = [], [], 1
    for piece in merge.pieces:
        if isinstance(piece, Conflict):
            lines.append(line)
        texts.append(piece if isinstance(piece, str) else render(piece, markers, newline))
        line += texts[-1].count("\n")
    return merge.like.with_text("".join(texts)), lines


def parse(text: str, sizes: range = range(7, 1000)) -> list[str | Marked]:
    """The text cut at its conflicts. Markers that are incomplete stay text."""
    lines = split_lines(text)
    pieces: list[str | Marked] = []
    done, size = 0, 0
    seen: dict[str, tuple[int, str]] = {}
    for number, line in enumerate(lines):
        if line[0] not in "<|=>" or not (marker := _MARKER.fullmatch(line)):
            continue
        sign, place = line[0], (number, marker[2] or "")
        # Markers of another size belong to the text, or to a conflict in a merged base.
        if sign == "<" and len(marker[1]) in sizes and (not seen or len(marker[1]) == size):
            seen, size = {sign: place}, len(marker[1])
        elif not seen or len(marker[1]) != size:
            continue
        elif "=" not in seen and (sign == "|" or (sign == "=" and not marker[2])):
            seen.setdefault(sign, place)
        elif sign == ">" and "=" in seen:
            pieces += ["".join(lines[done : seen["<"][0]]), _marked(lines, seen, place, size)]
            done, seen = number + 1, {}
    return [piece for piece in [*pieces, "".join(lines[done:])] if piece]


def _marked(
    lines: list[str], seen: dict[str, tuple[int, str]], closing: tuple[int, str], size: int
) -> Marked:
    (start, our_label), (middle, _), (end, their_label) = seen["<"], seen["="], closing
    bar, base_label = seen.get("|", (middle, "base"))
    return Marked(
        start,
        end,
        base="".join(lines[bar + 1 : middle]) if "|" in seen else None,
        ours="".join(lines[start + 1 : bar]),
        theirs="".join(lines[middle + 1 : end]),
        markers=Markers(size, our_label, base_label, their_label, "|" in seen),
        text="".join(lines[start : end + 1]),
    )
