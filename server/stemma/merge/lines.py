"""Merging text that has no structure: by lines, or by the words in them."""

import re
from collections.abc import Iterator, Sequence

from stemma.merge.diff import Edit, changes, regions, shared_lengths
from stemma.merge.result import Conflict, Texts, settled_text

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(r"\w+|[ \t]+|.|\n")


def split_lines(text: str) -> list[str]:
    """With their ends. As in git, only a line feed ends one."""
    return _LINE.findall(text)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def merge_lines(base: str, ours: str, theirs: str) -> list[str | Conflict]:
    """The merge that diff3 makes: edits conflict if they overlap or meet."""
    return list(_merge([split_lines(text) for text in (base, ours, theirs)], touching=True))


def merge_neighbouring_lines(texts: Texts) -> str | None:
    """The merge in which edits may meet, or None if they overlap."""
    return settled_text(_merge([split_lines(text) for text in texts], touching=False))


def merge_words(texts: Texts) -> str | None:
    return settled_text(_merge([_WORD.findall(text) for text in texts], touching=False))


def shared_ends(texts: Sequence[str]) -> tuple[str, str]:
    """The lines that all the texts start with, and those that they then end with."""
    lines = [split_lines(text) for text in texts]
    head, tail = shared_lengths(lines)
    return "".join(lines[0][:head]), "".join(lines[0][len(lines[0]) - tail :])


def _merge(versions: list[list[str]], *, touching: bool) -> Iterator[str | Conflict]:
    base, ours, theirs = versions
    made = [changes(base, side) for side in (ours, theirs)]
    if not touching:
        made = [[part for edit in side for part in _one_by_one(edit)] for side in made]
    for region in regions(len(base), *made, touching=touching):
        texts = Texts(*("".join(each[part]) for each, part in zip(versions, region, strict=True)))
        agreed = texts.agreed()
        yield Conflict(texts.base, texts.ours, texts.theirs) if agreed is None else agreed


def _one_by_one(edit: Edit) -> list[Edit]:
    """Split an edit that keeps the length, since both sides may have made a part of it."""
    size, shift = edit.end - edit.start, edit.new_start - edit.start
    if size != edit.new_end - edit.new_start:
        return [edit]
    return [Edit(i, i + 1, i + shift, i + shift + 1) for i in range(edit.start, edit.end)]
