"""What a merge owes to its two sides, judged from the outcomes of many inputs.

A field that one side changed, or both alike, must be as that side has it. A single input can
break that rule by coincidence, so the other inputs decide whether to believe it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stemma.resolve.checks.observations import (
    MERGE,
    OTHER_ORDER,
    PARENTS,
    Seen,
    differ,
    fields,
    fits,
    is_crash,
    is_misuse,
    is_telling,
    started_apart,
)
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SIDES, Side, other_side
from stemma.verify.differential import Row

_BROKEN_CODE = ("AttributeError", "ImportError", "NameError", "TypeError", "UnboundLocalError")
_SUBSCRIPT = re.compile(r"\[.*\]")
_ENOUGH_TO_MISS = 2
_COMPOUNDING_PER_SLIP = {"lost": 5, "alike": 5, "novel": 1}
"""How many inputs on which the changes add up make one that breaks the rule a coincidence."""


class Breach(NamedTuple):
    reason: str
    expression: str = ""
    kind: str = ""
    """Empty if it cannot be a coincidence."""


class Oracle:
    """For one function."""

    def __init__(self, rows: Sequence[Row], target: Target) -> None:
        self._target = target
        self.rows = [row for row in rows if is_telling(row)]
        whole = [row for row in self.rows if fits(row, *PARENTS, MERGE)]
        self._changes: Counter[tuple[str, str]] = Counter()
        for row in whole:
            for field in fields(row, (*PARENTS, MERGE)):
                is_novel = not any(field.same(MERGE, parent) for parent in PARENTS)
                adds_up = field.change == "both" and is_novel and not _any_raises(row)
                self._changes[_general(field), "compounding" if adds_up else field.change] += 1
        self.changed_rows = {
            side: [row for row in whole if _really_differ(row, "base", side)] for side in SIDES
        }
        self._has_compared = bool(whole)
        self._slips = Counter(
            (_SUBSCRIPT.sub("[]", breach.expression), breach.kind)
            for row in whole
            for breach in self._breaches(row)
        )

    @property
    def is_strict(self) -> bool:
        """Whether the rule held on every input, with no coincidence to forgive."""
        return not self._slips

    def objection(self, row: Row) -> str | None:
        """Why this input shows that the merge is wrong, if it does."""
        if not is_telling(row):
            return None
        found = (b.reason for b in self._breaches(row) if not self._is_coincidence(b))
        return next(found, None) or self._overridden(row)

    def depends_on_order(self, row: Row) -> bool:
        """The two orders of the edits disagree, and the sides do not say which is right."""
        if OTHER_ORDER not in row.outcomes or not (is_telling(row) and fits(row, MERGE)):
            return False
        if not fits(row, OTHER_ORDER) or not _really_differ(row, MERGE, OTHER_ORDER):
            return False
        if all(row.outcomes[order].kind == "raised" for order in (MERGE, OTHER_ORDER)):
            return False
        if not fits(row, *PARENTS):
            return True
        return any(
            not field.same(MERGE, OTHER_ORDER)
            and (
                field.change == "both" or (field.change == "none" and not field.same(MERGE, "base"))
            )
            for field in fields(row, (*PARENTS, MERGE, OTHER_ORDER))
        )

    def shows(self, side: Side) -> bool:
        """Whether the merge was seen to do something that it has from this side."""
        other = other_side(side)
        return any(
            _really_differ(row, MERGE, other) if fits(row, other) else fits(row, side)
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
        seen = list(fields(row, (*PARENTS, MERGE)))
        for field in seen:
            change, name = field.change, f"`{field.expression}`"
            owner: Side = "theirs" if change == "theirs" else "ours"
            if change == "both" or field.same(MERGE, owner) or _may_be_ignored(row, owner):
                continue
            is_value = not _any_raises(row)
            if change == "none":
                if idle := [side for side in SIDES if not self.changed_rows[side]]:
                    reason = f"Neither side changes {name}, and {idle[0]} changes no outcome at all"
                    yield Breach(f"{reason}, but the merge does")
            elif change == "alike":
                reason = f"Both sides change {name} alike, but the merge gives something else"
                yield Breach(reason, field.expression, "alike" * is_value)
            elif field.same(MERGE, "base"):
                reason = f"The merge loses the change that {owner} makes to {name}"
                yield Breach(reason, field.expression, "lost" * is_value)
            elif not _follows_other_fields(field, owner, seen):
                reason = f"Only {owner} changes {name}, but the merge differs from {owner}"
                yield Breach(reason, field.expression, "novel" * is_value)

    def _against_one(self, row: Row, side: Side) -> Iterator[Breach]:
        """The input uses a function, a method or a parameter that only one side has."""
        other = other_side(side)
        if self._target.author == side:
            if self._target.is_part or started_apart(row, side, MERGE):
                return
        elif self.changed_rows[other] or not self._has_compared:
            return  # What the other side meant to change may show here too.
        if row.outcomes[side].kind != "returned" and not row.outcomes[side].is_deliberate:
            return
        for field in fields(row, (side, MERGE)):
            is_in_both = None not in field.values.values()
            if is_in_both and not field.same(side, MERGE) and not _both_raise(row, side, MERGE):
                yield Breach(f"Only {side} has this, but `{field.expression}` differs in the merge")

    def _is_coincidence(self, breach: Breach) -> bool:
        if not breach.kind:
            return False
        name = _SUBSCRIPT.sub("[]", breach.expression)
        if breach.kind == "alike" and self._target.reads_one_table:
            return True  # Each added an entry, and this counts them.
        if breach.kind == "alike" and all(self._changes[name, side] for side in SIDES):
            return True  # Each also acts without the other, so these are two changes, not one.
        needed = self._slips[name, breach.kind] * _COMPOUNDING_PER_SLIP[breach.kind]
        return self._changes[name, "compounding"] >= max(needed, 1)

    def _overridden(self, row: Row) -> str | None:
        """One side's change hides the other's on every input."""
        if self._target.reads_one_table and "version" in min(self._target.causes).name.lower():
            return None  # Of two version numbers, the higher is meant to win.
        for side in SIDES:
            other, changed = other_side(side), self.changed_rows[side]
            if not (fits(row, *PARENTS, MERGE) and _is_own_change(row, side)):
                continue
            own = [one for one in changed if _is_own_change(one, side)]
            is_hidden = not differ(row, MERGE, other) and not self.shows(side)
            if is_hidden and len(own) >= min(_ENOUGH_TO_MISS, len(self.rows)):
                return f"The change that {other} makes hides that of {side} on every input"
        return None


def is_retyped_twice(row: Row) -> bool:
    """Each side returns another type than the base and the other, so they want different things."""
    results = [row.outcomes[version].result for version in PARENTS]
    kinds = {_type_in(result.text) for result in results if result}
    return len(kinds) == len(PARENTS)


def _type_in(text: str) -> str:
    if text[0] in "-0123456789":
        return "float" if "." in text else "int"
    return "str" if text[0] in "'\"" else re.split(r"(?<=.)\W|(?<=\W)", text)[0]


def crashes(row: Row, version: str) -> bool:
    """It fails by accident on an input that every side which takes it answers."""
    outcome = row.outcomes[version]
    sides = [row.outcomes[side] for side in SIDES if fits(row, side)]
    if not sides or any(is_crash(side) for side in sides):
        return False
    if outcome.kind == "unfit":
        return len(sides) == len(SIDES) and outcome.error in _BROKEN_CODE
    is_refused = any(side.kind != "returned" for side in sides)
    return is_crash(outcome) and (not is_refused or outcome.error in _BROKEN_CODE)


def _general(field: Seen) -> str:
    return _SUBSCRIPT.sub("[]", field.expression)


def _any_raises(row: Row) -> bool:
    return any(row.outcomes[version].kind != "returned" for version in (*PARENTS, MERGE))


def _both_raise(row: Row, one: str, other: str) -> bool:
    return row.outcomes[one].kind == row.outcomes[other].kind == "raised"


def _really_differ(row: Row, one: str, other: str) -> bool:
    """Two ways to trip over a value of the wrong type are no difference."""
    are_accidents = is_crash(row.outcomes[one]) and is_crash(row.outcomes[other])
    return not are_accidents and differ(row, one, other)


def _is_own_change(row: Row, side: Side) -> bool:
    others = "base", other_side(side)
    return not is_misuse(row.outcomes[side]) and all(_really_differ(row, side, o) for o in others)


def _may_be_ignored(row: Row, owner: Side) -> bool:
    """Nobody relies on an accident, nor on which of two complaints comes first."""
    expected = row.outcomes[owner]
    if is_crash(expected):
        return is_misuse(expected) or row.outcomes["base"].kind != "returned"
    is_lost = not differ(row, "base", MERGE)
    return _both_raise(row, owner, MERGE) and not is_lost


def _follows_other_fields(field: Seen, owner: Side, seen: Sequence[Seen]) -> bool:
    """A new attribute, or a field under a new name, takes up what the other side changed."""
    if field.values["base"] is not None or field.values[MERGE] is None:
        return False
    is_renamed = any(one.values["base"] is not None and one.values[owner] is None for one in seen)
    is_state = not field.expression.startswith("result")
    return (is_renamed or is_state) and any(one.changed_by(other_side(owner)) for one in seen)
