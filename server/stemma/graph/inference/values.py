"""What an expression may hold. Values name code by path and name, so moving code changes none."""

from collections.abc import Iterable
from itertools import count
from typing import Literal

from msgspec import Struct

from stemma.graph.facts.model import Role

MOST_VALUES = 400
"""An expression that may hold more than this is unknown."""
_MOST_NESTING = 4
_TAGS = count()


class Value(
    Struct,
    frozen=True,
    array_like=True,
    omit_defaults=True,
    gc=False,
    cache_hash=True,
    tag=lambda _: next(_TAGS),
):
    pass


class Unknown(Value, frozen=True):
    """Could be anything, our own objects included."""

    is_type_variable: bool = False


class Opaque(Value, frozen=True):
    """An object of the standard library, such as a string."""


class Foreign(Value, frozen=True):
    """What another package made. It may be an object of ours, as a row from a database is."""

    origin: "Class | None" = None
    """The class of ours that the package was asked about."""


class Outside(Value, frozen=True):
    """Something that is built in, or imported from outside the workspace."""

    name: str


class Module(Value, frozen=True):
    location: str
    """Its path without `.py` or `/__init__.py`."""


class Class(Value, frozen=True):
    path: str
    qualname: str
    extent: Literal["exact", "declared", "self"] = "exact"
    """Unless it is exact, a subclass may stand in. `self` marks a method's own receiver."""
    of: "Values | None" = None
    """The objects that its type arguments allow."""


class Instance(Value, frozen=True):
    path: str
    qualname: str
    extent: Literal["exact", "declared", "self"] = "exact"
    of: "Values | None" = None


class Function(Value, frozen=True):
    path: str
    qualname: str
    role: Role
    receiver: Class | Instance | None = None
    via: str = ""
    """The kind of edge that calling it makes, if it was not simply named."""
    given: int = 0
    """How many arguments `partial` has supplied."""


class Getter(Value, frozen=True):
    """An attribute that runs a function when it is read."""

    function: Function


class Parent(Value, frozen=True):
    """`super()`."""

    receiver: Class | Instance


class Argument(Value, frozen=True):
    """Whatever is passed for a parameter. It is looked up only when it is used."""

    path: str
    function: str
    name: str


class Generator(Value, frozen=True):
    path: str
    qualname: str
    via: str = ""
    """As of the function that made it."""


class Text(Value, frozen=True):
    prefix: str
    suffix: str


class Container(Value, frozen=True):
    depth: int
    items: "Values"
    keys: "Values | None" = None
    """None unless it is a mapping."""


class Row(Value, frozen=True):
    """A tuple, item by item."""

    depth: int
    items: "tuple[Values, ...]"


class Returning(Value, frozen=True):
    """Something callable of which we know only the result."""

    depth: int
    result: "Values"


class TypeForm(Value, frozen=True):
    """A type such as `list[Item]`."""

    depth: int
    instances: "Values"


AnyValue = (
    Unknown | Opaque | Foreign | Outside | Module | Class | Instance | Function | Getter | Parent
    | Argument | Generator | Text | Container | Row | Returning | TypeForm
)  # fmt: skip
Values = frozenset[AnyValue]

NONE: Values = frozenset()
UNKNOWN: Values = frozenset({Unknown()})
OPAQUE: Values = frozenset({Opaque()})
FOREIGN: Values = frozenset({Foreign()})
TYPE_VARIABLE = Unknown(is_type_variable=True)


def one(value: AnyValue) -> Values:
    return frozenset((value,))


def union(parts: Iterable[Iterable[AnyValue]]) -> Values:
    return NONE.union(*parts)


def container(items: Values, keys: Values | None = None) -> Values:
    depth = _depth(items, keys or NONE)
    return one(Container(depth, items, keys)) if depth <= _MOST_NESTING else UNKNOWN


def row(*items: Values) -> Values:
    return one(Row(depth, items)) if (depth := _depth(*items)) <= _MOST_NESTING else UNKNOWN


def returning(result: Values) -> Values:
    depth = _depth(result)
    return one(Returning(depth, result)) if depth <= _MOST_NESTING + 1 else UNKNOWN


def type_form(instances: Values) -> Values:
    return one(TypeForm(_depth(instances) - 1, instances))


def substituted(values: Values, arguments: Values) -> Values:
    """With a generic class's type arguments, all of them, for each type variable."""
    found: list[AnyValue] = []
    for value in values:
        if type(value) is Container:
            keys = value.keys and substituted(value.keys, arguments)
            found += container(substituted(value.items, arguments), keys)
        elif type(value) is Row:
            found += row(*[substituted(item, arguments) for item in value.items])
        elif type(value) is Instance and value.of and TYPE_VARIABLE in value.of:
            found.append(Instance(value.path, value.qualname, value.extent, arguments))
        else:
            found += arguments if value == TYPE_VARIABLE else (value,)
    return frozenset(found)


def _depth(*parts: Values) -> int:
    deepest = 0
    for values in parts:
        for value in values:
            deepest = max(deepest, getattr(value, "depth", 0))
    return deepest + 1
