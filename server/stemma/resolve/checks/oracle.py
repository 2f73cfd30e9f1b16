"""What a merge owes to its two sides, judged from the outcomes of many inputs.

A field that one side changed, or both alike, must be as that side has it. A single input can
break that rule by coincidence, so the other inputs decide whether to believe it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from stemma.resolve.checks.endings import (
    any_raises,
    both_raise,
    crashes,
    is_own_change,
    may_be_ignored,
    misses,
    really_differ,
)
from stemma.resolve.checks.observations import (
    MERGE,
    OTHER_ORDER,
    PARENTS,
    Seen,
    differ,
    fields,
    finest_fields,
    fits,
    is_telling,
    started_apart,
)
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SIDES, Side, other_side
from stemma.verify.differential import Row

_SUBSCRIPT = re.compile(r"\[.*\]")
_ENOUGH_TO_MISS = 2
_ENOUGH_TO_EXPECT = 8
"""Inputs that would get past two changes, if these had nothing to do with each other."""
_PREVAILING_PER_SLIP = 5
"""Inputs on which one side's new case comes first, for one where it equals the base by chance."""
_COMPOUNDING_PER_SLIP = {"lost": 5, "alike": 5, "novel": 1}
"""How many inputs on which the changes add up make one that breaks the rule a coincidence."""


class Breach(NamedTuple):
    reason: str
    expression: str = ""
    kind: str = ""
    """Empty if nothing can excuse it."""
    is_value: bool = True
    """Only values can agree by coincidence. That a version raises is no accident."""
    owner: Side | None = None
    """The side whose lone change is lost or altered."""


