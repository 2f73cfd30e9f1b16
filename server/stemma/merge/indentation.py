"""Carrying one side's edits into lines that the other side wrapped, unwrapped or indented anew."""

from collections import Counter

from stemma.merge.diff import Edit, changes, common
from stemma.merge.lines import indent_of, split_lines
from stemma.merge.result import Texts


def merge_reindented(texts: Texts) -> str | None:
    base, ours, theirs = map(split_lines, texts)
    return _carry(base, ours, theirs) or _carry(base, theirs, ours)


def _carry(base: list[str], shifted: list[str], edited: list[str]) -> str | None:
    places = dict(common([line.strip() for line in base], [line.strip() for line in shifted]))
    if all(base[old] == shifted[new] or not base[old].strip() for old, new in places.items()):
        return None
    if _new_headers(base, shifted) & _new_headers(base, edited):
        return None  # Both sides made the same wrap, which must not be made twice.
    merged = list(shifted)
    for edit in reversed(changes(base, edited)):
        lines, anchors = edited[edit.new_start : edit.new_end], _anchors(edit, base)
        if _rewraps(base[edit.start : edit.end], lines):
            return None
        if not anchors or any(anchor not in places for anchor in anchors):
            return None
        if places[anchors[-1]] - places[anchors[0]] != len(anchors) - 1:
            return None
        indents = {
            (indent_of(base[anchor]), indent_of(shifted[places[anchor]]))
            for anchor in anchors
            if base[anchor].strip()
        }
        if (moved := reindented(lines, indents)) is None:
            return None
        start = places[anchors[0]] + edit.start - anchors[0]
        merged[start : start + edit.end - edit.start] = moved
    return "".join(merged)


def _new_headers(base: list[str], side: list[str]) -> set[str]:
    added = Counter(map(str.strip, side)) - Counter(map(str.strip, base))
    return {line for line in added if line.endswith(":")}


def _rewraps(old: list[str], new: list[str]) -> bool:
    """If both sides wrapped a line, nothing says which wrapper goes outside."""
    return not {line.strip() for line in old if line.strip()}.isdisjoint(map(str.strip, new))


def _anchors(edit: Edit, base: list[str]) -> range:
    """The lines that must have moved together. New lines need code on both sides of them."""
    start, end = edit.start, edit.end
    if any(line.strip() for line in base[start:end]):
        return range(start, end)
    above = next((i for i in reversed(range(start)) if base[i].strip()), None)
    below = next((i for i in range(end, len(base)) if base[i].strip()), None)
    return range(0) if above is None or below is None else range(above, below + 1)


def reindented(lines: list[str], indents: set[tuple[str, str]]) -> list[str] | None:
    """The lines moved as others were, from an old indentation to a new one."""
    if all(old == new for old, new in indents):
        return lines
    known = dict(indents)
    # Indenting the inside of a string would change its value.
    if len(known) < len(indents) or any(line.count(q * 3) % 2 for line in lines for q in "'\""):
        return None
    shifts = {len(new) - len(old) for old, new in indents}
    moved = []
    for line in lines:
        indent = indent_of(line)
        old = max((old for old in known if indent.startswith(old)), key=len, default=None)
        if not line.strip():
            moved.append(line)
        elif old is None or (old != indent and len(shifts) > 1):
            return None
        else:
            moved.append(known[old] + line[len(old) :])
    return moved
