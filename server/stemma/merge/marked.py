"""Relating a text with markers, which the user may have edited, to the merge behind it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stemma.merge.candidates import candidates_for
from stemma.merge.diff import Region, changes, regions
from stemma.merge.lines import split_lines
from stemma.merge.markers import Marked
from stemma.merge.result import Candidate, Conflict, Merge, Texts

Buffer = Sequence[str | Marked]
_Row = str | Marked | Conflict


class Site(NamedTuple):
    """A marked conflict, and what the merge makes of it."""

    marked: Marked
    texts: Texts | None
    """The three versions of its lines. None if nothing tells the base."""
    is_safe: bool = False
    """Whether the merge settles it."""
    candidates: tuple[Candidate, ...] = ()
    """Each replaces the marked lines."""


def sides(buffer: Sequence[_Row]) -> tuple[str, str]:
    """The text with ours chosen everywhere, and with theirs."""
    return (
        "".join(piece if isinstance(piece, str) else piece.ours for piece in buffer),
        "".join(piece if isinstance(piece, str) else piece.theirs for piece in buffer),
    )


def unmarked(buffer: Buffer) -> list[str | Conflict]:
    return [piece if isinstance(piece, str) else _conflict(piece) for piece in buffer]


def with_user_edits(merge: Merge, original: Buffer, buffer: Buffer) -> Merge:
    """The merge, except wherever the user has changed the text that git wrote."""
    rows = [_rows(pieces) for pieces in (original, buffer, merge.pieces)]
    keys = [_keys(each) for each in rows]
    pieces: list[str | Conflict] = []
    for was, typed, merged in _regions(keys, touching=False):
        is_ours = keys[1][typed] in (keys[0][was], keys[2][merged])
        for row in rows[2][merged] if is_ours else rows[1][typed]:
            pieces.append(_conflict(row) if isinstance(row, Marked) else row)
    return merge._replace(pieces=tuple(pieces))


def sites(buffer: Buffer, base: str | None, merge: Merge | None) -> list[Site]:
    """`base` is the whole file in git's index, for markers that lack theirs."""
    found = {mark: Site(mark, texts) for mark, texts in _versions(buffer, base)}
    if merge is None:
        return list(found.values())
    old, new = _rows(buffer), _rows(merge.pieces)
    for edit in changes(old, new):
        before, after = old[edit.start : edit.end], new[edit.new_start : edit.new_end]
        conflicts = [row for row in after if isinstance(row, Conflict)]
        for mark in (row for row in before if isinstance(row, Marked)):
            if not conflicts:
                is_safe = not any(_overlap(mark, conflict) for conflict in merge.conflicts)
                found[mark] = found[mark]._replace(is_safe=is_safe and bool(merge.resolutions))
            elif before == [mark]:
                found[mark] = found[mark]._replace(candidates=_candidates(after, conflicts))
    if merge.conflicts and all(site.is_safe for site in found.values()):
        # Settling them all would bring a conflict to light that git did not see.
        found = {mark: site._replace(is_safe=False) for mark, site in found.items()}
    return [
        site._replace(candidates=tuple(candidates_for(site.texts)))
        if site.texts and not site.candidates and site.texts[1:] == sides([site.marked])
        else site
        for site in found.values()
    ]


def _conflict(mark: Marked) -> Conflict:
    texts = Texts(mark.base or "", mark.ours, mark.theirs)
    return Conflict(*texts, candidates=tuple(candidates_for(texts)))


def _versions(buffer: Buffer, base: str | None) -> Iterator[tuple[Marked, Texts | None]]:
    lines = [split_lines(text) for text in (base or "", *sides(buffer))]
    disputed = [
        (region, texts)
        for region in _regions(lines, touching=True)
        if (texts := ["".join(each[part]) for each, part in zip(lines, region, strict=True)])
        if texts[1] != texts[2]
    ]
    end = 0
    for piece in buffer:
        start, end = end, end + (piece if isinstance(piece, str) else piece.ours).count("\n")
        if isinstance(piece, str):
            continue
        near = [
            texts for (_, ours, _), texts in disputed if start <= ours.stop and ours.start <= end
        ]
        if base is not None and near:
            yield piece, Texts(*map("".join, zip(*near, strict=True)))
        else:
            yield piece, None if piece.base is None else Texts(piece.base, piece.ours, piece.theirs)


def _regions(rows: Sequence[Sequence[str | tuple[str, str]]], touching: bool) -> Iterator[Region]:
    made = (changes(rows[0], side) for side in rows[1:])
    return regions(len(rows[0]), *made, touching=touching)


def _rows(pieces: Sequence[_Row]) -> list[_Row]:
    return [row for p in pieces for row in (split_lines(p) if isinstance(p, str) else [p])]


def _keys(rows: Sequence[_Row]) -> list[str | tuple[str, str]]:
    return [row if isinstance(row, str) else (row.ours, row.theirs) for row in rows]


def _overlap(mark: Marked, conflict: Conflict) -> bool:
    is_inside = mark.ours in conflict.ours and mark.theirs in conflict.theirs
    return is_inside or (conflict.ours in mark.ours and conflict.theirs in mark.theirs)


def _candidates(rows: Sequence[_Row], conflicts: Sequence[Conflict]) -> tuple[Candidate, ...]:
    """Where one marked conflict became several, the nth candidate is the nth of each."""

    def text(rank: int) -> str:
        return "".join(r.candidates[rank].text if isinstance(r, Conflict) else str(r) for r in rows)

    ranks = range(min(len(conflict.candidates) for conflict in conflicts))
    rules = [{conflict.candidates[rank].rule for conflict in conflicts} for rank in ranks]
    return tuple(
        Candidate(text(rank), min(named)) for rank, named in enumerate(rules) if len(named) == 1
    )