class Oracle:
    """For one function."""

    def __init__(self, rows: Sequence[Row], target: Target) -> None:
        self._target = target
        self.rows = [row for row in rows if is_telling(row)]
        whole = [row for row in self.rows if fits(row, *PARENTS, MERGE)]
        self._changes: Counter[tuple[str, str]] = Counter()
        eventful = [row for row in whole if _is_eventful(row)]
        for row in eventful:
            for field in fields(row, (*PARENTS, MERGE)):
                is_novel = not any(field.same(MERGE, parent) for parent in PARENTS)
                adds_up = field.change == "both" and is_novel and not any_raises(row)
                self._changes[_general(field), "compounding" if adds_up else field.change] += 1
                for side in (side for side in SIDES if field.same(MERGE, side)):
                    self._changes[_general(field), f"{side} prevails"] += field.change == "both"
                    self._changes[_general(field), f"{side} is kept"] += field.change == side
        self.changed_rows = {
            side: [row for row in whole if really_differ(row, "base", side)] for side in SIDES
        }
        self._has_compared = bool(whole)
        self._is_collapsed = _leaves_one_outcome(whole)
        self._slips = Counter(
            (_SUBSCRIPT.sub("[]", breach.expression), breach.kind)
            for row in eventful
            for breach in self._breaches(row)
            if breach.is_value
        )
        self.is_strict = not any(any(self._breaches(row)) for row in eventful)
        """Whether the rule held on every input, with nothing to forgive."""

    def objection(self, row: Row) -> str | None:
        """Why this input shows that the merge is wrong, if it does."""
        if not is_telling(row):
            return None
        found = (b.reason for b in self._breaches(row) if not self._is_forgiven(b, row))
        return next(found, None) or self._overridden(row) or self._excluded(row)

    def depends_on_order(self, row: Row) -> bool:
        """The two orders of the edits disagree, and the sides do not say which is right."""
        if OTHER_ORDER not in row.outcomes or not (is_telling(row) and fits(row, MERGE)):
            return False
        if not fits(row, OTHER_ORDER) or not really_differ(row, MERGE, OTHER_ORDER):
            return False
        if all(row.outcomes[order].kind == "raised" for order in (MERGE, OTHER_ORDER)):
            return False
        if not fits(row, *PARENTS):
            return True
        return any(
            not field.same(MERGE, OTHER_ORDER)
            and (field.change == "both" or not field.same(MERGE, field.owner))
            for field in fields(row, (*PARENTS, MERGE, OTHER_ORDER))
        )

    def shows(self, side: Side) -> bool:
        """Whether the merge was seen to do something that it has from this side."""
        other = other_side(side)
        return any(
            really_differ(row, MERGE, other) if fits(row, other) else fits(row, side)
            for row in self.rows
            if fits(row, MERGE)
        )

    def _breaches(self, row: Row) -> Iterator[Breach]:
        present = [side for side in SIDES if fits(row, side)]
        if present and crashes(row, MERGE):
            yield Breach(f"The merge fails where {' and '.join(present)} work")
        elif fits(row, *PARENTS, MERGE):
            yield from self._against_both(row)
        elif len(present) == 1 and fits(row, MERGE):
            yield from self._against_one(row, present[0])
        elif not present and (author := self._target.author) and self._is_new_error(row, author):
            reason = f"The merge fails on a value that only {other_side(author)} has"
            yield Breach(f"{reason}, as it never does on {author}")

    def _is_new_error(self, row: Row, side: Side) -> bool:
        outcome, own = row.outcomes[MERGE], [r.outcomes[side] for r in self.rows if fits(r, side)]
        is_its_own = any(frame.function == self._target.symbol.name for frame in outcome.trace[-1:])
        return is_its_own and {one.kind for one in own} == {"returned"}

    def _against_both(self, row: Row) -> Iterator[Breach]:
        seen = list(fields(row, (*PARENTS, MERGE))) if _is_eventful(row) else []
        for field in seen:
            change, name, owner = field.change, f"`{field.expression}`", field.owner
            if change == "both" or field.same(MERGE, owner) or may_be_ignored(row, owner):
                continue
            is_value = not any_raises(row)
            if change == "none":
                if idle := [side for side in SIDES if not self.changed_rows[side]]:
                    reason = f"Neither side changes {name}, and {idle[0]} changes no outcome at all"
                    yield Breach(f"{reason}, but the merge does")
            elif change == "alike":
                reason = f"Both sides change {name} alike, but the merge gives something else"
                yield Breach(reason, field.expression, "alike", is_value)
            elif field.same(MERGE, "base"):
                reason = f"The merge loses the change that {owner} makes to {name}"
                yield Breach(reason, field.expression, "lost", is_value, owner)
            elif self._is_let_through(row, owner):
                continue
            elif not (field.is_effect or _follows_other_fields(field, owner, seen)):
                reason = f"Only {owner} changes {name}, but the merge differs from {owner}"
                yield Breach(reason, field.expression, "novel", is_value, owner)

    def _is_let_through(self, row: Row, owner: Side) -> bool:
        """One side stopped refusing the input, which now reaches the other's edit further down."""
        is_lifted = row.outcomes["base"].kind == "raised" and all(
            row.outcomes[version].kind == "returned" for version in (owner, MERGE)
        )
        is_one_body = self._target.causes == {self._target.symbol}
        return is_lifted and is_one_body and bool(self.changed_rows[other_side(owner)])

    def _against_one(self, row: Row, side: Side) -> Iterator[Breach]:
        """The input uses a function, a method or a parameter that only one side has."""
        other = other_side(side)
        own = row.outcomes[side]
        if (own.kind != "returned" and not own.is_deliberate) or both_raise(row, side, MERGE):
            return
        if self._target.author == side:
            if self._target.is_part or self._target.reads_a_tuned_number:
                return
            if started_apart(row, side, MERGE) and not misses(row, side):
                return
        elif self.changed_rows[other] or not self._has_compared:
            return  # What the other side meant to change may show here too.
        for field in finest_fields(row, (side, MERGE)):
            is_owed = not field.is_effect and None not in field.values.values()
            if is_owed and not field.same(side, MERGE):
                changes = f"what {other} changed alters its `{field.expression}`"
                yield Breach(f"This is new in {side}, and {changes}")

    def _is_forgiven(self, breach: Breach, row: Row) -> bool:
        name = _SUBSCRIPT.sub("[]", breach.expression)
        shows_elsewhere = self._changes[name, f"{breach.owner} is kept"]
        if shows_elsewhere and self._may_build_on_each_other(breach, row):
            return True
        return bool(breach.kind) and breach.is_value and self._is_coincidence(name, breach)

    def _may_build_on_each_other(self, breach: Breach, row: Row) -> bool:
        """Whether one change may act on what the other yields, as a cap does on a higher fee."""
        if not self._target.is_disputed:
            return self._target.joins_two_changes
        # A loss may be a new branch that skips the other's code, unless the order causes it.
        is_skipped = breach.kind == "lost" and self._target.has_new_branches
        return not is_skipped or self.depends_on_order(row)

    def _is_coincidence(self, name: str, breach: Breach) -> bool:
        if breach.kind == "alike" and self._target.reads_one_table:
            return True  # Each added an entry, and this counts them.
        if breach.kind == "alike" and all(self._changes[name, side] for side in SIDES):
            return True  # Each also acts without the other, so these are two changes, not one.
        slips = self._slips[name, breach.kind]
        winner = other_side(breach.owner) if breach.owner and breach.kind == "lost" else None
        if winner and self._is_special_case(name, winner, slips):
            return True
        needed = slips * _COMPOUNDING_PER_SLIP[breach.kind]
        return self._changes[name, "compounding"] >= max(needed, 1)

    def _is_special_case(self, name: str, side: Side, slips: int) -> bool:
        """The side answers some inputs in its own way, and the other's change has the rest."""
        is_usual = self._changes[name, f"{side} prevails"] >= max(slips, 1) * _PREVAILING_PER_SLIP
        # Where git merged the two, that is an early return which skips the other's new code.
        is_meant = self._target.is_disputed
        return is_meant and is_usual and self._changes[name, other_side(side)] > slips

    def _overridden(self, row: Row) -> str | None:
        for side in self._hidden if fits(row, *PARENTS, MERGE) else ():
            other = other_side(side)
            if is_own_change(row, side) and not differ(row, MERGE, other):
                return f"The change that {other} makes hides that of {side} on every input"
        return None

    @cached_property
    def _hidden(self) -> list[Side]:
        """The sides whose change the merge never shows, though enough inputs should."""
        if self._target.reads_one_table and "version" in min(self._target.causes).name.lower():
            return []  # Of two version numbers, the higher is meant to win.
        hidden = []
        for side in SIDES:
            own = sum(is_own_change(row, side) for row in self.changed_rows[side])
            is_one_case = own == len(self.changed_rows[other_side(side)])
            if own and (is_one_case or own >= _ENOUGH_TO_MISS) and not self.shows(side):
                hidden.append(side)
        return hidden

    def _excluded(self, row: Row) -> str | None:
        is_whole = self._is_collapsed and fits(row, *PARENTS, MERGE)
        if is_whole and any(_ending(row, side) != _ending(row, MERGE) for side in SIDES):
            return "The two changes exclude each other: the merge ends the same on every input"
        return None


