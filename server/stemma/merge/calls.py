"""Calls that one side wrote for a signature which the other side changed."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_HEADER = re.compile(r"\bdef (\w+)(\((?s:.*?)\))[^()\n]*(?:\).*)?:")
_TRANSPARENT = ("classmethod", "staticmethod")
"""Any other decorator may change what a function takes."""


class _Signature(NamedTuple):
    parameters: ast.arguments
    is_bound: bool


def misfit_calls(merged: str, ours: str, theirs: str) -> set[str]:
    """The callees of this file that the merge calls wrongly, although neither side does."""
    our, their = (set(_HEADER.findall(side)) for side in (ours, theirs))
    if {name for name, _ in our - their}.isdisjoint(name for name, _ in their - our):
        return set()
    found = _misfits(merged)
    for side in (ours, theirs):
        found = found and found - _misfits(side)
    return found


def _misfits(text: str) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            module = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return set()
    in_module, found = dict(_functions(module.body)), set()
    for statement in module.body:
        methods = _methods(statement) if isinstance(statement, ast.ClassDef) else {}
        known = in_module | {f"{o}.{n}": s for n, s in methods.items() for o in ("self", "cls")}
        for call in (node for node in ast.walk(statement) if isinstance(node, ast.Call)):
            if (name := _spelled(call.func)) in known and not _fits(call, known[name]):
                found.add(name)
    return found


def _functions(body: Sequence[ast.stmt]) -> Iterator[tuple[str, _Signature]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.decorator_list:
            yield node.name, _Signature(node.args, is_bound=False)
        elif isinstance(node, ast.ClassDef) and (init := _methods(node).get("__init__")):
            yield node.name, init


def _methods(owner: ast.ClassDef) -> dict[str, _Signature]:
    methods = {}
    for node in owner.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = set(map(_spelled, node.decorator_list))
            if decorators.issubset(_TRANSPARENT):
                methods[node.name] = _Signature(node.args, "staticmethod" not in decorators)
    return methods


def _spelled(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _fits(call: ast.Call, signature: _Signature) -> bool:
    takes, keywords = signature.parameters, {keyword.arg for keyword in call.keywords}
    if None in keywords or any(isinstance(value, ast.Starred) for value in call.args):
        return True  # Nothing tells what is unpacked.
    in_order = [parameter.arg for parameter in (*takes.posonlyargs, *takes.args)]
    count = len(call.args) + signature.is_bound
    required = in_order[count : len(in_order) - len(takes.defaults)]
    named = zip(takes.kwonlyargs, takes.kw_defaults, strict=True)
    required += [parameter.arg for parameter, default in named if default is None]
    free = in_order[max(count, len(takes.posonlyargs)) :] + [p.arg for p in takes.kwonlyargs]
    return (
        keywords.issuperset(required)
        and (count <= len(in_order) or takes.vararg is not None)
        and (keywords.issubset(free) or takes.kwarg is not None)
    )
