"""The ways to settle a conflict, in the order in which people choose them."""

from collections import Counter
from collections.abc import Iterator

from stemma.merge.indentation import merge_reindented
from stemma.merge.lines import merge_neighbouring_lines, merge_words
from stemma.merge.matching import likeness, token_counts
from stemma.merge.result import Candidate, Texts
from stemma.merge.rules import RULES

_ONE_PURPOSE = 0.5
"""Changes that have more than this in common are rivals, of which one is wanted."""


def candidates_for(texts: Texts, proposal: Candidate | None = None) -> list[Candidate]:
    """The likeliest first. The proposal comes from the syntax tree, the others from the lines."""
    base, ours, theirs = texts
    sides = [Candidate(ours, "ours"), Candidate(theirs, "theirs")]
    proposed = [proposal] if proposal else []
    if not base.strip():
        both = [Candidate(ours + theirs, "both"), Candidate(theirs + ours, "both-reversed")]
        return proposed + (sides + both if likeness(ours, theirs) > _ONE_PURPOSE else both + sides)
    if not ours.strip() or not theirs.strip():
        return proposed + sorted(sides, key=lambda side: bool(side.text.strip()))
    our, their = _change(base, ours), _change(base, theirs)
    if their.total() > our.total():
        sides.reverse()  # It is less work to make the smaller change again.
    combined = [*proposed, *_combinations(texts)]
    are_rivals = (our & their).total() > _ONE_PURPOSE * min(our.total(), their.total())
    if are_rivals and not any(rule in RULES for _, rule in combined):
        return [sides[0], *combined, sides[1]]
    return combined + sides


def _combinations(texts: Texts) -> Iterator[Candidate]:
    for rule, merge in (
        ("reindented", merge_reindented),
        ("neighbouring-lines", merge_neighbouring_lines),
        ("words", merge_words),
    ):
        if (text := merge(texts)) is not None:
            yield Candidate(text, rule)


def _change(base: str, side: str) -> Counter[tuple[str, str]]:
    """The tokens that a side removed and added."""
    old, new = token_counts(base), token_counts(side)
    made = ("removed", old - new), ("added", new - old)
    return Counter({(how, token): n for how, tokens in made for token, n in tokens.items()})