def _is_eventful(row: Row) -> bool:
    return any(differ(row, parent, MERGE) for parent in PARENTS)


def _leaves_one_outcome(rows: Sequence[Row]) -> bool:
    """Each side lets many inputs through, and yet none gets past both, as with `> 5` and `< 3`."""
    if len(endings := {_ending(row, MERGE) for row in rows}) != 1:
        return False
    base, ours, theirs = (sum(_ending(r, v) not in endings for r in rows) for v in PARENTS)
    return max(ours, theirs) < base and ours * theirs / base >= _ENOUGH_TO_EXPECT


def _ending(row: Row, version: str) -> str:
    outcome = row.outcomes[version]
    return outcome.result.text if outcome.result else outcome.kind


def _general(field: Seen) -> str:
    return _SUBSCRIPT.sub("[]", field.expression)


def _follows_other_fields(field: Seen, owner: Side, seen: Sequence[Seen]) -> bool:
    """A new attribute, or a field under a new name, takes up what the other side changed."""
    if field.values["base"] is not None or field.values[MERGE] is None:
        return False
    is_renamed = any(one.values["base"] is not None and one.values[owner] is None for one in seen)
    is_state = not field.expression.startswith("result")
    return (is_renamed or is_state) and any(one.changed_by(other_side(owner)) for one in seen)
