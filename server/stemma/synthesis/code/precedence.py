"""Where an expression needs parentheses, so that a patch has those and no others."""

import ast
import warnings
from enum import IntEnum, auto
from functools import lru_cache


class Level(IntEnum):
    TUPLE = auto()
    CHOICE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    AWAIT = auto()
    ATOM = auto()


_OPERATORS: dict[type[ast.AST], Level] = {
    ast.Or: Level.OR,
    ast.And: Level.AND,
    ast.Not: Level.NOT,
    ast.BitOr: Level.BIT_OR,
    ast.BitXor: Level.BIT_XOR,
    ast.BitAnd: Level.BIT_AND,
    ast.Pow: Level.POWER,
    **dict.fromkeys((ast.LShift, ast.RShift), Level.SHIFT),
    **dict.fromkeys((ast.Add, ast.Sub), Level.SUM),
    **dict.fromkeys((ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod), Level.PRODUCT),
    **dict.fromkeys((ast.USub, ast.UAdd, ast.Invert), Level.SIGN),
}


@lru_cache(maxsize=8192)
def level_of(text: str) -> Level:
    """How tightly the text of an expression binds."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            node = ast.parse(f"(\n{text}\n)", mode="eval").body
    except (SyntaxError, ValueError):
        return Level.ATOM
    if node.lineno == 1:  # It needed the parentheses put around it here.
        return Level.TUPLE
    return _level(node)


def operand(text: str, level: Level) -> str:
    return f"({text})" if level_of(text) < level else text


def needed_level(parent: ast.AST, child: ast.expr) -> int:
    match parent:
        case ast.BinOp(left=left, op=op):
            binds_tighter = (child is left) == isinstance(op, ast.Pow)
            return _level(parent) + binds_tighter
        case ast.BoolOp() | ast.UnaryOp():
            return _level(parent)
        case ast.Compare() | ast.Starred():
            return Level.BIT_OR
        case ast.Attribute() | ast.Await():
            return Level.ATOM
        case ast.Subscript(value=value) | ast.Call(func=value) if child is value:
            return Level.ATOM
        case ast.IfExp(orelse=orelse) if child is not orelse:
            return Level.OR
        case ast.comprehension():
            return Level.OR
        case ast.Subscript() | ast.Return() | ast.Assign() | ast.AugAssign() | ast.Expr():
            return Level.TUPLE
    return Level.CHOICE


def _level(node: ast.AST) -> Level:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op=op):
            return _OPERATORS[type(op)]
        case ast.Compare():
            return Level.COMPARISON
        case ast.IfExp() | ast.Lambda():
            return Level.CHOICE
        case ast.NamedExpr() | ast.Yield() | ast.YieldFrom():
            return Level.TUPLE
        case ast.Await():
            return Level.AWAIT
    return Level.ATOM
