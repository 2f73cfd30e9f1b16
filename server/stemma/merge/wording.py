"""Saying in a few words what a side did to the lines in dispute."""

import re

from stemma.core.text import counted, one_line
from stemma.merge.diff import changes, shared_lengths

_QUOTE_WIDTH = 48
_TOKEN = re.compile(r"\w+|\s+|.")


def deed(base: str, side: str) -> str:
    """As in "changed `19` to `20`"."""
    old, new = (
        [line.strip() for line in text.split("\n") if line.strip()] for text in (base, side)
    )
    if base == side:
        return "changed nothing here"
    if _bare(base) == _bare(side):
        return "changed only the layout"
    made = changes(old, new)
    removed = [line for edit in made for line in old[edit.start : edit.end]]
    added = [line for edit in made for line in new[edit.new_start : edit.new_end]]
    if not removed or not added:
        return f"{'added' if added else 'removed'} {_lines(added or removed)}"
    if len(removed) == len(added) == 1:
        return _word_deed(removed[0], added[0])
    was, now = _most_telling(removed), _most_telling(added)
    if was != now and _quoted(was) == _quoted(now):  # They differ beyond what a quote shows.
        more = counted(max(len(removed), len(added)) - 1, "more line")
        return f"{_word_deed(was, now)}, and changed {more}"
    return f"replaced {_lines(removed)} with {_lines(added)}"


def _word_deed(old: str, new: str) -> str:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head, tail = shared_lengths([before, after])
    gone, come = ("".join(each[head : len(each) - tail]).strip() for each in (before, after))
    if not re.search(r"\w", gone + come):  # Signs alone say too little.
        gone, come = (
            "".join(each[max(head - 2, 0) : len(each) - tail + 2]) for each in (before, after)
        )
    if gone and come:
        return f"changed {_quoted(gone)} to {_quoted(come)}"
    return f"added {_quoted(come)}" if come else f"removed {_quoted(gone)}"


def _lines(lines: list[str]) -> str:
    more = f" and {counted(len(lines) - 1, 'more line')}" if lines[1:] else ""
    return _quoted(_most_telling(lines)) + more


def _most_telling(lines: list[str]) -> str:
    return next((line for line in lines if line.startswith(("def ", "class "))), lines[0])


def _quoted(code: str) -> str:
    return f"`{one_line(code, _QUOTE_WIDTH)}`"


def _bare(text: str) -> str:
    return re.sub(r",(?=[)\]}])", "", "".join(text.split())).replace("'", '"')
