"""Searching all paths of some versions of a function for one on which they end badly."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import z3

from stemma.core.job import Job
from stemma.verify.differential.shapes import Parameter, Shape
from stemma.verify.provers.symbolic.machine import BoundReached, Machine
from stemma.verify.provers.symbolic.module import Module
from stemma.verify.provers.symbolic.paths import paths
from stemma.verify.provers.symbolic.values import Operations, Raised, Value, outside

Ending = Value | Raised
Judge = Callable[[Mapping[str, Ending], Operations], bool | None]
"""True for a bad ending. None for one that says nothing, as when a precondition fails."""


class Result(NamedTuple):
    arguments: list[str | None] | None
    """The source of each argument of a bad ending. None where one is left out."""
    judged_paths: int
    is_complete: bool
    """Whether no path met the bound."""


class Subject(NamedTuple):
    module: Module
    name: str


def search(
    subjects: Mapping[str, Subject],
    parameters: Sequence[Parameter],
    judge: Judge,
    steps: int,
    job: Job,
    deadline: float,
) -> Result:
    """Raises GaveUp. `steps` bounds the loop rounds and calls of each version on a path."""
    judged, is_complete = 0, True
    for path in paths(z3.Context(), job, deadline):  # A context serves one thread only.
        ops = Operations(path)
        given = {p.name: _argument(p.name, p.shape, ops) for p in parameters if _is_given(p, ops)}
        named = {p.name: given[p.name] for p in parameters if p.name in given and p.prefix}
        positional = [value for name, value in given.items() if name not in named]
        try:
            endings = {
                version: _ending(Machine(module, ops, steps), name, positional, named)
                for version, (module, name) in subjects.items()
            }
        except BoundReached:
            is_complete = False
            continue
        is_bad = judge(endings, ops)
        if is_bad and (model := path.example()) is not None:
            sources = [
                source_in(model, given[p.name]) if p.name in given else None for p in parameters
            ]
            return Result(sources, judged, is_complete)
        judged += is_bad is not None
    return Result(None, judged, is_complete)


def same_ending(one: Ending, other: Ending, ops: Operations) -> bool:
    if isinstance(one, Raised) and isinstance(other, Raised):
        return one.kind is other.kind and ops.holds(ops.identical(one.message, other.message))
    return ops.holds(ops.identical(one, other))


def source_in(model: Any, value: Value) -> str:
    if not z3.is_expr(value):
        return repr(value)
    known = model.eval(value, model_completion=True)
    return repr(z3.is_true(known)) if z3.is_bool(known) else str(known.as_long())


def _ending(
    machine: Machine, name: str, positional: list[Value], named: dict[str, Value]
) -> Ending:
    try:
        return machine.call(name, positional, named)
    except Raised as raised:
        return raised


def _is_given(parameter: Parameter, ops: Operations) -> bool:
    return not parameter.is_optional or _either(f"{parameter.name} is given", ops)


def _either(label: str, ops: Operations) -> bool:
    return ops.holds(z3.Bool(label, ops.path.context))


def _argument(name: str, shape: Shape, ops: Operations) -> Value:
    if shape.kind in ("int", "bool"):
        return (z3.Int if shape.kind == "int" else z3.Bool)(name, ops.path.context)
    options: Sequence[Shape | str] = shape.of if shape.kind == "union" else shape.options
    if not options:
        raise outside(f"the type of `{name.split()[0]}`")
    indices = (i for i in range(len(options) - 1) if _either(f"{name} is option {i}", ops))
    chosen = options[index := next(indices, len(options) - 1)]
    if isinstance(chosen, Shape):
        return _argument(f"{name} {index}", chosen, ops)
    try:
        return ops.constant(ast.literal_eval(chosen))
    except ValueError:
        raise outside(f"the type of `{name.split()[0]}`") from None
