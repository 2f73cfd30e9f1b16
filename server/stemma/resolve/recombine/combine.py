"""Applying one side's edit and then the other's, on syntax trees."""

from collections.abc import Iterator, Sequence

from stemma.resolve.recombine.align import align
from stemma.resolve.recombine.parts import Child, Part, similarity
from stemma.resolve.recombine.rivals import (
    are_rival_additions,
    are_rival_wordings,
    changes_operator_and_number,
    define_one_name,
)

_COMPREHENSIONS = {"list_comprehension", "set_comprehension", "generator_expression"}
_FAMILIES = (
    _COMPREHENSIONS,
    {"list", "tuple", "set"},
    {"assignment", "augmented_assignment"},
)
_COLLECTIONS = ("list", "tuple", "set", "dictionary")
_COMMA_LISTS = (*_COLLECTIONS, "argument_list", "parameters")
_HOLE = Part("hole")


class Clash(Exception):
    """The edits exclude each other."""


class _Misaligned(Clash):
    """One side edited what the other removed from this place, perhaps to use it elsewhere."""


def combine(base: Part, first: Part, second: Part) -> Part:
    """Where the order matters, `first`'s addition comes first, and `second`'s wraps around it."""
    if base.text in (first.text, second.text):
        return second if first.text == base.text else first
    if base.same(second) or first.same(second):
        return first
    if base.same(first):
        return second
    if base.type == first.type == second.type == "comment":
        return Part("comment", text=f"{first.text}  {second.text}")
    if plain := _plain_comprehension(base, first, second):
        return combine(plain, first, second)
    for way in (_one_inside_the_other, _inside_an_edited_copy, _child_by_child):
        if combined := way(base, first, second):
            return combined
    return _wherever_it_went(base, first, second)


def _plain_comprehension(base: Part, first: Part, second: Part) -> Part | None:
    """Both sides now loop over `xs`, so the base was in effect `[x for x in xs]`."""
    if base.type in _COMPREHENSIONS or not {first.type, second.type} <= _COMPREHENSIONS:
        return None
    opening, _, loop, *_, closing = first.children
    if not (loop.part.parts and loop.part.same(second.parts[2])):
        return None
    _, item, *_, items = loop.part.parts
    if items.words != base.words:
        return None
    return Part(first.type, [opening, Child("", item), loop, closing])


def _one_inside_the_other(base: Part, first: Part, second: Part) -> Part | None:
    """A side that kept the base whole, and built around it, builds around the other's edit."""
    if base.type in ("block", "argument_list"):
        return None
    in_first, in_second = _copies(base, first), _copies(base, second)
    if (
        in_first
        and in_second
        and first.type == second.type in _COLLECTIONS
        and in_first[0] in first.parts
    ):
        return _child_by_child(_alone_in(first, in_first[0]), first, second)
    if in_first and in_second:
        around = first.replacing(in_first, _HOLE), second.replacing(in_second, _HOLE)
        if are_rival_additions(around[:1], around[1:]):
            raise Clash
        if second.type == "binary_operator" and second.text.startswith(base.text):
            in_second = in_second[:1]  # In `price - price // 10` the second is a new term.
    if in_second:
        return second.replacing(in_second, first)
    return first.replacing(in_first, second) if in_first else None


def _alone_in(collection: Part, item: Part) -> Part:
    """Both sides made `a` into a collection, so the base was in effect `(a)`."""
    opening, *_, closing = collection.children
    return Part(collection.type, [opening, Child("", item), closing])


def _inside_an_edited_copy(base: Part, first: Part, second: Part) -> Part | None:
    """Likewise for a side that also changed what it built around."""
    if copy := _edited_copy(base, second):
        return second.replacing([copy], combine(base, first, copy))
    if copy := _edited_copy(base, first):
        return first.replacing([copy], combine(base, copy, second))
    return None


def _child_by_child(base: Part, first: Part, second: Part) -> Part | None:
    if not (base.parts and _are_kin(base, first) and _are_kin(base, second)):
        return None
    if changes_operator_and_number(base, first, second):
        raise Clash
    if changes_operator_and_number(base, second, first):
        raise Clash
    if base.type == "string" and are_rival_wordings(base, first, second):
        raise Clash
    if base.type == "call" and not (similarity(base, first) and similarity(base, second)):
        return None  # Another call took its place.
    try:
        children = list(_merged_children(base, first, second))
    except _Misaligned:
        if base.type == "block":
            return None
        raise
    separator = "\n" if base.type in ("block", "module") else ""
    spaced = [Child(gap or separator, part) for gap, part in children[1:]]
    opening = Child(base.children[0].gap, children[0].part)
    return Part(second.type if first.type == base.type else first.type, [opening, *spaced])


