"""Comparing sequences of lines, tokens or statements, two and three at a time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

Pairs = list[tuple[int, int]]
"""Positions that correspond in two sequences, rising in both."""

_MOST_COMPARISONS = 1_000_000


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


class Region(NamedTuple):
    """A stretch of the base, and what stands for it on each side."""

    base: slice
    ours: slice
    theirs: slice


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """The elements that stayed. Unique ones anchor the rest, as in a patience diff."""
    pairs: Pairs = []
    todo = [Edit(0, len(old), 0, len(new))]
    while todo:
        start, end, new_start, new_end = todo.pop()
        while start < end and new_start < new_end and old[start] == new[new_start]:
            pairs.append((start, new_start))
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
            end, new_end = end - 1, new_end - 1
            pairs.append((end, new_end))
        left, right = old[start:end], new[new_start:new_end]
        if not (left and right):
            continue
        if found := rising(unique_pairs(left, right)):
            todo += (
                Edit(start + a, start + b, new_start + c, new_start + d)
                for a, b, c, d in edits(found, len(left), len(right))
            )
        elif len(left) * len(right) <= _MOST_COMPARISONS:
            blocks = SequenceMatcher(None, left, right).get_matching_blocks()
            found = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
        pairs += ((start + a, new_start + b) for a, b in found)
    return sorted(pairs)


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the elements that occur once in each, in the old order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {element: place for place, element in enumerate(new) if in_new[element] == 1}
    return [(i, places[e]) for i, e in enumerate(old) if in_old[e] == 1 and e in places]


def rising(pairs: Sequence[tuple[int, int]]) -> Pairs:
    """The most pairs that keep their order. They come sorted by their first position."""
    tops: list[int] = []
    ends: list[int] = []
    before: list[int] = []
    for index, (_, place) in enumerate(pairs):
        pile = bisect_left(tops, place)
        before.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1], ends[pile : pile + 1] = [place], [index]
    chain, index = [], ends[-1] if ends else -1
    while index >= 0:
        chain.append(pairs[index])
        index = before[index]
    return chain[::-1]


def edits(pairs: Pairs, old_length: int, new_length: int) -> Iterator[Edit]:
    """What lies between the pairs."""
    start = new_start = 0
    for end, new_end in [*pairs, (old_length, new_length)]:
        if start < end or new_start < new_end:
            yield Edit(start, end, new_start, new_end)
        start, new_start = end + 1, new_end + 1


def changes(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    return list(edits(common(old, new), len(old), len(new)))


def shared_lengths(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """How many elements all rows start with, and how many of the rest they all end with."""

    def alike(columns: Iterable[tuple[str, ...]]) -> int:
        return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))

    head = alike(zip(*rows, strict=False))
    return head, alike(zip(*(row[head:][::-1] for row in rows), strict=False))


def regions(
    length: int, ours: Sequence[Edit], theirs: Sequence[Edit], *, touching: bool
) -> Iterator[Region]:
    """Cut the three sequences wherever no edit is in the way.

    Edits that overlap share a region. With `touching`, so do those that only meet, as in git.
    """
    todo = sorted((edit, side) for side, made in enumerate((ours, theirs)) for edit in made)
    done, shifts, index = 0, [0, 0], 0

    def shifted(start: int, end: int, before: Sequence[int]) -> Region:
        sides = (slice(start + old, end + new) for old, new in zip(before, shifts, strict=True))
        return Region(slice(start, end), *sides)

    while index < len(todo):
        start, end, before = todo[index][0].start, todo[index][0].end, tuple(shifts)
        if done < start:
            yield shifted(done, start, before)
        while index < len(todo):
            edit, side = todo[index]
            same_point = edit.start == edit.end == start
            if not (edit.start < end or same_point or (touching and edit.start == end)):
                break
            end, shifts[side], index = max(end, edit.end), edit.new_end - edit.end, index + 1
        yield shifted(start, end, before)
        done = end
    if done < length:
        yield shifted(done, length, shifts)
