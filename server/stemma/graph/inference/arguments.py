"""What the callers of a function pass for its parameters."""

from collections import defaultdict

from stemma.graph.inference import classes
from stemma.graph.inference.guesses import is_rare
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import (
    NONE,
    UNKNOWN,
    AnyValue,
    Argument,
    Class,
    Function,
    Instance,
    Returning,
    Values,
    union,
)

CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_MOST_FORWARDS = 60
_MOST_OBJECTS = 12
_MOST_FAMILIES = 3
_LARGEST_FAMILY = 60
_MOST_CALLABLES = 120


def concrete(program: Program, values: Values) -> Values:
    """The values, with each parameter replaced by what its callers pass."""
    for value in values:
        if type(value) is Argument:
            if len(values) == 1:
                return _passed(program, value)
            return union([_passed(program, v) if type(v) is Argument else (v,) for v in values])
    return values


def argument_key(path: str, function: str, name: str) -> str:
    """Under it flows what callers pass for a parameter."""
    return f"argument {path}:{function} {name}"


def stray_key(method: str, place: int | str) -> str:
    """Under it flows what is passed, by position or keyword, to a method of an unknown object."""
    return f"stray {method} {place}"


def _passed(program: Program, parameter: Argument) -> Values:
    return _passed_at_last(program, parameter) if program.has_flows else UNKNOWN


@lookup
def _passed_at_last(program: Program, parameter: Argument) -> Values:
    """A parameter that takes very many things says nothing about any one call."""
    seen, pending = {parameter}, [parameter]
    callables: set[AnyValue] = set()
    objects: set[AnyValue] = set()
    while pending:
        if len(seen) > _MOST_FORWARDS:
            return UNKNOWN
        for value in _passed_directly(program, pending.pop()):
            if type(value) is not Argument:
                (callables if type(value) in (Function, Returning, Class) else objects).add(value)
            elif value not in seen:
                seen.add(value)
                pending.append(value)
    return UNKNOWN.union(
        callables if len(callables) <= _MOST_CALLABLES else (),
        objects if len(objects) <= _MOST_OBJECTS else _common_bases(program, objects),
    )


@lookup
def _passed_directly(program: Program, parameter: Argument) -> Values:
    """A call of a method also passes its arguments to the overrides."""
    path, function = parameter.path, parameter.function
    keys, strays = [argument_key(path, function, parameter.name)], NONE
    owner, _, name = function.rpartition(".")
    if name not in CONSTRUCTORS and owner and owner in program.about(path, owner).classes:
        for base in classes.lineage(program, path, owner).bodies[1:]:
            if name in base.members:
                method = f"{base.cls.qualname}.{name}"
                keys.append(argument_key(base.cls.path, method, parameter.name))
        strays = _strays(program, parameter, name)
    return union(map(program.contributed, keys)) | strays


def _strays(program: Program, parameter: Argument, method: str) -> Values:
    """What is passed to a method of that name, if the name says enough."""
    found = program.contributed(stray_key(method, parameter.name))
    facts = program.about(parameter.path, parameter.function).functions[parameter.function]
    names = facts.positional[facts.role != "function" :]
    if parameter.name in names:
        found |= program.contributed(stray_key(method, names.index(parameter.name)))
    return found if found and is_rare(program, method) else NONE


def _common_bases(program: Program, objects: set[AnyValue]) -> list[Instance]:
    """If the objects are of a few small families, for each the class that they all derive from."""
    families: dict[Class, list[list[Class]]] = defaultdict(list)
    for value in objects:
        if type(value) is Instance:
            order = classes.lineage(program, value.path, value.qualname).order
            families[order[-1]].append(order)
    if len(families) > _MOST_FAMILIES:
        return []
    found = []
    for orders in families.values():
        shared = set(orders[0]).intersection(*orders)
        first = min(orders, key=lambda order: (order[0].path, order[0].qualname))
        nearest = next(cls for cls in first if cls in shared)
        if len(classes.kin(program, "below", nearest.path, nearest.qualname)) <= _LARGEST_FAMILY:
            found.append(Instance(nearest.path, nearest.qualname, "declared"))
    return found
