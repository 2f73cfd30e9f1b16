"""Applying two sides' edits of the same code, one after the other."""

from stemma.resolve.recombine.combine import Clash, combine
from stemma.resolve.recombine.parts import read, write
from stemma.syntax.parse import parse
from stemma.syntax.source import Source


def recombine(base: Source, ours: Source, theirs: Source) -> list[Source]:
    """The result of each order of the edits, without repeats. Empty if they exclude each other.

    These are guesses about syntax. Only running them shows whether they mean anything.
    """
    if any(parse(source).has_error for source in (base, ours, theirs)):
        return []
    before, one, other = map(read, (base, ours, theirs))
    try:
        orders = [combine(before, one, other), combine(before, other, one)]
    except (Clash, RecursionError):
        return []
    distinct = {part.tokens: part for part in reversed(orders)}
    results = [write(part, like=ours) for part in reversed(distinct.values())]
    return [result for result in results if not parse(result).has_error]
