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
    first, second = (write(part, like=ours) for part in orders)
    results = [first] if read(first).same(read(second)) else [first, second]
    # With one order broken, nothing would show whether the order matters.
    return [] if any(parse(result).has_error for result in results) else results
