"""Edits that insert, delete and move whole statements."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from stemma.synthesis.code.kinds import NUMBERS, mismatch
from stemma.synthesis.code.module import (
    Function,
    Module,
    blocks_in,
    is_docstring,
    nodes,
    stored_names,
)
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import (
    ONLY_REMOVES,
    Change,
    Changes,
    insert_after,
    insert_before,
    lines_of,
    overwrite,
    replace_lines,
)

_LEAVES = ast.Return | ast.Raise | ast.Break | ast.Continue
_SIMPLE = ast.Assign | ast.AugAssign | ast.Expr | ast.Delete
_ADDERS = {"list": "append", "set": "add"}
_MERGERS = {"list": "extend", "set": "update", "dict": "update"}


def delete(site: Site) -> Changes:
    module, statement = site.module, site.statement
    if site.function and not isinstance(statement, Function | ast.Pass):
        is_alone = len(module.block_of(statement)) == 1
        cost = 4.5 + is_alone + bool(blocks_in(statement))
        yield Change(cost, replace_lines(module, statement, ["pass"] * is_alone), ONLY_REMOVES)


def move(site: Site) -> Changes:
    """Out of its block, into the block above, or past its neighbour."""
    module, statement = site.module, site.statement
    block, parent = module.block_of(statement), module.parent(statement)
    index, lines = block.index(statement), lines_of(module, statement)
    if not site.function or not (removal := replace_lines(module, statement, [])):
        return
    places = []
    if len(block) > 1 and isinstance(parent, ast.stmt) and parent is not site.function:
        if statement is block[-1]:
            places.append((3.5, insert_after(module, parent, lines)))
        if statement is block[0]:
            places.append((4.2, insert_before(module, parent, lines)))
    if index and not is_docstring(above := block[index - 1]):
        places.append((4.2, insert_before(module, above, lines)))
        if not isinstance(above, Function):
            places += [(4.5, insert_after(module, b[-1], lines)) for b in blocks_in(above)]
    if index + 1 < len(block) and isinstance(below := block[index + 1], ast.For | ast.While):
        places.append((4.2, insert_before(module, below.body[0], lines)))
    yield from (Change(cost, removal + insertion) for cost, insertion in places if insertion)


def insert(site: Site) -> Changes:
    module, statement = site.module, site.statement
    if not site.function:
        return
    variables = site.variables()
    for cost, line in _new_statements(site, variables):
        yield Change(cost, insert_before(module, statement, [line]))
    if statement is module.block_of(statement)[-1] and not isinstance(statement, _LEAVES):
        variables |= {name: site.kind_of_name(name) for name in stored_names(statement)}
        for cost, line in _new_statements(site, variables):
            yield Change(cost, insert_after(module, statement, [line]))
        for line in ("break", "continue") if site.is_in_loop else ("return",):
            yield Change(4.5, insert_after(module, statement, [line]))


def initialise(site: Site) -> Changes:
    """A first value for a variable that some path leaves unbound."""
    module, function = site.module, site.function
    if not function:
        return
    first = next(node for node in function.body if not is_docstring(node))
    place = module.path, site.statement.lineno
    for failure in site.clues.failures:
        named = re.search(r"'(\w+)'", failure.message)
        if failure.error == "UnboundLocalError" and named and place in failure.frames:
            for value in ("None", "[]", "0", "False", "{}", module.literal("")):
                yield Change(2, insert_before(module, first, [f"{named[1]} = {value}"]))


def rebind(site: Site) -> Changes:
    """Changing an object in place, against binding the name to a new one."""
    module, statement = site.module, site.statement
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method), args=given)):
            target = module.text(owner)
            if method in _MERGERS.values() and len(given) == 1:
                yield Change(4, overwrite(module, statement, f"{target} = {module.text(given[0])}"))
            elif target != "self":
                yield Change(
                    4, overwrite(module, statement, f"{target} = {module.text(statement)}")
                )
        case ast.Assign(targets=[owner], value=value):
            target, text = module.text(owner), module.text(value)
            if text.startswith(f"{target}."):
                yield Change(4, overwrite(module, statement, text))
            elif target in site.bound and (merger := _MERGERS.get(site.kind(owner))):
                yield Change(4, overwrite(module, statement, f"{target}.{merger}({text})"))
    for name, kind in site.variables().items():
        if kind == "iterator" and name in map(module.text, site.operands):
            yield Change(4, insert_before(module, statement, [f"{name} = list({name})"]))


def _new_statements(site: Site, variables: dict[str, str]) -> Iterator[tuple[float, str]]:
    module, scope = site.module, site.scope
    stores = stored_names(site.outermost_scope)
    for name, kind in variables.items():
        # A variable that starts out blank and never changes is waiting for such a statement.
        idle = 1.2 * (stores.count(name) == 1 and _starts_blank(site, name))
        item = site.seen.values[name].item if name in site.seen.values else None
        for other, other_kind in variables.items():
            if other == name:
                continue
            if kind in _ADDERS:
                seen = site.seen.values.get(other)
                unfit = 0.3 if not item else 0 if seen and seen.kind == item else 2
                yield 4.8 + unfit - idle, f"{name}.{_ADDERS[kind]}({other})"
            if (unfit_kind := mismatch(kind, other_kind)) is not None:
                yield 5.5 + unfit_kind - idle, f"{name} = {other}"
        if kind in NUMBERS:
            yield from ((5.6 - idle, f"{name} {step}") for step in ("+= 1", "-= 1", "= 0"))
        elif kind == "bool":
            yield from ((5.2 - idle, f"{name} = {flag}") for flag in (True, False))
        elif kind == "list":
            yield from ((6, f"{name}.{method}()") for method in ("pop", "sort", "reverse", "clear"))
        elif name in site.seen.values:
            members = site.seen.members.get(site.seen.values[name].type, ())
            yield from ((5.4, f"{name}.{m}()") for m in members if m in _commands(module))
    for known in nodes(scope, ast.stmt):
        is_short = known.lineno == known.end_lineno and not is_docstring(known)
        if isinstance(known, _SIMPLE) and is_short and site.can_read(known):
            yield 5.3 + abs(known.lineno - site.statement.lineno) / 40, module.text(known)
    yield from ((5.8, line) for line in _habits_of(module, module.parent(scope)))


@lru_cache(maxsize=32)
def _commands(module: Module) -> set[str]:
    """Methods that are called only for their effect, and so are easily forgotten."""
    found = {"clear", "close", "flush"}
    for statement in module.statements:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=[], keywords=[])):
                found.add(name)
    return found


def _starts_blank(site: Site, name: str) -> bool:
    code = site.module.text(site.outermost_scope)
    blank = rf"\b{re.escape(name)} = (None|0|False|True|\[\]|set\(\))\s"
    return bool(re.search(blank, code)) and not re.search(rf"\b{name}\.(append|add)\(", code)


@lru_cache(maxsize=32)
def _habits_of(module: Module, owner: ast.AST) -> list[str]:
    """What the methods of a class do to `self` alone, such as resetting a cache."""
    found = [
        module.text(node)
        for node in (nodes(owner, ast.stmt) if isinstance(owner, ast.ClassDef) else ())
        if isinstance(node, _SIMPLE)
        and node.lineno == node.end_lineno
        and {name.id for name in nodes(node, ast.Name)} == {"self"}
    ]
    return sorted(dict.fromkeys(found), key=found.count, reverse=True)[:6]
