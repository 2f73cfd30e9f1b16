"""How the versions end on one input, and which of their failures mean something."""

import re

from stemma.resolve.checks.observations import MERGE, PARENTS, differ, fits
from stemma.resolve.sides import SIDES, Side, other_side
from stemma.verify.differential import Outcome, Row

_NOTHING = ("None", "False", "[]")
_BROKEN_CODE = ("AttributeError", "ImportError", "NameError", "TypeError", "UnboundLocalError")


def is_crash(outcome: Outcome) -> bool:
    """A failure that nobody wrote."""
    return outcome.kind in ("raised", "timeout", "crashed") and not outcome.is_deliberate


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


def is_retyped_twice(row: Row) -> bool:
    """Each side returns another type than the base and the other, so they want different things."""
    results = [row.outcomes[version].result for version in PARENTS]
    kinds = {_type_in(result.text) for result in results if result}
    return len(kinds) == len(PARENTS)


def _type_in(text: str) -> str:
    if text[0] in "-0123456789":
        return "float" if "." in text else "int"
    return "str" if text[0] in "'\"" else re.split(r"(?<=.)\W|(?<=\W)", text)[0]


def any_raises(row: Row) -> bool:
    return any(row.outcomes[version].kind != "returned" for version in (*PARENTS, MERGE))


def both_raise(row: Row, one: str, other: str) -> bool:
    return row.outcomes[one].kind == row.outcomes[other].kind == "raised"


def really_differ(row: Row, one: str, other: str) -> bool:
    """Two ways to trip over a value of the wrong type are no difference."""
    are_accidents = is_crash(row.outcomes[one]) and is_crash(row.outcomes[other])
    return not are_accidents and differ(row, one, other)


def is_own_change(row: Row, side: Side) -> bool:
    others = "base", other_side(side)
    return not row.outcomes[side].is_misuse and all(really_differ(row, side, o) for o in others)


def may_be_ignored(row: Row, owner: Side) -> bool:
    """Nobody relies on an accident, nor on which of two complaints comes first."""
    expected = row.outcomes[owner]
    if is_crash(expected):
        return expected.is_misuse or row.outcomes["base"].kind != "returned"
    is_lost = not differ(row, "base", MERGE)
    return both_raise(row, owner, MERGE) and not is_lost


def misses(row: Row, side: Side) -> bool:
    """Whether a method finds what an earlier call put in on that side, and not in the merge."""
    *earlier, last = row.input.steps
    keys = {argument.source for step in earlier for argument in step.arguments}
    own, merged = (row.outcomes[version].result for version in (side, MERGE))
    has_found = own is not None and own.text not in _NOTHING
    is_lookup = any(argument.source in keys for argument in last.arguments)
    return is_lookup and has_found and (merged is None or merged.text in _NOTHING)
