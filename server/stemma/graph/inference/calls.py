"""What a call runs, what it passes, and what comes back."""

from collections.abc import Callable, Iterator

from stemma.graph.facts.model import Call, Ref
from stemma.graph.inference import classes, library
from stemma.graph.inference.members import functions_in, members, special_methods
from stemma.graph.inference.program import Program, inference, lookup
from stemma.graph.inference.values import (
    NONE,
    OPAQUE,
    UNKNOWN,
    AnyValue,
    Argument,
    Class,
    Container,
    Function,
    Generator,
    Getter,
    Instance,
    Opaque,
    Outside,
    Returning,
    Row,
    Values,
    container,
    one,
    union,
)

_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_MOST_FORWARDS = 60
_MOST_OBJECTS = 12
_MOST_FUNCTIONS = 120


def concrete(program: Program, values: Values) -> Values:
    """The values, with each parameter replaced by what its callers pass."""
    for value in values:
        if type(value) is Argument:
            return union([_passed(program, v) if type(v) is Argument else one(v) for v in values])
    return values


def argument_key(path: str, function: str, name: str) -> str:
    """Under it flows what callers pass for a parameter."""
    return f"argument {path}:{function} {name}"


def run_by(program: Program, callee: AnyValue) -> list[Function]:
    """The functions that calling a value runs."""
    if isinstance(callee, Function):
        return [callee]
    if isinstance(callee, Class):
        made = Instance(callee.path, callee.qualname, callee.extent)
        return [f for name in _CONSTRUCTORS for f in functions_in(members(program, made, name))]
    return special_methods(program, one(callee), "__call__")


def passes(program: Program, function: Function, call: Call) -> Iterator[tuple[str, Ref]]:
    """The parameters of a function, each with an expression that a call gives it."""
    facts = program.about(function.path, function.qualname).functions[function.qualname]
    names = facts.positional[(function.receiver is not None) + function.given :]
    yield from zip(names, call.arguments, strict=False)
    if "*" in facts.keyword_only:
        yield from (("*", ref) for ref in call.arguments[len(names) :])
    for name, ref in call.keywords:
        if name in facts.positional or (name in facts.keyword_only and name != "**"):
            yield name, ref
        elif "**" in facts.keyword_only and name[0] != "*":
            yield "**", ref


def result_of(
    program: Program, function: Function, call: Call | None, value: Callable[[Ref], Values] | None
) -> Values:
    """What a function returns to one call: its own receiver and arguments, not every caller's."""
    if function.via == "wrapper":
        return NONE

    def given(name: str) -> Values | None:
        if call is None or value is None:
            return None
        refs = [ref for passed, ref in passes(program, function, call) if passed == name]
        is_unsure = function.given or any(key[0] == "*" for key, _ in call.keywords)
        return None if is_unsure and not refs else union(map(value, refs))

    def specialised(result: AnyValue) -> Values:
        receiver = function.receiver
        if isinstance(result, Instance | Class) and result.extent == "self":
            if receiver and function.qualname.startswith(f"{result.qualname}."):
                return one(type(result)(receiver.path, receiver.qualname, receiver.extent))
            return one(type(result)(result.path, result.qualname, "declared"))
        if isinstance(result, Argument) and result.function == function.qualname:
            passed = given(result.name) if result.path == function.path else None
            return one(result) if passed is None else passed
        return one(result)

    found: set[AnyValue] = set()
    for result in _returns(program, function.path, function.qualname):
        if isinstance(result, Container) and result.depth == 1:
            found |= container(union(map(specialised, result.items)), result.keys)
        else:
            found |= specialised(result)
    return frozenset(found)


def results(program: Program, functions: list[Function]) -> Values:
    return union([result_of(program, function, None, None) for function in functions])


def attribute(program: Program, owners: Values, name: str) -> Values:
    found: set[AnyValue] = set()
    for owner in concrete(program, owners):
        for member in members(program, owner, name):
            if type(member) is Getter:
                found |= result_of(program, member.function, None, None)
            else:
                found.add(member)
    return frozenset(found)


def iterators(program: Program, iterables: Values, is_async: bool) -> tuple[list[Function], Values]:
    """The methods that a loop over some objects calls, and what it then draws from."""
    start, step = ("__aiter__", "__anext__") if is_async else ("__iter__", "__next__")
    iterables = concrete(program, iterables)
    starts = special_methods(program, iterables, start)
    if not starts:
        steps = special_methods(program, iterables, step)
        return steps, iterables | container(results(program, steps)) if steps else iterables
    made = concrete(program, results(program, starts))
    steps = special_methods(program, made, step)
    return starts + steps, iterables | made | container(results(program, steps))


def elements(program: Program, iterables: Values, is_async: bool = False) -> Values:
    found = NONE
    for source in iterators(program, iterables, is_async)[1]:
        if isinstance(source, Container):
            found |= source.items if source.keys is None else source.keys
        elif isinstance(source, Row):
            found |= union(source.items)
        elif isinstance(source, Generator):
            found |= _yields(program, source.path, source.qualname)
        elif not isinstance(source, Instance):
            found |= OPAQUE if isinstance(source, Opaque | Outside) else UNKNOWN
    return found


def declared(program: Program, annotation: Values, value: Callable[[], Values]) -> Values:
    """What an annotation allows, and what flows there if the annotation says too little."""
    allowed = library.instances(annotation)
    if library.is_complete(allowed) and not any(
        classes.lineage(program, v.path, v.qualname).is_protocol
        for v in allowed
        if isinstance(v, Instance)
    ):
        return allowed
    return allowed | value()


@inference
def _returns(program: Program, path: str, qualname: str) -> Values:
    facts = program.about(path, qualname).functions[qualname]
    if facts.yields is not None:
        return one(Generator(path, qualname))
    annotation = program.evaluate(path, facts.annotation)
    return declared(program, annotation, lambda: program.evaluate(path, facts.returns))


@inference
def _yields(program: Program, path: str, qualname: str) -> Values:
    facts = program.about(path, qualname).functions[qualname]
    allowed = library.instances(program.evaluate(path, facts.annotation))
    items = union([value.items for value in allowed if isinstance(value, Container)])
    if library.is_complete(items):
        return items
    return items | program.evaluate(path, facts.yields or 0)


@lookup
def _passed(program: Program, parameter: Argument) -> Values:
    """A parameter that takes very many things says nothing about any one call."""
    seen, pending = {parameter}, [parameter]
    functions: set[AnyValue] = set()
    objects: set[AnyValue] = set()
    while pending:
        if len(seen) > _MOST_FORWARDS:
            return UNKNOWN
        for value in _passed_directly(program, pending.pop()):
            if not isinstance(value, Argument):
                (functions if isinstance(value, Function | Returning) else objects).add(value)
            elif value not in seen:
                seen.add(value)
                pending.append(value)
    return UNKNOWN.union(
        functions if len(functions) <= _MOST_FUNCTIONS else (),
        objects if len(objects) <= _MOST_OBJECTS else (),
    )


@lookup
def _passed_directly(program: Program, parameter: Argument) -> Values:
    """A call of a method also passes its arguments to the overrides."""
    path, homes = parameter.path, [(parameter.path, parameter.function)]
    owner, _, name = parameter.function.rpartition(".")
    if name not in _CONSTRUCTORS and owner and owner in program.about(path, owner).classes:
        bases = classes.lineage(program, path, owner).order[1:]
        homes += [(base.path, f"{base.qualname}.{name}") for base in bases]
    return union([program.contributed(argument_key(*home, parameter.name)) for home in homes])
