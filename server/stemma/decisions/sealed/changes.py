"""A sealed decision as a set of changes to its fields, and how concurrent ones merge.

The result depends on nothing but the set, so every clone that has the same events agrees.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct

from stemma.merge.lines import merge_lines
from stemma.syntax.source import Source

FIELDS = ("title", "status", "affects", "why", "code")
MAX_DEPTH = 5


class Change(Struct, frozen=True):
    field: str
    value: str
    after: tuple[str, ...]
    """The ids of the changes to this field that its writer saw, and so replaces."""
    depth: int
    """How many clashes in a row it settles."""
    by: str
    at: str

    @property
    def id(self) -> str:
        """Stored boxes refer to it, so a new field must stay out of it."""
        return hashlib.sha256(msgspec.json.encode(msgspec.structs.astuple(self))).hexdigest()[:32]


class Value(NamedTuple):
    """What a field holds after all its changes."""

    text: str | None
    """None at a conflict node, which a person settles."""
    heads: tuple[Change, ...]
    """The changes that no other replaces, oldest first."""
    depth: int = 0
    """Of the clash between the heads, if there is one."""

    @property
    def rivals(self) -> tuple[Change, ...]:
        """The changes that clash. Past the greatest depth, those that the newest overruled."""
        return tuple(head for head in self.heads if self.depth and head.value != self.text)


def value_of(changes: Iterable[Change], field: str) -> Value:
    return _value({change.id: change for change in changes if change.field == field}, MAX_DEPTH)


def changed(changes: Iterable[Change], field: str, text: str, by: str, at: str) -> Change:
    now = value_of(changes, field)
    after = tuple(sorted(head.id for head in now.heads))
    return Change(field, text, after, min(now.depth, MAX_DEPTH), by, at)


def _value(changes: Mapping[str, Change], patience: int) -> Value:
    replaced = {earlier for change in changes.values() for earlier in change.after}
    heads = tuple(sorted((changes[id] for id in changes.keys() - replaced), key=_order))
    texts = list(dict.fromkeys(head.value for head in heads))
    if len(texts) < 2:
        return Value(texts[0] if texts else "", heads)
    shared = set.intersection(*(_ancestors(changes, head) for head in heads))
    # The sides may have merged with each other before, so their base is itself a merge.
    base = _value({id: changes[id] for id in shared}, patience - 1).text if patience else None
    if base is not None and (text := _merged(heads[0].field, base, texts)) is not None:
        return Value(text, heads)
    depth = 1 + max(head.depth for head in heads)
    return Value(heads[-1].value if depth > MAX_DEPTH else None, heads, depth)


def _order(change: Change) -> tuple[str, str]:
    return change.at, change.id


def _ancestors(changes: Mapping[str, Change], change: Change) -> set[str]:
    found: set[str] = set()
    pending = list(change.after)
    while pending:
        if (id := pending.pop()) in changes and id not in found:
            found.add(id)
            pending += changes[id].after
    return found


def _merged(field: str, base: str, texts: Collection[str]) -> str | None:
    merged: str | None = base
    for text in texts:
        if merged is not None and text != base:
            merged = text if merged == base else _three_way(field, base, merged, text)
    return merged


def _three_way(field: str, base: str, ours: str, theirs: str) -> str | None:
    if field == "affects":
        old, one, other = (set(text.splitlines()) for text in (base, ours, theirs))
        return "\n".join(sorted((one & other) | ((one | other) - old)))
    if field == "code":
        from stemma.merge.structural import merge

        pieces = merge(Source(base), Source(ours), Source(theirs)).pieces
    elif field == "why":
        pieces = tuple(merge_lines(base, ours, theirs))
    else:
        return None
    clean = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(clean) if len(clean) == len(pieces) else None
