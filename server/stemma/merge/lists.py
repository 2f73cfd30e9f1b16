"""Merging lists with commas: arguments, parameters, imported names and collections."""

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

LISTS = ("argument_list", "dictionary", "list", "names", "parameters", "set", "tuple")

MergeEntry = Callable[[Phrase, Phrase, Phrase], str]

_SORT_KEYS: tuple[Callable[[str], object], ...] = (
    lambda text: (not text.isupper(), not text[:1].isupper(), text.lower()),
    str.lower,
    str,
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
        self._aligned = Alignment(rows, [[self._look(entry) for entry in row] for row in rows])
        self._leader = leading_side(*self._listings)

    def text(self) -> str:
        stretches = list(self._aligned.stretches())
        numbers = list(dict.fromkeys(n for stretch in stretches for n in self._order(*stretch)))
        self._check_positions()
        entries = [self._entry(number) for number in numbers if self._survives(number)]
        for number in set(self._aligned.rows[0]) - set(numbers):
            self._survives(number)
        if not entries and self._kind in ("set", "tuple"):
            raise Clash
        return write_listing(self._frame(), entries, is_tuple=self._kind == "tuple")

    def _look(self, entry: Phrase) -> Look:
        if entry.kind in ("pair", "keyword_argument"):
            name = " ".join(entry.parts[0].meaning)
        elif self._kind == "parameters":
            name = entry.text.partition(":")[0].partition("=")[0].strip()
        else:
            name = " ".join(entry.meaning) if self._is_set else ""
        is_keyed = entry.kind in ("pair", "keyword_argument")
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
        for key in _SORT_KEYS:
            rows = [[key(_bare(e.text)) for e in side.entries] for side in self._listings[1:]]
            if all(row == sorted(row) for row in rows) and (self._is_set or len(rows[0]) > 2):  # type: ignore[type-var]
                return sorted(ours + theirs, key=lambda n: key(_bare(self._aligned.latest(n).text)))  # type: ignore[arg-type,return-value]
        return ours + theirs

    def _may_stand_anywhere(self, entry: Phrase) -> bool:
        if self._kind in ("parameters", "argument_list"):
            return _rank(entry) > 0 or (self._kind == "parameters" and _is_keyword_only(entry))
        if self._kind == "tuple" and not self._is_set:
            kinds = {phrase.kind for side in self._listings for phrase in side.phrases}
            return kinds == {"string"} or all(side.style[3] for side in self._listings[1:])
        return True

    def _check_positions(self) -> None:
        """Where a place gives the meaning, only one side may add or remove one."""
        before, *sides = self._aligned.rows
        if self._kind in ("list", "tuple") and not self._is_set and before not in sides:
            kept = ([n for n in side if n in before] for side in sides)
            if sides[0] != sides[1] and any(row != sorted(row) for row in kept):
                self._rules.add(DOUBTFUL)  # Whoever reorders a sequence cares about its order.
        if self._kind not in ("argument_list", "tuple") or self._is_set:
            return
        base, ours, theirs = (
            [n for n in row if not self._may_stand_anywhere(self._aligned.latest(n))]
            for row in self._aligned.rows
        )
        if base != ours != theirs != base:
            self._rules.add(DOUBTFUL)
        # As in `range(a, b)`, values without a name tend to depend on each other.
        values = [[e and e.meaning for e in self._aligned[number]] for number in base]
        if any(b == t != o for b, o, t in values) and any(b == o != t for b, o, t in values):
            self._rules.add(DOUBTFUL)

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
        written = Versions(*(self._written(side, number) for side in range(3)))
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

    def _written(self, side: int, number: int) -> Entry | None:
        phrase, listing = self._aligned[number][side], self._listings[side]
        return listing.entries[listing.phrases.index(phrase)] if phrase else None

    def _frame(self) -> Listing:
        leader = self._listings[self._leader]
        closing = merge_space(Texts(*(side.closing for side in self._listings)))
        return leader._replace(
            remark=merge_space(Texts(*(side.remark for side in self._listings))),
            closing=closing if "#" in closing + leader.closing else leader.closing,
        )


def _rank(entry: Phrase) -> int:
    """Positional, then named, then `**`: the order that a call or signature demands."""
    if entry.text.startswith("**"):
        return 2
    return int(any(node.type == "=" for node in entry.nodes))


def _is_keyword_only(parameter: Phrase) -> bool:
    before = parameter.data[: parameter.start]
    signature = before[before.rfind(b"def ") :]
    return any(part.strip().startswith(b"*") for part in signature.replace(b"(", b",").split(b","))


def _bare(text: str) -> str:
    return text.lstrip("'\"").partition(":")[0].rstrip("'\"")
