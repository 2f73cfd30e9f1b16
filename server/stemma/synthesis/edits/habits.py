"""Edits that treat a value as its module does elsewhere. Forgetting to is a common slip."""

import ast
import builtins
from collections import Counter, defaultdict
from functools import lru_cache

from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import Module, nodes
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import Change, Changes, replace

_HABITS_TRIED = 4
_LONGEST = 40


def habitual_operation(site: Site) -> Changes:
    """`path` becomes `quote(path)`, `path.lower()` or `path.name`."""
    module = site.module
    for node in site.operands:
        text, outer = module.text(node), module.parent(node)
        if not dotted(node) or isinstance(outer, ast.Attribute):
            continue
        habits = _operations(module)[_last_name(node)].most_common(_HABITS_TRIED)
        for (before, after), count in habits:
            new = before + (text if before else operand(text, Level.ATOM)) + after
            if new not in module.text(site.statement).partition("\n")[0]:
                yield Change(4.2 - 0.4 * (count > 1), replace(module, node, new))


def habitual_keywords(site: Site, call: ast.Call) -> list[str]:
    """The keyword arguments that other calls of the same function have, and this one lacks."""
    given = {keyword.arg for keyword in call.keywords}
    found = Counter(
        site.module.text(keyword)
        for other in _calls(site.module)[_last_name(call.func)]
        for keyword in other.keywords
        if keyword.arg not in given and _is_short(site.module, keyword)
        if all(_is_known(site, name.id) for name in nodes(keyword, ast.Name))
    )
    return [text for text, _ in found.most_common(_HABITS_TRIED)]


@lru_cache(maxsize=32)
def _operations(module: Module) -> dict[str, Counter[tuple[str, str]]]:
    """By the name of a value, the text that is put before and after it."""
    found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for node in (*module.nodes_of(ast.Call), *module.nodes_of(ast.Attribute)):
        parent = module.parent(node)
        if isinstance(parent, ast.Expr | ast.Raise) or getattr(parent, "func", None) is node:
            continue
        match node:
            case ast.Call(func=function, args=[subject], keywords=[]) if dotted(subject):
                name = dotted(function)
                if name.partition(".")[0] in ("self", name, *module.global_names) and name:
                    found[_last_name(subject)][f"{name}(", ")"] += 1
            case ast.Call(func=ast.Attribute(value=subject), args=given, keywords=[]):
                if all(isinstance(a, ast.Constant) for a in given) and _is_short(module, node):
                    rest = module.between(module.end(subject), module.end(node))
                    found[_last_name(subject)]["", rest] += 1
            case ast.Attribute(value=subject, attr=name, ctx=ast.Load()):
                found[_last_name(subject)]["", f".{name}"] += 1
    return found


@lru_cache(maxsize=32)
def _calls(module: Module) -> dict[str, list[ast.Call]]:
    found = defaultdict(list)
    for call in module.nodes_of(ast.Call):
        if call.keywords and (name := _last_name(call.func)):
            found[name].append(call)
    return found


def _is_known(site: Site, name: str) -> bool:
    return name in site.bound or name in site.module.global_names or hasattr(builtins, name)


def _is_short(module: Module, node: ast.expr | ast.keyword) -> bool:
    return node.lineno == node.end_lineno and len(module.text(node)) < _LONGEST


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
