"""A first answer for each conflicted file, before anything has been run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from stemma.merge.result import Conflict, Merge
from stemma.merge.rules import CANDIDATES
from stemma.resolve.moves import carried
from stemma.resolve.recombine import recombine
from stemma.resolve.static import Parents
from stemma.syntax.source import Source


@dataclass
class Draft:
    path: str
    orders: list[Source | None]
    """The text for each order of the edits. None deletes the file; none at all is no answer."""
    deeds: list[str] = field(default_factory=list)
    disputes: tuple[Conflict, ...] = ()
    """What the structure did not settle, so that an answer to it must be run."""
    stand_in: Source | None = None
    """Our side of each dispute, so that the rest of the project can be checked."""
    partners: frozenset[str] = frozenset()
    """Files that must be changed together with it, or not at all."""


def drafts_for(
    parents: Parents, merges: Mapping[str, Merge | None], disabled: Collection[str]
) -> dict[str, Draft]:
    """In `merges`, None is a file that one side deleted and the other changed."""
    drafts = {
        path: _draft(path, merge) if merge else Draft(path, []) for path, merge in merges.items()
    }
    merges = dict(merges)
    for path in list(drafts):
        merge = merges[path]
        is_open = merge is None or merge.conflicts
        if not (is_open and (result := carried(parents, path, merges, disabled))):
            continue
        merges.update(result.merges)
        partners = frozenset(result.merges).union(
            *(drafts[p].partners for p in result.merges if p in drafts)
        )
        for other, merge in result.merges.items():
            earlier = drafts[other].deeds if other in drafts and other != path else []
            drafts[other] = _draft(other, merge) if merge else Draft(other, [None], ["Deleted."])
            moves = [str(move) for move in result.moves if other in (path, move.to.path)]
            drafts[other].deeds[:0] = [*earlier, *moves]
        for other in partners:
            drafts[other].partners = partners
    return drafts


def _draft(path: str, merge: Merge) -> Draft:
    deeds = rules_applied(merge)
    ours = merge.source(lambda conflict: conflict.ours)
    if not merge.conflicts:
        return Draft(path, [ours], deeds, stand_in=ours)
    base = merge.source(lambda conflict: conflict.base)
    orders = recombine(base, ours, merge.source(lambda conflict: conflict.theirs))
    for symbol in dict.fromkeys(conflict.symbol for conflict in merge.conflicts):
        deeds.append(f"Synthesized {place(symbol)} from the edits of both sides.")
    return Draft(path, list(orders), deeds, tuple(merge.conflicts), ours)


def rules_applied(merge: Merge) -> list[str]:
    return [
        f"In {place(symbol)}, {CANDIDATES[rule]} (`{rule}`)."
        for symbol, rule in dict.fromkeys(merge.resolutions)
    ]


def place(symbol: str) -> str:
    return f"`{symbol}`" if symbol else "the module"
