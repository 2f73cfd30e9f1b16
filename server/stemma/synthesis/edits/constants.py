"""Edits of literals, and of values that are off by one."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from stemma.synthesis.code.kinds import SEQUENCES, UNKNOWN, dotted
from stemma.synthesis.code.module import nodes
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import Change, Changes, overwrite, replace
from stemma.verify.testing import Splice

_LITERALS_TRIED = 6
_ACCESSES = ast.Subscript | ast.Attribute
_EMPTY = ("None", "0", "False", "True", "[]", "{}", "()")
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)[^{}]*\}")
_PLAIN_STRING = re.compile(r"""(\w*)("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""")


def other_constant(site: Site) -> Changes:
    module = site.module
    for node in site.operands:
        if not isinstance(node, ast.Constant):
            continue
        value = node.value
        whole: ast.expr
        if isinstance(value, bool):
            yield Change(2, replace(module, node, repr(not value)))
        elif isinstance(value, int | float):
            outer = module.parent(node)
            if isinstance(outer, ast.UnaryOp) and isinstance(outer.op, ast.USub):
                whole, value = outer, -value
            else:
                whole = node
            for cost, number in _other_numbers(site, value):
                yield Change(cost, replace(module, whole, repr(number)))
        elif isinstance(value, str):
            yield from _other_strings(site, node, value)
    match site.statement:
        case ast.Return(value=result) | ast.Assign(value=result) if result:
            for text in (*_EMPTY, module.literal("")) if module.text(result) in _EMPTY else ():
                yield Change(3.8, replace(module, result, text))


def format_string(site: Site) -> Changes:
    """A string that names variables in braces, but lacks its `f`."""
    module = site.module
    for node in site.operands:
        if isinstance(node, ast.Constant | ast.JoinedStr):
            start, text = module.start(node), module.text(node)
            offsets = [
                start + len(text[: piece.start()].encode())
                for piece in _PLAIN_STRING.finditer(text)
                if piece[1] in ("", "r") and set(_PLACEHOLDER.findall(piece[2])) & set(site.bound)
            ]
            yield Change(1.5, [Splice(module.path, offset, offset, "f") for offset in offsets])


def off_by_one(site: Site) -> Changes:
    module = site.module
    for node in site.operands:
        parent, kind, text = module.parent(node), site.kind(node), module.text(node)
        if isinstance(node, ast.Constant) or _is_offset(node) or _is_offset(parent):
            continue
        counts = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
        if kind == "int" or (kind == UNKNOWN and counts):
            is_inside_sum = isinstance(parent, ast.BinOp) and isinstance(
                parent.op, ast.Add | ast.Sub
            )
            cost = 4.5 if is_inside_sum else 3.8 if isinstance(parent, ast.Compare) else 3
            for sign in "+-":
                yield Change(cost, replace(module, node, f"{operand(text, Level.SUM)} {sign} 1"))
        elif kind in SEQUENCES and dotted(node) and not isinstance(parent, _ACCESSES):
            is_counted = isinstance(parent, ast.Call) and dotted(parent.func) == "len"
            for part in () if is_counted else ("[1:]", "[:-1]"):
                yield Change(3.8, replace(module, node, text + part))


def _is_offset(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=int())):
            return True
    return False


def _other_numbers(site: Site, value: float) -> Iterator[tuple[float, float]]:
    step_cost = 2.2 if value % 1 == 0 else 5
    yield from ((step_cost, value + 1), (step_cost, value - 1), (3.2, -value))
    yield from ((3.2, type(value)(small)) for small in (0, 1, 2))
    nearby = [constant.value for constant in nodes(site.scope, ast.Constant)]
    for cost, found in ((3.6, nearby), (4.4, site.clues.literals)):
        numbers = {n for n in found if isinstance(n, int | float) and not isinstance(n, bool)}
        nearest = sorted(numbers, key=lambda number: (abs(number - value), number))
        yield from ((cost, number) for number in nearest[:_LITERALS_TRIED])


def _other_strings(site: Site, node: ast.Constant, value: str) -> Changes:
    module = site.module
    nearby = [constant.value for constant in nodes(site.scope, ast.Constant)]
    known = {s for s in (*nearby, *site.clues.literals) if isinstance(s, str) and len(s) < 200}
    likeness = {s: SequenceMatcher(None, value[:200], s).ratio() for s in known - {value}}
    for other in sorted(likeness, key=lambda s: (-likeness[s], len(s), s))[:_LITERALS_TRIED]:
        yield Change(6 - 2.5 * likeness[other], overwrite(module, node, module.literal(other)))
    for failure in site.clues.failures[:2]:
        for actual, expected in (failure.texts, failure.texts[::-1]) if failure.texts else ():
            if mended := _mended(value, actual, expected):
                yield Change(3, overwrite(module, node, module.literal(mended)))


def _mended(literal: str, actual: str, expected: str) -> str | None:
    """What the expected text has where the actual text has the literal."""
    if not literal or literal not in actual:
        return None
    before, *_, after = pieces = actual.split(literal)
    pattern = "(.*)".join(map(re.escape, pieces[:2])) + "".join(
        rf"\1(?:{re.escape(piece)})" for piece in pieces[2:]
    )
    if not (expected.startswith(before) and expected.endswith(after)):
        return None
    found = re.fullmatch(pattern, expected, re.DOTALL)
    return found[1] if found else None
