"""Edits that take a statement or a condition from a function that is like this one."""

import ast
import builtins
import re
from difflib import SequenceMatcher

from stemma.syntax.outline import Symbol
from stemma.synthesis.code.donors import Donor
from stemma.synthesis.code.module import is_docstring, last_line, nodes, parameters, stored_names
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import (
    Change,
    Changes,
    insert_before,
    lines_of,
    replace,
    replace_lines,
)

_SIMPLE = ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.Raise
_MOST_LINES = 3
_ALIKE = 0.6


def borrow(site: Site) -> Changes:
    module, statement = site.module, site.statement
    if not (function := site.function):
        return
    own = module.text(function)
    readable = {*site.bound, *module.global_names, *vars(builtins)}
    for donor in site.clues.donors(Symbol(module.path, module.qualname(function))):
        pairs = zip(parameters(donor.function), parameters(function), strict=False)
        names = {theirs: ours for theirs, ours in pairs if theirs not in site.local_names}
        for theirs in nodes(donor.function, ast.stmt):
            part = theirs.test if isinstance(theirs, ast.If | ast.While) else None
            if part and isinstance(statement, ast.If | ast.While) and _fits(part, names, readable):
                text = _renamed(donor.module.text(part), names)
                if "\n" not in text and _are_alike(text, module.text(statement.test)):
                    yield Change(5, replace(module, statement.test, text))
            if not (_is_small(donor, theirs) and _fits(theirs, names, readable)):
                continue
            lines = [_renamed(line, names) for line in lines_of(donor.module, theirs)]
            is_simple = isinstance(theirs, _SIMPLE) and type(theirs) is type(statement)
            if is_simple and _are_alike("\n".join(lines), module.text(statement)):
                yield Change(5, replace_lines(module, statement, lines))
            if lines[0] not in own and not isinstance(theirs, ast.Return | ast.Raise):
                yield Change(5.5, insert_before(module, statement, lines))


def _is_small(donor: Donor, statement: ast.stmt) -> bool:
    return (
        isinstance(statement, _SIMPLE | ast.If)
        and last_line(statement) - statement.lineno < _MOST_LINES
        and donor.module.indent(statement) is not None
        and not is_docstring(statement)
        and not donor.module.text(statement).startswith("elif")
    )


def _fits(node: ast.AST, names: dict[str, str], readable: set[str]) -> bool:
    """Whether all that it reads has a value here."""
    read = {name.id for name in nodes(node, ast.Name)} - set(stored_names(node))
    return {names.get(name, name) for name in read} <= readable


def _renamed(text: str, names: dict[str, str]) -> str:
    """Strings, attributes and keywords stay as they are."""
    token = r"""(['"]).*?\1|\.\w+|\w+=(?!=)|\w+"""
    return re.sub(token, lambda found: names.get(found[0], found[0]), text)


def _are_alike(theirs: str, ours: str) -> bool:
    return theirs != ours and SequenceMatcher(None, theirs, ours).ratio() >= _ALIKE
