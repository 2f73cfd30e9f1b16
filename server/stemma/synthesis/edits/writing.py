"""Turning an idea for an edit into the characters that change."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stemma.synthesis.code.module import Located, Module, last_line
from stemma.synthesis.code.precedence import Level, level_of, needed_level
from stemma.verify.testing import Splice

_OPERATOR = re.compile(rb"(?:[\s()\\]|#[^\r\n]*)*([^\s()#\\]+(?:[ \t]+(?:not|in)\b)?)")
ONLY_REMOVES = "it only takes code away"


class Change(NamedTuple):
    cost: float
    """How unlikely it is as a fix. One more means about three times less likely."""
    splices: Sequence[Splice]
    caveat: str = ""
    """Why it is doubtful even if it passes the tests."""
    reverses: bool = False
    """Whether it turns a condition into its opposite, so that every run of it changes."""


Changes = Iterator[Change]


def replace(module: Module, node: ast.expr, text: str) -> list[Splice]:
    """Another expression in the node's place, in parentheses only if it needs them."""
    parent, data = module.parent(node), module.source.data
    start, end = module.start(node), module.end(node)
    before, after = data[max(0, start - 200) : start].rstrip(), data[end : end + 200].lstrip()
    is_enclosed = before.endswith(b"(") and after.startswith(b")")
    if isinstance(node, ast.GeneratorExp) and isinstance(parent, ast.Call):
        is_bare = module.end(parent) == end  # Its parentheses are the call's.
        text = f"({text})" if is_bare else text
    elif level_of(text) < needed_level(parent, node) and not is_enclosed:
        text = f"({text})"
    elif is_enclosed and level_of(text) == Level.ATOM and _is_only_grouped(module, node):
        start, end = start - 1, end + 1
    return [Splice(module.path, start, end, text)]


def overwrite(module: Module, node: Located, text: str) -> list[Splice]:
    return [Splice(module.path, module.start(node), module.end(node), text)]


def insert_at(module: Module, offset: int, text: str) -> list[Splice]:
    return [Splice(module.path, offset, offset, text)]


def replace_operator(module: Module, left: ast.expr, text: str) -> list[Splice]:
    """Another operator after this operand."""
    found = _OPERATOR.match(module.source.data, module.end(left))
    if not found:
        return []
    written = re.match(rb"[a-z]+([ \t]+(not|in)\b)?|[-+*/%&|^@<>=!]=?", found[1])
    doubled = re.match(rb"(\*\*|//|<<|>>)=?", found[1])
    token = doubled or written
    return (
        [Splice(module.path, found.start(1), found.start(1) + token.end(), text)] if token else []
    )


def insert_before(module: Module, statement: ast.stmt, lines: Sequence[str]) -> list[Splice]:
    indent = module.indent(statement)
    if indent is None or module.text(statement).startswith("elif"):
        return []
    line = statement.lineno
    while module.source.line(line - 2).startswith(f"{indent}#"):  # Its comment stays with it.
        line -= 1
    return insert_at(module, module.line_start(line), indented(module, lines, indent))


def insert_after(module: Module, statement: ast.stmt, lines: Sequence[str]) -> list[Splice]:
    indent = module.indent(statement)
    if indent is None or module.text(statement).startswith("elif"):
        return []
    end = module.line_start(last_line(statement) + 1)
    is_ended = module.source.data[end - 1 : end] in b"\r\n"
    opening = "" if is_ended else module.source.newline
    return insert_at(module, end, opening + indented(module, lines, indent))


def replace_lines(module: Module, statement: ast.stmt, lines: Sequence[str]) -> list[Splice]:
    """Other statements, or none, in place of one that has its lines to itself."""
    indent = module.indent(statement)
    start, end = module.line_start(statement.lineno), module.line_start(last_line(statement) + 1)
    if indent is None or module.text(statement).startswith("elif"):
        return []
    if module.between(module.end(statement), end).lstrip().startswith(";"):
        return []
    return [Splice(module.path, start, end, indented(module, lines, indent))]


def lines_of(module: Module, statement: ast.stmt) -> list[str]:
    """Its lines, without the indentation that they share."""
    indent = module.indent(statement) or ""
    numbers = range(statement.lineno - 1, last_line(statement))
    return [module.source.line(number).removeprefix(indent) for number in numbers]


def under(module: Module, header: str, lines: Sequence[str]) -> list[str]:
    return [header, *(line and module.indent_unit + line for line in lines)]


def indented(module: Module, lines: Sequence[str], indent: str) -> str:
    return "".join((line and indent + line) + module.source.newline for line in lines)


def _is_only_grouped(module: Module, node: ast.expr) -> bool:
    start, end = module.start(node), module.end(node)
    is_tight = module.source.data[start - 1 : start] + module.source.data[end : end + 1] == b"()"
    return is_tight and isinstance(module.parent(node), ast.BinOp | ast.BoolOp | ast.Compare)
