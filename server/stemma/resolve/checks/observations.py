"""One input's outcomes, as the fields that the rules of a merge speak about."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from stemma.resolve.sides import Side
from stemma.verify.differential import Outcome, Row

PARENTS = ("base", "ours", "theirs")
MERGE = "merge"
OTHER_ORDER = "other order"

Change = Literal["none", "ours", "theirs", "alike", "both"]
"""Who changed a field: nobody, one side, both in the same way, or both in different ways."""

_FLOAT = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e[-+]?\d+)")
_SWALLOWS_SUMS = re.compile(r"float\(.(?:nan|-?inf)|\de[-+]?\d\d|\d{9}\.\d")
_VARIABLE = re.compile(r"(?<![\w.])\w+")
_IDENTITY = re.compile(r"\(result\S* is ")
_LIST_ITEM = re.compile(r"\[\d+\].*")


class Seen(NamedTuple):
    """One field's value in each version that the input fits."""

    expression: str
    values: dict[str, str | None]
    is_effect: bool
    """Output, a warning or a global, and not the result or an argument."""

    def same(self, one: str, other: str) -> bool:
        return are_close(self.values[one], self.values[other])

    def changed_by(self, side: Side) -> bool:
        return not self.same("base", side)

    @property
    def change(self) -> Change:
        match self.changed_by("ours"), self.changed_by("theirs"):
            case True, True:
                return "alike" if self.same("ours", "theirs") else "both"
            case True, False:
                return "ours"
        return "theirs" if self.changed_by("theirs") else "none"

    @property
    def owner(self) -> Side:
        """The side whose value is due, unless both change it."""
        return "theirs" if self.change == "theirs" else "ours"


def fits(row: Row, *versions: str) -> bool:
    return all(row.outcomes[version].kind != "unfit" for version in versions)


def is_telling(row: Row) -> bool:
    """False if a parent ran out of resources, or if floats are too far apart to add up."""
    is_extreme = _SWALLOWS_SUMS.search(str(row.input))
    return not (is_extreme or any(row.outcomes[version].is_exhausted for version in PARENTS))


def finest_fields(row: Row, versions: Iterable[str]) -> Iterator[Seen]:
    own = {"result", *row.input.watched}
    outcomes = {version: row.outcomes[version] for version in versions}
    for expression, values in Row(row.input, outcomes, row.masked).fields:
        is_effect = _IDENTITY.match(expression) or own.isdisjoint(_VARIABLE.findall(expression))
        yield Seen(expression, dict(values), bool(is_effect))


def fields(row: Row, versions: Collection[str]) -> Iterable[Seen]:
    """A list is one field, since its items shift. A returned tuple has one for each place."""
    is_tuple = all(row.outcomes[version].ending.kind.startswith("(") for version in versions)
    grouped: dict[str, Seen] = {}
    for expression, values, is_effect in finest_fields(row, versions):
        start = expression.find("]") if is_tuple and expression.startswith("result[") else 0
        whole = expression[:start] + _LIST_ITEM.sub("", expression[start:])
        known = grouped.setdefault(whole, Seen(whole, dict.fromkeys(values), is_effect)).values
        for version, value in values.items():
            known[version] = value if known[version] is None else f"{known[version]}, {value}"
    return grouped.values()


def differ(row: Row, one: str, other: str) -> bool:
    first, second = row.outcomes[one], row.outcomes[other]
    if first.ending == second.ending and first.after == second.after:
        return False  # The usual case, and far quicker.
    return any(not field.same(one, other) for field in fields(row, (one, other)))


def started_apart(row: Row, one: str, other: str) -> bool:
    """Whether the receiver or an argument differed even before the call."""
    for name in row.input.watched:
        starts = {v: Outcome("returned", row.outcomes[v].before[name]) for v in (one, other)}
        masked = frozenset(("result", *route[1:]) for route in row.masked if route[0] == name)
        seen = fields(Row(row.input, starts, masked), starts)
        if any(None not in field.values.values() and not field.same(one, other) for field in seen):
            return True
    return False


def are_close(one: str | None, other: str | None) -> bool:
    """Equal, but for the rounding that another order of the same sum brings."""
    if one is None or other is None or one == other:
        return one == other
    pieces, other_pieces = _FLOAT.split(one), _FLOAT.split(other)
    return pieces[::2] == other_pieces[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-6)
        for a, b in zip(pieces[1::2], other_pieces[1::2], strict=True)
    )
