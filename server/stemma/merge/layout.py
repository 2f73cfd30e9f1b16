"""Reading a list with commas, and writing other entries in the same layout."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stemma.merge.lines import indent_of
from stemma.merge.phrases import Phrase
from stemma.merge.result import Texts

_USUAL_WIDTH, _WIDEST_USUAL = 79, 88
_LINE_COMMENT = re.compile(r"[ \t]*#.*")


class Clash(Exception):
    """The sides changed one part of a statement in ways that no rule combines."""


class Entry(NamedTuple):
    lead: str
    """The space and the comment lines before it."""
    text: str
    remark: str
    """The comment after it on its line."""


class Style(NamedTuple):
    is_bracketed: bool
    starts_below: bool
    is_wrapped: bool
    is_upright: bool
    """Whether each entry has a line of its own."""


class Listing(NamedTuple):
    opening: str
    remark: str
    """The comment after the opening bracket."""
    phrases: list[Phrase]
    entries: list[Entry]
    last_comma: bool
    closing: str
    """With the space and comment lines before the bracket."""
    line: str
    """What stands before the list on its first line."""
    style: Style
    separator: str
    """The space before an entry that is not the first."""


def read_listing(phrase: Phrase) -> Listing:
    parts = phrase.parts
    is_bracketed = parts[0].kind in ("(", "[", "{")
    inner = parts[1:-1] if is_bracketed else parts
    phrases = [part for part in inner if part.kind != ","]
    start, end = (parts[0].end, parts[-1].start) if is_bracketed else (phrase.start, phrase.end)
    edges = [start, *(edge for part in phrases for edge in (part.start, part.end)), end]
    remarks, leads = [], []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        space = re.sub(r"(#.*)|[ \t]*,", r"\1", phrase.between(left, right))
        remarks.append(remark[0] if (remark := _LINE_COMMENT.match(space)) else "")
        leads.append(space[len(remarks[-1]) :])
    breaks = ["\n" in lead for lead in leads[:-1]] or [False]
    return Listing(
        parts[0].text if is_bracketed else "",
        remarks[0],
        phrases,
        [Entry(leads[i], part.text, remarks[i + 1]) for i, part in enumerate(phrases)],
        bool(inner) and inner[-1].kind == ",",
        leads[-1] + (parts[-1].text if is_bracketed else ""),
        phrase.between(phrase.data.rfind(b"\n", 0, phrase.start) + 1, phrase.start),
        Style(is_bracketed, breaks[0], any(breaks), all(breaks)),
        _line_break(leads[-2]) if all(breaks[1:] or breaks) else " ",
    )


def leading_side(base: Listing, ours: Listing, theirs: Listing) -> int:
    """1 or 2: the side whose layout the merge takes, which is the one that changed it."""
    if not ours.entries or not theirs.entries:
        return 1 if ours.entries else 2
    for side, (flat, other) in enumerate(((theirs, ours), (ours, theirs)), 1):
        has_grown = len(other.entries) > len(base.entries) and other.style.is_wrapped
        added = sum(len(e.text) + 2 for e in other.entries) - sum(
            len(e.text) + 2 for e in base.entries
        )
        if (
            has_grown
            and not flat.style.is_wrapped
            and len(_as_written(flat)) + added > _WIDEST_USUAL
        ):
            return side
    if ours.style == theirs.style:
        return 2 if ours.separator == base.separator != theirs.separator else 1
    return 2 if ours.style == base.style or (base.style != theirs.style > ours.style) else 1


def merge_space(texts: Texts) -> str:
    """Merge what stands between tokens. Comments must agree; of two layouts, ours is taken."""
    if (agreed := texts.agreed()) is not None:
        return agreed
    comments = Texts(*("\n".join(re.findall(r"#[ \t]*(.*)", text)) for text in texts))
    if (kept := comments.agreed()) is None:
        raise Clash
    return texts.ours if kept == comments.ours else texts.theirs


def write_listing(like: Listing, entries: Sequence[Entry], *, is_tuple: bool = False) -> str:
    """An entry with an empty lead gets the usual one for its place."""
    if not entries:
        return like.opening + (like.closing if "#" in like.closing else like.closing.strip())
    text = like.opening + like.remark
    first = like.entries[0].lead if like.entries else ""
    wrap = next((_line_break(e.lead) for e in like.entries if "\n" in e.lead), "")
    width = max(_USUAL_WIDTH, *map(len, _as_written(like).split("\n")))
    needs_break, is_reflowing = bool(like.remark), False
    for place, (lead, entry, remark) in enumerate(entries):
        if place == 0 and "#" not in lead:
            lead = _line_break(first) if "#" in first else first
        lead = lead or (like.separator if place else "")
        column = len(text) - text.rfind("\n") - 1 if "\n" in text else len(like.line + text)
        overflows = place and wrap and column + len(lead + entry.partition("\n")[0]) >= width
        if "\n" not in lead and (needs_break or overflows):
            lead, is_reflowing = wrap or "\n" + indent_of(like.line) + "    ", not needs_break
        elif is_reflowing and "#" not in lead and not needs_break:
            lead = wrap if column + 1 + len(entry) >= width else " "
        has_comma = place < len(entries) - 1 or like.last_comma or (is_tuple and place == 0)
        text += lead + entry + "," * has_comma + remark
        needs_break = bool(remark)
    if needs_break and "\n" not in like.closing:
        text += "\n" + indent_of(like.line)
    if not like.opening and any("#" in entry.lead + entry.remark for entry in entries):
        raise Clash
    return text + like.closing


def _line_break(lead: str) -> str:
    """The last break in a lead, with its backslash and the indentation after it."""
    above, _, indent = lead.rpartition("\n")
    return (" \\\n" if above.strip() == "\\" else "\n") + indent


def _as_written(like: Listing) -> str:
    entries = ",".join(entry.lead + entry.text for entry in like.entries)
    return like.line + like.opening + entries + like.closing