def _merged_children(base: Part, first: Part, second: Part) -> Iterator[Child]:
    in_first, in_second = align(base.parts, first.parts), align(base.parts, second.parts)
    kept = [(i, j, in_second[i]) for i, j in in_first.items() if i in in_second]
    i = j = k = 0
    for next_i, next_j, next_k in [*kept, (len(base.parts), len(first.parts), len(second.parts))]:
        ones, others = first.children[j:next_j], second.children[k:next_k]
        yield from _merged_run(base.type, base.children[i:next_i], ones, others)
        if next_i < len(base.parts):
            old, one, other = base.children[next_i], first.children[next_j], second.children[next_k]
            gap = other.gap if one.gap == old.gap else one.gap
            yield Child(gap, combine(old.part, one.part, other.part))
        i, j, k = next_i + 1, next_j + 1, next_k + 1


def _merged_run(
    parent: str, old: Sequence[Child], ones: Sequence[Child], others: Sequence[Child]
) -> list[Child]:
    """What stands between two children that both sides kept."""
    if _said(ones) == _said(others):
        return list(ones)
    if not old:
        return _both_added(parent, ones, others)
    for keeper, replacement in ((ones, others), (others, ones)):
        for start in range(len(keeper)):
            if _said(keeper[start : start + len(old)]) == _said(old):
                return [*keeper[:start], *replacement, *keeper[start + len(old) :]]
    raise _Misaligned


def _both_added(parent: str, ones: Sequence[Child], others: Sequence[Child]) -> list[Child]:
    if not (ones and others):
        return [*ones, *others]
    if parent in ("block", "module"):
        others = [child for child in others if child.part.tokens not in _said(ones)]
    added = [child.part for child in ones], [child.part for child in others]
    if define_one_name(*added):
        raise Clash
    if parent not in (*_COLLECTIONS, "string") and are_rival_additions(*added):
        raise Clash
    if parent in _COMMA_LISTS and "," not in (ones[-1].part.text, others[0].part.text):
        comma = Child("", Part(",", text=","))
        return [*ones, comma, Child(others[0].gap or " ", others[0].part), *others[1:]]
    return [*ones, *others]


def _wherever_it_went(base: Part, first: Part, second: Part) -> Part:
    """Repeat one side's edits in the other's rewrite, which still holds the edited pieces."""
    try:
        return _transplanted(base, second, first)
    except _Misaligned:
        return _transplanted(base, first, second)


def _transplanted(old: Part, new: Part, target: Part) -> Part:
    if old.same(new):
        return target
    copies = [target] if target.same(old) else _copies(old, target)
    if len(copies) == 1:
        return target.replacing(copies, new)
    has_same_form = old.type == new.type and len(old.parts) == len(new.parts) > 0
    if not has_same_form or old.type == "string":
        raise _Misaligned
    for before, after in zip(old.parts, new.parts, strict=True):
        is_bare = not before.parts and before.type != "identifier"
        if is_bare and not before.same(after):
            raise _Misaligned  # A lone number or operator could turn up anywhere.
        target = _transplanted(before, after, target)
    return target


def _copies(part: Part, within: Part) -> list[Part]:
    return [other for other in within.below() if other.type == part.type and other.same(part)]


def _edited_copy(base: Part, side: Part) -> Part | None:
    """The piece of `side` that is more like `base` than `side` itself is."""
    if base.type in ("block", "module") or not base.parts:
        return None
    kin = (part for part in side.below() if _are_kin(base, part))
    best = max(kin, key=lambda part: similarity(base, part), default=None)
    if best is None or not _are_kin(base, side):
        return best if best and similarity(base, best) > 0.5 else None
    if _operator(base) == _operator(side) != _operator(best):
        return None
    is_closer = similarity(base, best) > similarity(base, side)
    return best if is_closer and _untouched(base, best) >= _untouched(base, side) else None


def _operator(part: Part) -> str:
    return part.parts[1].text if part.type == "binary_operator" else ""


def _untouched(base: Part, side: Part) -> int:
    """How much of `base` is still in its place."""
    pairs = zip(base.parts, side.parts, strict=False)
    return sum(len(old.tokens) for old, new in pairs if old.same(new))


def _are_kin(one: Part, other: Part) -> bool:
    return one.type == other.type or any({one.type, other.type} <= kin for kin in _FAMILIES)


def _said(children: Sequence[Child]) -> list[tuple[str, ...]]:
    return [child.part.tokens for child in children]
