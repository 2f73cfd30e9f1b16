"""Calls of the standard library's functions that hand on what they are given."""

from collections.abc import Callable

from msgspec.structs import replace

from stemma.graph.facts.model import Call, Ref
from stemma.graph.inference import classes, library
from stemma.graph.inference.arguments import concrete
from stemma.graph.inference.calls import elements, results
from stemma.graph.inference.library import words
from stemma.graph.inference.members import functions_in
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import (
    FOREIGN,
    NONE,
    OPAQUE,
    TYPE_VARIABLE,
    UNKNOWN,
    Class,
    Foreign,
    Function,
    Instance,
    Outside,
    Values,
    container,
    one,
    returning,
    row,
    type_form,
    union,
)

ITERATES = words(
    "list tuple set frozenset sorted reversed enumerate zip min max sum any all iter dict "
    "collections.deque itertools.chain itertools.islice itertools.cycle"
)
SPECIAL_METHODS = {
    "len": "__len__", "str": "__str__", "repr": "__repr__", "hash": "__hash__", "next": "__next__",
    "bool": "__bool__", "int": "__int__", "float": "__float__", "abs": "__abs__",
    "reversed": "__reversed__", "bytes": "__bytes__", "format": "__format__", "print": "__str__",
    "copy.copy": "__copy__", "copy.deepcopy": "__deepcopy__", "anext": "__anext__",
}  # fmt: skip
TAKES_A_FUNCTION = words("sorted min max map filter functools.reduce itertools.groupby")
"""As `key`, or else as the first argument."""
PARTIALS = words("functools.partial functools.partialmethod")
NEVER_CALLS_BACK = PARTIALS | words(
    "isinstance issubclass callable id type repr str print getattr setattr hasattr vars dir "
    "property staticmethod classmethod functools.wraps functools.update_wrapper typing.cast"
)

_SAME = words(
    "copy.copy copy.deepcopy functools.update_wrapper staticmethod classmethod weakref.proxy "
    "dataclasses.replace contextlib.closing types.MappingProxyType functools.cache iter "
    "functools.lru_cache"
)
_COLLECTS = ITERATES - words("enumerate zip min max sum any all dict iter")


def result(program: Program, name: str, call: Call, value: Callable[[Ref], Values]) -> Values:
    def argument(number: int) -> Values:
        return value(call.arguments[number]) if number < len(call.arguments) else NONE

    def items(number: int) -> Values:
        return elements(program, argument(number))

    if library.is_third_party(name):
        return _made_outside(program, name, argument(0))
    name, count = name.replace("typing_extensions.", "typing."), len(call.arguments)
    if name in _SAME:
        return argument(0) or OPAQUE
    if name in _COLLECTS:
        return container(union(map(items, range(count))))
    if name in PARTIALS:
        return frozenset(
            replace(v, via="partial", given=min(v.given + count - 1, 9))
            if isinstance(v, Function)
            else v
            for v in concrete(program, argument(0))
        )
    match name:
        case "enumerate":
            return container(row(OPAQUE, items(0)))
        case "zip":
            return container(row(*map(items, range(min(count, 8)))))
        case "filter":
            return container(items(1))
        case "map":
            return container(results(program, functions_in(argument(0))) or UNKNOWN)
        case "next" | "anext":
            return elements(program, argument(0), name == "anext") | argument(1)
        case "min" | "max":
            return items(0) if count == 1 else argument(0) | argument(1)
        case "dict" | "collections.OrderedDict" | "collections.ChainMap":
            named = union([value(ref) for key, ref in call.keywords if key != "**"])
            return argument(0) | argument(1) | container(named, OPAQUE)
        case "collections.defaultdict":
            return container(library.instances(argument(0)), NONE)
        case "weakref.ref":
            return returning(argument(0))
        case "type" if count == 1:
            objects = [v for v in concrete(program, argument(0)) if isinstance(v, Instance)]
            return frozenset(Class(v.path, v.qualname, v.extent) for v in objects) or UNKNOWN
        case "object.__new__":
            made = [v for v in concrete(program, argument(0)) if isinstance(v, Class)]
            return frozenset(Instance(v.path, v.qualname, v.extent) for v in made) or UNKNOWN
        case "property" | "functools.cached_property":
            return frozenset(replace(f, role="property") for f in functions_in(argument(0)))
        case "typing.cast":
            allowed = library.instances(argument(0))
            return allowed if library.is_complete(allowed) else allowed | argument(1)
        case "typing.TypeVar":
            bounds = [value(ref) for key, ref in call.keywords if key == "bound"]
            return type_form(library.instances(union(bounds)) | {TYPE_VARIABLE})
        case "typing.NewType":
            return argument(1)
        case "getattr" | "eval" | "vars" | "globals" | "importlib.import_module" | "__import__":
            return UNKNOWN
    return OPAQUE


def _made_outside(program: Program, name: str, first_argument: Values) -> Values:
    """A package that is asked about a class built on one, as a table's is, may answer with ours."""
    origins = [
        Foreign(cls)
        for cls in first_argument
        if type(cls) is Class
        if classes.lineage(program, cls.path, cls.qualname).has_third_party_base
    ]
    if origins:
        return frozenset(origins)
    is_constructor = name.rpartition(".")[2][:1].isupper()
    return one(Outside(name)) if is_constructor else FOREIGN
