"""Merging lists with commas: arguments, parameters, imported names and collections."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from heapq import merge as merge_sorted

from stemma.merge.diff import common, edits
from stemma.merge.layout import (
    Clash,
    Entry,
    Listing,
    leading_side,
    merge_space,
    read_listing,
    write_listing,
)
from stemma.merge.matching import Alignment, Look, Versions
from stemma.merge.phrases import Phrase
from stemma.merge.result import Texts
from stemma.merge.rules import DOUBTFUL
from stemma.syntax.parse import text_of

LISTS = ("argument_list", "dictionary", "list", "names", "parameters", "set", "tuple")

MergeEntry = Callable[[Phrase, Phrase, Phrase], str]

_KEYED = ("pair", "keyword_argument")
_AROUND_RECORDS = ("return_statement", "yield", "list", "tuple", "set", "subscript")
"""A tuple in one of these is likely to be taken apart by position."""
_REQUIREMENT = re.compile(r"""['"]([\w.-]+)(?:\[.*\])? *(?:[<>=~!]=|[<>]) *\d[^;]*""")
_SORT_KEYS: tuple[Callable[[str], tuple[int, str]], ...] = (
    lambda text: (0 if text.isupper() else 1 if text[:1].isupper() else 2, text.lower()),
    lambda text: (0, text.lower()),
    lambda text: (0, text),
)


class ListMerge:
    def __init__(
        self, phrases: Sequence[Phrase], is_set: bool, merge_entry: MergeEntry, rules: set[str]
    ) -> None:
        self._kind = phrases[0].kind
        self._is_set = is_set or self._kind in ("set", "names")
        self._merge_entry, self._rules = merge_entry, rules
        self._listings = [read_listing(phrase) for phrase in phrases]
        rows = [listing.phrases for listing in self._listings]
        self._is_upright = all(side.style.is_upright for side in self._listings[1:])
        around = phrases[0].node and phrases[0].node.parent
        self._is_collection = not (around and around.type in _AROUND_RECORDS) and (
            self._is_upright or all(entry.kind == "string" for row in rows for entry in row)
        )
        self._aligned = Alignment(rows, [[self._look(entry) for entry in row] for row in rows])
        self._stretches = list(self._aligned.stretches())
        self._entries = [
            dict(zip(row, listing.entries, strict=True))
            for row, listing in zip(self._aligned.rows, self._listings, strict=True)
        ]
        self._leader = leading_side(*self._listings)

    def text(self) -> str:
        numbers = list(dict.fromkeys(n for rows in self._stretches for n in self._order(*rows)))
        survivors = list(filter(self._survives, numbers))
        entries = [self._entry(number) for number in survivors]
        if self._repeats(survivors) or self._disturbs_positions(survivors) or self._lags():
            self._rules.add(DOUBTFUL)
        for number in set(self._aligned.rows[0]) - set(numbers):
            self._survives(number)
        if not entries and self._kind in ("set", "tuple"):
            raise Clash
        return write_listing(self._frame(), entries, is_tuple=self._kind == "tuple")

    def _look(self, entry: Phrase) -> Look:
        is_keyed = entry.kind in _KEYED
        if self._kind == "parameters":
            name = entry.text.partition(":")[0].partition("=")[0].strip()
        else:
            name = _key(entry) if is_keyed or self._is_set else ""
        return Look(name if self._is_set else "keyed" if is_keyed else "", name, entry.text)

    def _order(self, base: list[int], ours: list[int], theirs: list[int]) -> list[int]:
        if base in (ours, theirs) or ours == theirs:
            return theirs if ours == base else ours
        self._rules.add("lists")
        gone = {n for n in base if n not in ours or n not in theirs}
        ours, theirs = ([n for n in side if n not in gone] for side in (ours, theirs))
        is_replaced = any(self._aligned[n][1:] == (None, None) for n in gone) and ours != theirs
        if is_replaced and not self._is_set:
            self._rules.add(DOUBTFUL)
        merged, done = [], 0
        for edit in edits(common(ours, theirs), len(ours), len(theirs)):
            merged += ours[done : edit.start]
            merged += self._both(ours[edit.start : edit.end], theirs[edit.new_start : edit.new_end])
            done = edit.end
        return merged + ours[done:]

    def _both(self, ours: list[int], theirs: list[int]) -> list[int]:
        """Order what the sides added at one place."""
        added = [self._aligned.latest(number) for number in ours + theirs]
        if ours and theirs and not all(map(self._may_stand_anywhere, added)):
            self._rules.add(DOUBTFUL)
        if self._kind in ("parameters", "argument_list"):
            return list(merge_sorted(ours, theirs, key=lambda n: _rank(self._aligned.latest(n))))
        # On one line, the entries that a side added may belong together, as `"-n", "1"` do.
        for key in _SORT_KEYS if self._is_set or self._is_upright or len(added) == 2 else ():
            rows = [[key(_bare(e.text)) for e in side.entries] for side in self._listings[1:]]
            if all(row == sorted(row) for row in rows) and (self._is_set or len(rows[0]) > 2):
                return sorted(ours + theirs, key=lambda n: key(_bare(self._aligned.latest(n).text)))
        is_sequence = self._kind in ("list", "tuple") and not self._is_set
        if ours and theirs and is_sequence and any(entry.kind != "string" for entry in added):
            self._rules.add(DOUBTFUL)  # Of routes or handlers, the first that fits may win.
        return ours + theirs

    def _may_stand_anywhere(self, entry: Phrase) -> bool:
        if self._kind == "parameters":
            return _is_keyword_only(entry) or entry.text.startswith("**")
        if self._kind == "argument_list":
            return _rank(entry) > 0
        if self._kind == "tuple" and not self._is_set:
            return self._is_collection
        return entry.kind != "dictionary_splat"

    def _repeats(self, merged: list[int]) -> bool:
        """Whether the merge has a key or value more often than either side."""
        keys = (Texts(*(_subject(e) if e else "" for e in self._aligned[n])) for n in merged)
        counts = Counter(each.preferring_ours() for each in keys)
        ours, theirs = (Counter(map(_subject, side.phrases)) for side in self._listings[1:])
        return any(count > max(ours[key], theirs[key], 1) for key, count in counts.items())

    def _lags(self) -> bool:
        """Whether one side gave all entries a new shape, and the other adds one in the old."""
        base, ours, theirs = (Counter(map(_shape, side.phrases)) for side in self._listings)
        if self._kind in ("argument_list", "parameters") or len(base) != 1:
            return False
        (old,) = base
        return any(
            one and not one[old] and other[old] > base[old]
            for one, other in ((ours, theirs), (theirs, ours))
        )

    def _disturbs_positions(self, merged: list[int]) -> bool:
        """Where a place gives the meaning, only one side may add or remove one."""
        before, *sides = self._aligned.rows
        if self._is_set:
            return False
        if self._kind in ("list", "tuple") and before not in sides and sides[0] != sides[1]:
            kept = ([n for n in side if n < self._aligned.size] for side in sides)
            if any(row != sorted(row) for row in kept):
                return True  # Whoever reorders a sequence cares about its order.
        if self._kind not in ("argument_list", "parameters", "tuple"):
            return False
        base, ours, theirs = (
            [n for n in row if not self._is_free_in(side, n)]
            for side, row in enumerate(self._aligned.rows)
        )
        if self._kind == "parameters":
            # A caller of either side may pass its new parameter by position.
            new = ((place, n) for row in (ours, theirs) for place, n in enumerate(row))
            return any(n not in base and merged[place : place + 1] != [n] for place, n in new)
        # As in `range(a, b)`, values without a name tend to depend on each other.
        values = [[e and e.meaning for e in self._aligned[number]] for number in base]
        return base != ours != theirs != base or (
            any(b == t != o for b, o, t in values) and any(b == o != t for b, o, t in values)
        )

    def _is_free_in(self, side: int, number: int) -> bool:
        entry = self._aligned[number][side]
        return entry is None or self._may_stand_anywhere(entry)

    def _survives(self, number: int) -> bool:
        base, ours, theirs = self._aligned[number]
        if base is None or (ours and theirs):
            return True
        if (kept := ours or theirs) and kept.meaning != base.meaning:
            raise Clash
        return False

    def _entry(self, number: int) -> Entry:
        base, ours, theirs = self._aligned[number]
        if base and ours and theirs:
            text = self._merge_entry(base, ours, theirs)
        else:
            text = self._aligned.latest(number).text
            if ours and theirs:
                if ours.meaning != theirs.meaning:
                    raise Clash
                self._rules.add("added-twice")
        written = Versions(*(entries.get(number) for entries in self._entries))
        leads = Texts(*(entry.lead if entry else "" for entry in written))
        remarks = Texts(*(entry.remark if entry else "" for entry in written))
        lead, leader = merge_space(leads), self._listings[self._leader]
        if "#" not in lead:
            side = self._leader if written[self._leader] else 3 - self._leader
            fits = self._listings[side].style == leader.style and "#" not in leads[side]
            is_first = self._aligned.rows[side][0] == number
            is_upright = "\n" in leader.separator and side != self._leader
            lead = leads[side] if fits and not is_first and not is_upright else ""
        return Entry(lead, text, merge_space(remarks))

    def _frame(self) -> Listing:
        leader = self._listings[self._leader]
        closing = merge_space(Texts(*(side.closing for side in self._listings)))
        return leader._replace(
            remark=merge_space(Texts(*(side.remark for side in self._listings))),
            closing=closing if "#" in closing + leader.closing else leader.closing,
        )


def _key(entry: Phrase) -> str:
    return " ".join((entry.parts[0] if entry.kind in _KEYED else entry).meaning)


def _subject(entry: Phrase) -> str:
    """As the key, but "six" and "six>=1.2" are about one thing."""
    found = _REQUIREMENT.fullmatch(entry.text)
    return found[1] if found else _key(entry).removeprefix("\0'")


def _shape(entry: Phrase) -> str:
    """The kind of its value. For a tuple, its columns and theirs, as in `(.(..))`."""
    value = entry.parts[-1] if entry.kind in _KEYED else entry
    if value.kind != "tuple":
        return value.kind.removeprefix("concatenated_")
    columns = (part for part in value.parts if part.node and part.node.is_named)
    return "(" + "".join(_shape(each) if each.kind == "tuple" else "." for each in columns) + ")"


def _rank(entry: Phrase) -> int:
    """Positional, then named, then `**`: the order that a call or signature demands."""
    if entry.text.startswith("**"):
        return 2
    return int(any(node.type == "=" for node in entry.nodes))


def _is_keyword_only(parameter: Phrase) -> bool:
    siblings = parameter.node.parent.children if parameter.node and parameter.node.parent else []
    return any(n.start_byte < parameter.start and text_of(n)[:1] == "*" for n in siblings)


def _bare(text: str) -> str:
    return text.lstrip("'\"").partition(":")[0].rstrip("'\"")
