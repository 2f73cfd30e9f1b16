"""What a call runs, what it passes, and what comes back."""

from collections.abc import Callable, Iterable, Iterator

from stemma.graph.facts.model import Call, Ref
from stemma.graph.inference import classes, library
from stemma.graph.inference.arguments import CONSTRUCTORS, concrete
from stemma.graph.inference.members import functions_in, members, special_methods
from stemma.graph.inference.program import Program, inference
from stemma.graph.inference.values import (
    NONE,
    OPAQUE,
    UNKNOWN,
    AnyValue,
    Argument,
    Class,
    Container,
    Foreign,
    Function,
    Generator,
    Instance,
    Opaque,
    Outside,
    Row,
    Values,
    container,
    one,
    substituted,
    union,
)

_DEPEND_ON_THE_CALL = frozenset({Instance, Class, Argument, Container, Generator})


def run_by(program: Program, callee: AnyValue) -> list[Function]:
    """The functions that calling a value runs."""
    if type(callee) is Function:
        return [callee]
    if type(callee) is Class:
        return functions_in(_constructors(program, callee))
    return special_methods(program, one(callee), "__call__") if type(callee) is Instance else []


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
    returned = _returns(program, function.path, function.qualname)
    if function.receiver and function.receiver.of:
        promised = _promised(program, function.path, function.qualname)
        returned = substituted(returned | promised, function.receiver.of)
    if _DEPEND_ON_THE_CALL.isdisjoint(map(type, returned)):
        return returned

    def passed(parameter: Argument) -> Iterable[AnyValue]:
        if call is None or value is None:
            return (parameter,)
        refs = [ref for name, ref in passes(program, function, call) if name == parameter.name]
        is_unsure = function.given or any(key[0] == "*" for key, _ in call.keywords)
        return (parameter,) if is_unsure and not refs else union(map(value, refs))

    found: list[AnyValue] = []
    for result in returned:
        if type(result) is Container and result.depth == 1:
            found += container(frozenset(_seen_by(function, result.items, passed)), result.keys)
        elif type(result) in _DEPEND_ON_THE_CALL:
            found += _seen_by(function, (result,), passed)
        else:
            found.append(result)
    return frozenset(found)


def _seen_by(
    function: Function,
    returned: Iterable[AnyValue],
    passed: Callable[[Argument], Iterable[AnyValue]],
) -> list[AnyValue]:
    """Replace the function's `self` and its parameters."""
    found: list[AnyValue] = []
    for result in returned:
        if (type(result) is Instance or type(result) is Class) and result.extent == "self":
            receiver = function.receiver
            if receiver and function.qualname.startswith(f"{result.qualname}."):
                found.append(
                    type(result)(receiver.path, receiver.qualname, receiver.extent, receiver.of)
                )
            else:
                found.append(type(result)(result.path, result.qualname, "declared"))
        elif type(result) is Argument and result.function == function.qualname:
            found += passed(result) if result.path == function.path else (result,)
        elif type(result) is Generator and function.via:
            found.append(Generator(result.path, result.qualname, function.via))
        else:
            found.append(result)
    return found


def results(program: Program, functions: list[Function]) -> Values:
    return union([result_of(program, function, None, None) for function in functions])


def iterators(program: Program, iterables: Values, is_async: bool) -> tuple[list[Function], Values]:
    """The methods that a loop over some objects calls, and what it then draws from."""
    iterables = concrete(program, iterables)
    if Instance not in map(type, iterables):
        return [], iterables
    start, step = ("__aiter__", "__anext__") if is_async else ("__iter__", "__next__")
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
        if type(source) is Container:
            found |= source.items if source.keys is None else source.keys
        elif type(source) is Row:
            found |= union(source.items)
        elif type(source) is Generator:
            found |= _yields(program, source.path, source.qualname)
        elif type(source) is Foreign:
            found |= {source}
        elif type(source) is not Instance:
            found |= OPAQUE if type(source) in (Opaque, Outside) else UNKNOWN
    return found


def declared(program: Program, annotation: Values, value: Callable[[], Values]) -> Values:
    """What an annotation allows, and what flows there if the annotation says too little."""
    allowed = library.instances(annotation)
    if library.is_complete(allowed) and not _has_protocol(program, allowed):
        return allowed
    return allowed | value()


def _has_protocol(program: Program, allowed: Values) -> bool:
    """What fits a protocol need not derive from it, and may be a plain function."""
    for value in allowed:
        if type(value) is Instance:
            if classes.lineage(program, value.path, value.qualname).is_protocol:
                return True
        elif type(value) is Container:
            if _has_protocol(program, value.items):
                return True
        elif type(value) is Row and _has_protocol(program, union(value.items)):
            return True
    return False


@inference
def _constructors(program: Program, cls: Class) -> Values:
    made = Instance(cls.path, cls.qualname, cls.extent)
    names: Iterable[str] = CONSTRUCTORS
    if cls.extent == "exact":
        names = filter(classes.lineage(program, cls.path, cls.qualname).definer, names)
    return union([members(program, made, name) for name in names])


@inference
def _returns(program: Program, path: str, qualname: str) -> Values:
    facts = program.about(path, qualname).functions[qualname]
    if facts.yields is not None:
        return one(Generator(path, qualname))
    if not facts.annotation:
        return program.evaluate(path, facts.returns)
    annotation = program.evaluate(path, facts.annotation)
    return declared(program, annotation, lambda: program.evaluate(path, facts.returns))


@inference
def _promised(program: Program, path: str, qualname: str) -> Values:
    annotation = program.about(path, qualname).functions[qualname].annotation
    return library.instances(program.evaluate(path, annotation))


@inference
def _yields(program: Program, path: str, qualname: str) -> Values:
    facts = program.about(path, qualname).functions[qualname]
    allowed = _promised(program, path, qualname)
    items = union([value.items for value in allowed if isinstance(value, Container)])
    if library.is_complete(items):
        return items
    return items | program.evaluate(path, facts.yields or 0)
