"""Edits that put another variable, attribute, function or known expression in one's place."""

import ast
import builtins
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache

from stemma.core.text import one_line
from stemma.synthesis.code.kinds import COLLECTIONS, UNKNOWN, dotted
from stemma.synthesis.code.module import nodes
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import Change, Changes, overwrite, replace
from stemma.verify.testing import Splice

# Names that do a like job, where spelling would not tell.
_SIBLINGS = [
    set(group.split())
    for group in (
        "min max sum",
        "any all",
        "sorted reversed list tuple set",
        "int float round abs",
        "str repr",
        "floor ceil",
        "isinstance issubclass",
        "append extend add update",
        "pop popleft get",
        "remove discard",
        "keys values items",
        "lower upper title casefold capitalize",
        "startswith endswith",
        "find rfind index",
        "union intersection difference",
        "encode decode",
        "match search fullmatch",
    )
]
_NAMES_TRIED = 6
_MUCH_CODE = 6


def other_variable(site: Site) -> Changes:
    module = site.module
    uses: dict[str, list[ast.expr]] = {}
    for node in site.expressions:
        name = dotted(node)
        if name in site.local_names - {"self"} or ("." in name and name in site.seen.values):
            uses.setdefault(name, []).append(node)
    for name, places in uses.items():
        for other, kind in site.variables(places[0]).items():
            cost = site.misfit(site.kind_of_name(name), kind)
            if other == name or cost is None:
                continue
            cost += 2.8 - 0.6 * _likeness(name, other) - (other in site.unread)
            for node in places:
                is_store = isinstance(getattr(node, "ctx", None), ast.Store)
                yield Change(cost + is_store, overwrite(module, node, other))
            if len(places) > 1:
                yield Change(cost + 0.8, [s for n in places for s in overwrite(module, n, other)])


def other_name(site: Site) -> Changes:
    module = site.module
    for node in site.expressions:
        if isinstance(node, ast.Attribute):
            members = _members(site, node.value)
            if getattr(module.parent(node), "func", None) is node:
                kinds = {m: site.kind_of_name(f"{dotted(node.value)}.{m}") for m in members}
                members = [m for m in members if kinds[m] in ("callable", UNKNOWN)]
            is_missing = _is_missing(site, "AttributeError", node.attr)
            alike = [n for n in nodes(site.scope, ast.Attribute) if n.attr == node.attr]
            for cost, name in _nearest(site, node.attr, members):
                # A name that does not exist is wrong wherever it stands.
                ends = map(module.end, alike if is_missing else [node])
                splices = [Splice(module.path, e - len(node.attr.encode()), e, name) for e in ends]
                yield Change(cost - is_missing, splices)
        elif isinstance(node, ast.Name) and node.id not in site.local_names:
            known = [*module.global_names, *_siblings(node.id)]
            known += [
                name
                for name in site.bound
                if "." not in name and _is_missing(site, "NameError", node.id)
            ]
            for cost, name in _nearest(site, node.id, known):
                yield Change(cost, overwrite(module, node, name))
            if isinstance(site.statement, ast.Raise) and node.id.endswith(("Error", "Exception")):
                for name in site.clues.expected_errors:
                    yield Change(2.5, overwrite(module, node, name))


def other_expression(site: Site) -> Changes:
    """A variable, or an expression that the function has elsewhere."""
    module = site.module
    shapes = ast.Subscript | ast.Call | ast.BinOp | ast.Attribute
    elsewhere = {
        module.text(node): node
        for node in nodes(site.scope, ast.expr)
        if isinstance(node, shapes)
        and node.end_lineno == node.lineno
        and abs(node.lineno - site.statement.lineno) < 30
        and getattr(module.parent(node), "func", None) is not node
        and not isinstance(module.parent(node), ast.Expr | ast.Raise)
        and len(module.text(node)) < 50
    }
    for node in site.expressions:
        is_target = isinstance(getattr(node, "ctx", None), ast.Store)
        if node not in site.operands and not (is_target and isinstance(node, ast.Subscript)):
            continue
        own, kind = module.text(node), site.kind(node)
        is_much = len(nodes(node, ast.expr)) > _MUCH_CODE or node in site.conditions
        caveat = f"it drops all of `{one_line(own, 60)}`" * is_much
        for name, other_kind in site.variables(node).items():
            if not dotted(node) and (cost := site.misfit(kind, other_kind)) is not None:
                cost = 4 + cost / 2 - (name in site.unread)
                yield Change(cost, replace(module, node, name), caveat)
        for text, other in elsewhere.items():
            cost = site.misfit(kind, site.kind(other))
            if is_target and not isinstance(other, ast.Subscript | ast.Attribute):
                continue
            if cost is None or own in text or not site.can_read(other, node):
                continue
            unlike = 0 if type(other) is type(node) else 1.2
            yield Change(4.3 + cost / 2 + unlike, replace(module, node, text), caveat)


def _members(site: Site, owner: ast.expr) -> list[str]:
    members, value = site.seen.members, site.seen.values.get(dotted(owner))
    if value:
        return members.get(value.type, [])
    if (kind := site.kind(owner)) in COLLECTIONS:
        return members.get(kind) or [n for n in dir(getattr(builtins, kind)) if n[0] != "_"]
    return members.get(dotted(owner)) or (sorted(site.module.attribute_names) * (kind == UNKNOWN))


def _nearest(site: Site, name: str, known: Iterable[str]) -> list[tuple[float, str]]:
    siblings = _siblings(name)
    costs = []
    for other in dict.fromkeys(known):
        cost = 2.2 if other in siblings else 6.4 - 4.2 * _likeness(name, other)
        cost -= 0.6 * (other in site.clues.names) + 0.3 * (other in site.module.attribute_names)
        if other != name and cost < 5.6:
            costs.append((max(cost, 2), other))
    return sorted(costs)[:_NAMES_TRIED]


def _siblings(name: str) -> list[str]:
    return sorted(other for group in _SIBLINGS if name in group for other in group)


@lru_cache(maxsize=1 << 14)
def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


def _is_missing(site: Site, error: str, name: str) -> bool:
    return any(f.error == error and repr(name) in f.message for f in site.clues.failures)
