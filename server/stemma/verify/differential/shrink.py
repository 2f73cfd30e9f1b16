"""Simpler inputs to try in place of one that shows something."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import replace

from stemma.verify.differential.inputs import Input, Step

# Any other call refuses to lose an argument that is needed.
_ACCEPT_ANYTHING = ("dict", "SimpleNamespace")


def simpler_inputs(given: Input, fixed: frozenset[str]) -> Iterator[Input]:
    """The boldest first. Values keep their types, and those in `fixed` stay as they are."""
    steps = given.steps
    for index in range(len(steps) - 1):
        yield replace(given, steps=steps[:index] + steps[index + 1 :])
    *earlier, last = steps
    optional = [argument for argument in last.arguments if argument.parameter.is_optional]
    for kept in _sublists(len(optional)):
        left = [optional[index] for index in kept]
        arguments = tuple(a for a in last.arguments if a in left or a not in optional)
        yield replace(given, steps=(*earlier, last._replace(arguments=arguments)))
    if given.receiver:
        yield from (replace(given, receiver=s) for s in _simpler_sources(given.receiver, fixed))
    for index, step in enumerate(steps):
        for simpler in _simpler_steps(step, fixed):
            yield replace(given, steps=(*steps[:index], simpler, *steps[index + 1 :]))


def _simpler_steps(step: Step, fixed: frozenset[str]) -> Iterator[Step]:
    for index, argument in enumerate(step.arguments):
        first, last = step.arguments[:index], step.arguments[index + 1 :]
        if argument.parameter.is_optional:
            yield step._replace(arguments=first + last)
        for source in _simpler_sources(argument.source, fixed):
            yield step._replace(arguments=(*first, argument._replace(source=source), *last))


def _simpler_sources(source: str, fixed: frozenset[str]) -> Iterator[str]:
    return map(ast.unparse, _simpler(ast.parse(source, mode="eval").body, fixed))


def _simpler(node: ast.expr, fixed: frozenset[str]) -> Iterator[ast.expr]:
    if (source := ast.unparse(node)) in fixed:
        return
    match node:
        case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
            for value in _simpler_constants(ast.literal_eval(source)):
                yield ast.parse(repr(value), mode="eval").body
        case ast.List(items) | ast.Set(items):
            for kept in _sublists(len(items)):
                if kept or isinstance(node, ast.List):
                    yield _with(node, elts=[items[i] for i in kept])
            yield from _simpler_inside(node, "elts", fixed)
        case ast.Tuple():
            yield from _simpler_inside(node, "elts", fixed)
        case ast.Dict(keys, values):
            for kept in _sublists(len(keys)):
                yield ast.Dict([keys[i] for i in kept], [values[i] for i in kept])
            yield from _simpler_inside(node, "keys", fixed)
            yield from _simpler_inside(node, "values", fixed)
        case ast.Call(callee, _, keywords):
            for index, keyword in enumerate(keywords):
                first, last = keywords[:index], keywords[index + 1 :]
                if ast.unparse(callee) not in _ACCEPT_ANYTHING:
                    yield _with(node, keywords=first + last)
                for inner in _simpler(keyword.value, fixed):
                    yield _with(node, keywords=[*first, ast.keyword(keyword.arg, inner), *last])
            yield from _simpler_inside(node, "args", fixed)


def _simpler_inside(node: ast.expr, part: str, fixed: frozenset[str]) -> Iterator[ast.expr]:
    items = getattr(node, part)
    for index, item in enumerate(items):
        for simpler in _simpler(item, fixed):
            yield _with(node, **{part: [*items[:index], simpler, *items[index + 1 :]]})


def _simpler_constants(value: object) -> Iterator[object]:
    match value:
        case True:
            yield False
        case int() if value:
            sign = 1 if value > 0 else -1
            yield from (n for n in (0, 1, -1, 2, 10 * sign, 1000 * sign) if abs(n) < abs(value))
            yield from [-value] * (value < 0)
            size = abs(value)
            yield from (value - sign * (size >> shift) for shift in range(1, size.bit_length()))
        case float() if value:
            rounder = [0.0, 1.0, -1.0, abs(value), *(round(value, n) for n in range(3))]
            rounder += [float(round(value / 2)), float(f"{value:.0e}")]
            yield from (n for n in rounder if _float_size(n) < _float_size(value))
        case str() if value:
            yield from ("".join(value[i] for i in kept) for kept in _sublists(len(value)))
            yield from (value.replace(old, "a") for old in dict.fromkeys(value) if old != "a")
        case bytes() if value:
            yield from (bytes(value[i] for i in kept) for kept in _sublists(len(value)))


def _float_size(number: float) -> tuple[int, float]:
    return len(repr(number)), abs(number)


def _sublists(length: int) -> Iterator[list[int]]:
    """The indices that remain without everything, a half, a quarter and so on."""
    width = length
    while width:
        for start in range(0, length, width):
            yield [*range(start), *range(start + width, length)]
        width //= 2


def _with(node: ast.expr, **parts: object) -> ast.expr:
    changed = copy.copy(node)
    vars(changed).update(parts)
    return changed
