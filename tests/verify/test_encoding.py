"""The Z3 encoding against real execution, on random programs."""

import random
import time

import z3

from stemma.core.job import Job
from stemma.syntax.source import Source
from stemma.verify.provers.symbolic.machine import Machine
from stemma.verify.provers.symbolic.module import Module
from stemma.verify.provers.symbolic.paths import paths
from stemma.verify.provers.symbolic.search import source_in
from stemma.verify.provers.symbolic.values import Operations, Raised

LEAVES = ["a", "a", "b", "b", "flag", "x", "LIMIT", "0", "1", "2", "-3", "7", "True", "False"]
FORMS = [
    *(f"({{}} {op} {{}})" for op in ("+", "-", "*", "//", "//", "%", "%", "and", "or")),
    *(f"({{}} {op} {{}})" for op in ("<", "<=", ">", ">=", "==", "!=")),
    *("(-{})", "(+{})", "(~int({}))", "int({})", "(not {})", "abs({})", "bool({})", "({} ** 2)"),
    *("({} >> 1)", "({} << 2)", "({} & 3)", "(bool({}) ^ flag)", "(flag & bool({}))"),
    *("min({}, {})", "max({}, {}, {})", "({} if {} else {})", "({} < {} <= {})", "({} or None)"),
    *("({} in (1, {}))", "({} is True)", "({} is not None)", "half({})", "half({}, by={})"),
    *("(({} and None) + 1)", "(({}, {}) == (a, b))", "(y := {})", "y"),
]
STATEMENTS = [
    "x = {}",
    "x //= {}",
    "a, b = divmod({}, {})",
    "assert {} or flag",
    "if {}:\n    return {}",
    "if {}:\n    raise KeyError('no')\nelse:\n    y = {}",
    "try:\n    x = {}\nexcept ArithmeticError:\n    x = {}\nelse:\n    b = {}",
    "for i in range({} % 4):\n    if {}:\n        break\n    x += i\nelse:\n    x = {}",
    "for i in range(3, {} % 5, b % 4 - 2):\n    if {}:\n        continue\n    x -= i",
    "while 0 < b < 4:\n    b -= 1\n    x = {}",
]


def filled(form, dice, depth):
    parts = (
        filled(dice.choice(FORMS), dice, depth - 1)
        if depth and dice.random() < 0.7
        else dice.choice(LEAVES)
        for _ in range(form.count("{}"))
    )
    return form.format(*parts)


def program(body):
    head = "LIMIT = 2 * 3\ndef half(n, by=-2):\n    return n // by\ndef f(a, b, flag):\n    "
    return head + "\n".join(body).replace("\n", "\n    ")


def programs(dice):
    """Each form alone, on booleans and on anything; then random mixtures."""
    for form in FORMS:
        booleans = form.format("flag", "(a > 0)", "1")
        yield program(["x = y = 1", f"return {booleans}, {filled(form, dice, 0)}"])
    for _ in range(50):
        start = dice.choice(["x = y = 1"] * 4 + ["x = 1"])
        statements = [filled(dice.choice(STATEMENTS), dice, 1) for _ in range(2)]
        yield program([start, *statements, filled("return {}, x", dice, 2), "y = 0"])


def real_ending(text, arguments):
    scope = {}
    exec(text, scope)
    try:
        return [repr(item) for item in flat(scope["f"](*arguments))]
    except Exception as error:
        return type(error).__name__


def encoded_ending(text, arguments, context):
    """The arguments are variables, so that the solver works the values out, not Python."""
    path = next(paths(context, Job(), time.monotonic() + 600))
    ops = Operations(path)
    variables = [z3.Int("a", context), z3.Int("b", context), z3.Bool("flag", context)]
    assert all(ops.holds(v == given) for v, given in zip(variables, arguments, strict=True))
    try:
        result = Machine(Module("m.py", Source(text)), ops, 100).call("f", variables, {})
    except Raised as raised:
        return raised.kind.__name__
    model = path.example()
    return [source_in(model, item) for item in flat(result)]


def flat(result):
    return result if isinstance(result, tuple) else [result]


def test_the_encoding_computes_what_python_does(recwarn):
    dice, context, endings = random.Random(6), z3.Context(), set()
    for text in programs(dice):
        for _ in range(2):
            arguments = dice.randint(-9, 9), dice.randint(-3, 3), dice.random() < 0.5
            expected = real_ending(text, arguments)
            assert encoded_ending(text, arguments, context) == expected, (text, arguments)
            endings.add(expected if isinstance(expected, str) else "returned")
    assert endings >= {"returned", "ZeroDivisionError", "TypeError", "KeyError", "AssertionError"}
