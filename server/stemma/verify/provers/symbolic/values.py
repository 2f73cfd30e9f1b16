"""Python's operators on symbolic values. On one path, each value has one known type."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import z3

from stemma.verify.differential.outcomes import Frame
from stemma.verify.provers.symbolic.paths import GaveUp, Path, Term

Value = Any
"""A Z3 integer or boolean, None, a str, a Formatted, or a tuple of values."""

_ARITHMETIC: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_LOGIC: dict[type, Callable[[Term, Term], Term]] = {
    ast.BitAnd: z3.And,
    ast.BitOr: z3.Or,
    ast.BitXor: z3.Xor,
}
_ORDER: dict[type, Callable[[Term, Term], Term]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_LARGEST_POWER = 8
_LARGEST_SHIFT = 256


@dataclass(frozen=True, eq=False)
class Formatted:
    """An f-string. It can only be returned or raised."""

    parts: tuple[Value, ...]


class Raised(Exception):
    """An exception of the program under study."""

    def __init__(self, kind: type[BaseException], message: tuple[Value, ...] | None = None) -> None:
        self.kind = kind
        self.message = message
        """The arguments, if the program wrote them."""
        self.trace: tuple[Frame, ...] = ()


def outside(what: str) -> GaveUp:
    return GaveUp(f"{what} is outside the integer and boolean subset")


class Operations:
    def __init__(self, path: Path) -> None:
        self.path = path

    def constant(self, value: object) -> Value:
        if isinstance(value, bool):
            return z3.BoolVal(value, self.path.context)
        if isinstance(value, int):
            return z3.IntVal(value, self.path.context)
        if value is None or isinstance(value, str):
            return value
        raise outside(f"the {type(value).__name__} {value!r}")

    def truth(self, value: Value) -> Term:
        if isinstance(value, Formatted):
            raise outside("the content of a string")
        if z3.is_expr(value):
            return value if z3.is_bool(value) else value != 0
        return self.constant(bool(value))

    def holds(self, value: Value) -> bool:
        return self.path.branch(self.truth(value))

    def numbers(self, *values: Value) -> list[Term]:
        """A bool counts as an int, and what comes of it is an int."""
        if not all(value is None or z3.is_expr(value) for value in values):
            raise outside("arithmetic on strings and tuples")
        if any(value is None for value in values):
            raise Raised(TypeError)
        one, zero = self.constant(1), self.constant(0)
        return [z3.If(value, one, zero) if z3.is_bool(value) else value for value in values]

    def unary(self, op: ast.unaryop, value: Value) -> Value:
        if isinstance(op, ast.Not):
            return z3.Not(self.truth(value))
        (number,) = self.numbers(value)
        return {ast.UAdd: number, ast.USub: -number, ast.Invert: -number - 1}[type(op)]

    def binary(self, op: ast.operator, left: Value, right: Value) -> Value:
        if type(op) in _LOGIC and z3.is_bool(left) and z3.is_bool(right):
            return _LOGIC[type(op)](left, right)
        a, b = self.numbers(left, right)
        if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](a, b)
        if isinstance(op, ast.FloorDiv | ast.Mod):
            return self.divmod(a, b)[isinstance(op, ast.Mod)]
        known = z3.simplify(b)
        count = known.as_long() if z3.is_int_value(known) else -1
        if isinstance(op, ast.Pow) and 0 <= count <= _LARGEST_POWER:
            return z3.Product(self.constant(1), *[a] * count)
        if isinstance(op, ast.LShift | ast.RShift) and 0 <= count <= _LARGEST_SHIFT:
            return a * (1 << count) if isinstance(op, ast.LShift) else a / (1 << count)
        if isinstance(op, ast.BitAnd) and count >= 0 and not count & (count + 1):
            return a % (count + 1)
        raise outside(f"`{ast.unparse(ast.BinOp(ast.Name('a'), op, ast.Name('b')))}`")

    def divmod(self, a: Term, b: Term) -> tuple[Term, Term]:
        if self.path.branch(b == 0):
            raise Raised(ZeroDivisionError)
        # Z3 rounds down only for a positive divisor: its 7 / -2 is -3, and Python's is -4.
        return (a / b, a % b) if self.path.branch(b > 0) else (-a / -b, -(-a % -b))

    def compare(self, op: ast.cmpop, left: Value, right: Value) -> Term:
        if type(op) in _ORDER:
            return _ORDER[type(op)](*self.numbers(left, right))
        if isinstance(op, ast.Eq | ast.NotEq):
            holds = self.equal(left, right)
        elif isinstance(op, ast.In | ast.NotIn) and isinstance(right, tuple):
            holds = z3.Or(self.constant(False), *(self.equal(left, item) for item in right))
        elif isinstance(op, ast.Is | ast.IsNot) and any(map(_is_singleton, (left, right))):
            holds = self.identical(left, right)
        else:
            raise outside("this use of `is` or `in`")
        return z3.Not(holds) if isinstance(op, ast.NotEq | ast.NotIn | ast.IsNot) else holds

    def equal(self, left: Value, right: Value) -> Term:
        """As `==` has it, for which True is 1."""
        if isinstance(left, Formatted) or isinstance(right, Formatted):
            raise outside("the content of a string")
        if z3.is_expr(left) and z3.is_expr(right):
            return operator.eq(*self.numbers(left, right))
        return self._alike(left, right, self.equal)

    def identical(self, left: Value, right: Value) -> Term:
        """Equal, and of one type. Strings that are formatted in different ways count as not."""
        if isinstance(left, Formatted) and isinstance(right, Formatted):
            return self.identical(left.parts, right.parts)
        if z3.is_expr(left) and z3.is_expr(right):
            return left == right if z3.is_bool(left) == z3.is_bool(right) else self.constant(False)
        return self._alike(left, right, self.identical)

    def _alike(self, left: Value, right: Value, same: Callable[[Value, Value], Term]) -> Term:
        if isinstance(left, tuple) and isinstance(right, tuple):
            return z3.And(self.constant(len(left) == len(right)), *map(same, left, right))
        is_plain = all(value is None or isinstance(value, str) for value in (left, right))
        return self.constant(is_plain and left == right)

    def builtin(self, name: str, arguments: list[Value]) -> Value:
        match name, arguments:
            case "bool", [value]:
                return self.truth(value)
            case "int", [value]:
                return self.numbers(value)[0]
            case "abs", [value]:
                (number,) = self.numbers(value)
                return z3.If(number < 0, -number, number)
            case "divmod", [_, _]:
                return self.divmod(*self.numbers(*arguments))
            case "min" | "max", [best, _, *_]:
                beats = ast.Lt() if name == "min" else ast.Gt()
                for value in arguments[1:]:  # Of equals the first wins, and keeps its type.
                    best = value if self.holds(self.compare(beats, value, best)) else best
                return best
        raise outside(f"this call of `{name}`")


def _is_singleton(value: Value) -> bool:
    return value is None or bool(z3.is_bool(value))
