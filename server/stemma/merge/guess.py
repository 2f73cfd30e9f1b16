"""Choosing among candidates, so that the file as a whole still compiles."""

from collections.abc import Iterator, Sequence

from stemma.merge.checks import syntax_check
from stemma.merge.result import Conflict, Merge

_MOST_SINGLE_CHANGES = 30


def ranked(merge: Merge, versions: Sequence[str]) -> tuple[Merge, bool]:
    """The merge with first candidates that compile together, and whether there are such."""
    is_valid = syntax_check(versions)
    for choice in _choices(merge.conflicts):
        texts = iter(choice)
        pieces = (p if isinstance(p, str) else _preferring(p, next(texts)) for p in merge.pieces)
        chosen = merge._replace(pieces=tuple(pieces))
        if is_valid(chosen.source(lambda conflict: conflict.candidates[0].text).text):
            return chosen, True
    return merge, False


def _preferring(conflict: Conflict, text: str) -> Conflict:
    candidates = sorted(conflict.candidates, key=lambda candidate: candidate.text != text)
    return conflict._replace(candidates=tuple(candidates))


def _choices(conflicts: Sequence[Conflict]) -> Iterator[list[str]]:
    first = [conflict.candidates[0].text for conflict in conflicts]
    yield first
    others = [
        (rank, place, candidate.text)
        for place, conflict in enumerate(conflicts)
        for rank, candidate in enumerate(conflict.candidates[1:])
    ]
    for _, place, text in sorted(others)[:_MOST_SINGLE_CHANGES]:
        yield [*first[:place], text, *first[place + 1 :]]
    yield [conflict.ours for conflict in conflicts]
    yield [conflict.theirs for conflict in conflicts]
