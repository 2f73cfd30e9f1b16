"""What we know of the standard library: its containers, and the forms of `typing`."""

import builtins
import sys
from collections.abc import Sequence

from stemma.graph.inference.values import (
    NONE,
    OPAQUE,
    TYPE_VARIABLE,
    UNKNOWN,
    AnyValue,
    Class,
    Container,
    Foreign,
    Instance,
    Opaque,
    Outside,
    Returning,
    Row,
    Text,
    TypeForm,
    Unknown,
    Values,
    container,
    one,
    returning,
    row,
    type_form,
    union,
)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAKES_AN_ITEM = words("get pop popleft setdefault get_nowait __getitem__ __next__")
_KEEPS_A_NAME = words("lower replace strip")
_COPIES = words("copy union intersection difference __iter__")
_SEQUENCES = words(
    "list set frozenset deque sequence mutablesequence abstractset mutableset collection iterable "
    "iterator generator asynciterable asynciterator asyncgenerator reversible queue weakset "
    "contextmanager abstractcontextmanager asynccontextmanager abstractasynccontextmanager"
)
_MAPPINGS = words(
    "dict mapping mutablemapping defaultdict ordereddict chainmap weakvaluedictionary "
    "weakkeydictionary"
)
_STANDS_FOR_ITS_FIRST = words("optional final classvar annotated required notrequired awaitable")
_SAYS_NOTHING = (
    words("any object callable type self tuple final classvar hashable sized")
    | _SEQUENCES
    | _MAPPINGS
)
_PRIMITIVE = words("str bytes int float bool complex bytearray")
_STANDARD = sys.stdlib_module_names | {*dir(builtins), "typing_extensions"}
_MOST_DOTS = 4


def is_third_party(dotted: str) -> bool:
    """Of a name from outside the workspace."""
    package, dot, _ = dotted.partition(".")
    return bool(dot) and package not in _STANDARD


def member(owner: AnyValue, name: str) -> Values:
    """An attribute of something that the workspace does not define."""
    if type(owner) is Outside:
        dotted = f"{owner.name}.{name}"
        return one(Outside(dotted)) if dotted.count(".") <= _MOST_DOTS else OPAQUE
    if type(owner) is Text and name in _KEEPS_A_NAME:
        return returning(one(owner))
    if type(owner) is not Container:
        return UNKNOWN if type(owner) is Unknown else OPAQUE
    if name in _TAKES_AN_ITEM:
        return returning(owner.items)
    if name in _COPIES:
        return returning(one(owner))
    if name in ("keys", "values"):
        return returning(container(owner.items if name == "values" else owner.keys or NONE))
    if name == "items":
        return returning(container(row(owner.keys or NONE, owner.items)))
    return OPAQUE


def creates(cls: Class | Instance) -> Values:
    """`object.__new__`, for a class."""
    return returning(one(Instance(cls.path, cls.qualname, cls.extent)))


def instances(types: Values) -> Values:
    """The objects that an annotation allows."""
    found: set[AnyValue] = set()
    for form in types:
        if isinstance(form, Class):
            found.add(Instance(form.path, form.qualname, "declared", form.of))
        elif isinstance(form, TypeForm):
            found |= form.instances
        elif isinstance(form, Row):
            found |= instances(union(form.items))
        elif isinstance(form, Outside) and _short(form) not in _SAYS_NOTHING:
            found |= OPAQUE if form.name in _PRIMITIVE else {form}
        else:
            found |= UNKNOWN
    return frozenset(found)


def parameterised(cls: Class, arguments: Values) -> Class:
    """`Registry[Item]`. The arguments' own arguments are dropped, so that nesting ends."""
    allowed = [
        Instance(value.path, value.qualname, value.extent) if type(value) is Instance else value
        for value in instances(arguments)
        if type(value) in (Instance, Class) or value == TYPE_VARIABLE
    ]
    return Class(cls.path, cls.qualname, cls.extent, frozenset(allowed) or None)


def is_complete(declared: Values) -> bool:
    """Whether an annotation leaves nothing to be learned from the value."""
    for value in declared:
        if isinstance(value, Container):
            if not is_complete(value.items):
                return False
        elif isinstance(value, Row):
            if not all(map(is_complete, value.items)):
                return False
        elif not isinstance(value, Instance | Opaque):
            return False
    return bool(declared)


def subscripted(origin: Outside, arguments: Sequence[Values]) -> Values:
    """A type such as `dict[str, Item]`, or else an item of something from outside."""
    name, given = _short(origin), [instances(argument) for argument in arguments] or [NONE]
    if name in _SEQUENCES:
        return type_form(container(given[0]))
    if name in _MAPPINGS:
        return type_form(container(given[-1], given[0]))
    if name in _STANDS_FOR_ITS_FIRST:
        return type_form(given[0])
    match name:
        case "union":
            return type_form(union(given))
        case "coroutine":
            return type_form(given[-1])
        case "tuple":
            is_open_ended = len(given) == 2 and not given[1]
            return type_form(container(given[0]) if is_open_ended else row(*given))
        case "callable":
            return type_form(returning(given[-1]) | UNKNOWN)
        case "type":
            known = [v for v in given[0] if isinstance(v, Instance)]
            return type_form(frozenset(Class(v.path, v.qualname, "declared") for v in known))
        case "literal":
            return type_form(OPAQUE)
    return OPAQUE


def carries_code(value: AnyValue) -> bool:
    """Whether anything in the workspace could be reached through a value."""
    if type(value) is Container:
        return any(map(carries_code, value.items)) or any(map(carries_code, value.keys or ()))
    if type(value) is Row:
        return any(map(carries_code, union(value.items)))
    if type(value) is Returning:
        return any(map(carries_code, value.result))
    if type(value) is Foreign:
        return value.origin is not None
    return type(value) not in (Unknown, Opaque, Outside, TypeForm)


def _short(origin: Outside) -> str:
    return origin.name.rpartition(".")[2].lower()
