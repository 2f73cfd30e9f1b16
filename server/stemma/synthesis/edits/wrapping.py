"""Edits that put an operation around an expression, or take one away."""

import ast
import builtins
from collections.abc import Iterator

from stemma.synthesis.code.kinds import COLLECTIONS, NUMBERS, SEQUENCES, UNKNOWN, dotted, mismatch
from stemma.synthesis.code.module import nodes
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import ONLY_REMOVES, Change, Changes, replace
from stemma.verify.testing import Splice

# In a template, {0} is the expression as it stands and {1} in parentheses if it needs them.
_CONVERSIONS = {
    "int": ("str({0})", "float({0})"),
    "float": ("int({0})", "round({0})"),
    "str": ("int({0})", "float({0})", "[{0}]", "{1}.encode()"),
    "bytes": ("{1}.decode()",),
    "list": ("tuple({0})", "set({0})", "len({0})", "{1}[0]"),
    "tuple": ("list({0})", "{1}[0]"),
    "set": ("list({0})",),
    "dict": ("list({0})", "{1}.items()", "{1}.values()"),
    "iterator": ("list({0})", "tuple({0})"),
}
_OTHER_CONVERSIONS = ("list({0})", "str({0})", "int({0})", "bool({0})", "[{0}]")
_NUMERIC = ("abs({0})", "-{1}")
_OPERATIONS = {
    "int": _NUMERIC,
    "float": _NUMERIC,
    "str": ("{1}.strip()", "{1}.lower()", "{1}.upper()", "{1}.rstrip()", "repr({0})"),
    "list": ("{1}.copy()", "sorted({0})"),
    "tuple": ("sorted({0})",),
    "set": ("{1}.copy()", "sorted({0})"),
    "dict": ("{1}.copy()", "sorted({0})"),
    "iterator": ("sorted({0})", "reversed({0})"),
    UNKNOWN: ("sorted({0})", "abs({0})"),
}
_EMPTY: dict[str, object] = {"list": [], "dict": {}, "str": "", "int": 0, "tuple": ()}


def unwrap(site: Site) -> Changes:
    module = site.module
    for node in site.operands:
        for cost, part in _parts(node):
            if mismatch(site.kind(node), site.kind(part)) is None:
                cost += 1.5
            caveat = ONLY_REMOVES * isinstance(node, ast.BoolOp | ast.IfExp)
            yield Change(cost, replace(module, node, module.text(part)), caveat)
    for node in site.expressions:
        items = _items(node)
        for index, item in enumerate(items if len(items) > 1 else ()):
            start = module.end(items[index - 1]) if index else module.start(item)
            end = module.end(item) if index else module.start(items[1])
            yield Change(3.8, [Splice(module.path, start, end, "")], ONLY_REMOVES)


def convert(site: Site) -> Changes:
    module = site.module
    for node in _wrappable(site):
        kind = site.kind(node)
        cost = (4.3 if kind in _CONVERSIONS else 5.3) - site.raises("TypeError")
        for template in _CONVERSIONS.get(kind, _OTHER_CONVERSIONS):
            yield Change(cost, _wrapped(site, node, template))
    for node in site.operands:
        if _was_none(site, module.text(node)):
            kind = site.kind(node)
            for empty in _EMPTY.values() if kind not in _EMPTY else [_EMPTY[kind]]:
                text = f"{operand(module.text(node), Level.OR)} or {module.literal(empty)}"
                yield Change(3.5, replace(module, node, text))
        match node:
            case ast.List(elts=[item]) | ast.Tuple(elts=[item]) | ast.Set(elts=[item]):
                yield Change(3, replace(module, node, f"{site.kind(node)}({module.text(item)})"))
            case ast.BinOp(left=left, right=right) if site.raises("TypeError"):
                for template in ("list({0})", "set({0})", "str({0})"):
                    yield Change(
                        5, _wrapped(site, left, template) + _wrapped(site, right, template)
                    )
            case ast.Attribute(value=owner, attr=name) if site.raises("AttributeError"):
                text = f"getattr({module.text(owner)}, {module.literal(name)}, None)"
                yield Change(4, replace(module, node, text))
            case ast.Subscript(value=owner, slice=key) if site.kind(owner) == "dict":
                text = f"{operand(module.text(owner), Level.ATOM)}.get({module.text(key)})"
                yield Change(3.5, replace(module, node, text))


def wrap(site: Site) -> Changes:
    habits = _habits(site)
    for node in _wrappable(site):
        kind = site.kind(node)
        for template in _OPERATIONS.get(kind, ()):
            cost = 4.2 + 0.6 * (kind == UNKNOWN) - 0.4 * template.endswith("copy()")
            yield Change(cost, _wrapped(site, node, template))
        if kind in ("str", UNKNOWN) and (method := _case_compared_with(site, node)):
            yield Change(2.5, _wrapped(site, node, f"{{1}}.{method}()"))
        yield from (Change(5.2, _wrapped(site, node, template)) for template in habits)
    for node in site.operands:
        text = site.module.text(node)
        if site.kind(node) == "callable":
            yield Change(3.5, replace(site.module, node, f"{text}()"))
        elif isinstance(node, ast.Call) and _may_lack_an_await(site, node):
            yield Change(2.5, replace(site.module, node, f"await {text}"))
    if isinstance(site.statement, ast.Expr) and _may_lack_an_await(site, site.statement.value):
        text = site.module.text(site.statement)
        yield Change(2.5, replace(site.module, site.statement.value, f"await {text}"))


def clamp(site: Site) -> Changes:
    """Keeping a number within a bound."""
    module, statement = site.module, site.statement
    targets = [module.text(target) for target in getattr(statement, "targets", ())]
    for node in _wrappable(site):
        if site.kind(node) not in NUMBERS:
            continue
        cost = 4 if module.parent(node) is statement else 5.8
        others = [name for name, kind in site.variables(node).items() if kind in NUMBERS]
        for bound in ("0", *others, "1"):
            unusual = 0 if bound == "0" or bound in targets else 1
            for function in ("max", "min"):
                text = f"{function}({bound}, {module.text(node)})"
                yield Change(cost + unusual, replace(module, node, text))


def grow(site: Site) -> Changes:
    """Bringing in a variable that the expression should have depended on."""
    module = site.module
    for node in site.operands:
        kind, text = site.kind(node), module.text(node)
        is_whole = not isinstance(module.parent(node), ast.BinOp | ast.Subscript | ast.Attribute)
        cost = 4.8 + 1.2 * (not is_whole) + 1.5 * isinstance(node, ast.Constant)
        left, factor = operand(text, Level.SUM), operand(text, Level.PRODUCT)
        for name, other in site.variables(node).items():
            forms: list[tuple[float, str]] = []
            if kind in NUMBERS and other in NUMBERS:
                forms = [(0, f"{left} + {name}"), (0, f"{left} - {name}")]
                forms += [(0.8, f"{factor} {op} {name}") for op in ("*", "/", "//", "%")]
            elif kind in NUMBERS and other in COLLECTIONS:
                forms = [(1.5, f"{left} {op} len({name})") for op in "+-"]
            elif kind == other and kind in SEQUENCES:
                forms = [(0, f"{name} + {factor}"), (0, f"{left} + {name}")]
            elif kind == other == "set":
                forms = [(0, f"{left} {op} {name}") for op in "|&-"]
            elif kind in SEQUENCES and other == "int" and isinstance(node, ast.Name):
                forms = [(0, f"{text}[{name}:]"), (0, f"{text}[:{name}]"), (0.5, f"{text}[{name}]")]
            for extra, new in forms:
                yield Change(cost + extra - (name in site.unread), replace(module, node, new))


def _wrappable(site: Site) -> Iterator[ast.expr]:
    for node in site.operands:
        is_literal = isinstance(
            node, ast.Constant | ast.Tuple | ast.List | ast.Dict | ast.JoinedStr
        )
        is_raised = isinstance(site.module.parent(node), ast.Raise)
        if not (is_literal or is_raised) and site.kind(node) not in ("bool", "none", "callable"):
            yield node


def _wrapped(site: Site, node: ast.expr, template: str) -> list[Splice]:
    text = site.module.text(node)
    return replace(site.module, node, template.format(text, operand(text, Level.ATOM)))


def _habits(site: Site) -> list[str]:
    """The calls of one argument that the function makes elsewhere, as templates."""
    found = []
    for call in nodes(site.scope, ast.Call):
        is_used = not isinstance(site.module.parent(call), ast.Expr | ast.Raise)
        name = dotted(call.func)
        is_simple = len(call.args) == 1 and not call.keywords and not hasattr(builtins, name)
        if (
            name
            and is_used
            and is_simple
            and name.partition(".")[0] not in site.local_names - {"self"}
        ):
            found.append(f"{name}({{0}})")
    return list(dict.fromkeys(found))[:4]


def _case_compared_with(site: Site, node: ast.expr) -> str | None:
    """`lower` or `upper`, if it is compared with strings that are all so."""
    outer = site.module.parent(node)
    others = nodes(outer, ast.Constant) if isinstance(outer, ast.Compare) else []
    texts = "".join(other.value for other in others if isinstance(other.value, str))
    return "lower" if texts.islower() else "upper" if texts.isupper() else None


def _may_lack_an_await(site: Site, node: ast.expr) -> bool:
    is_awaited = isinstance(site.module.parent(node), ast.Await)
    is_async = isinstance(site.function, ast.AsyncFunctionDef)
    return is_async and isinstance(node, ast.Call) and not is_awaited


def _was_none(site: Site, name: str) -> bool:
    seen = (visit.variables.get(name) for visits in site.failing_visits for visit in visits)
    return any(value and value.kind == "none" for value in seen)


def _parts(node: ast.expr) -> list[tuple[float, ast.expr]]:
    match node:
        case ast.BinOp(left=left, right=right):
            return [
                (2.5 if isinstance(gone, ast.Constant) else 3.8, kept)
                for kept, gone in ((left, right), (right, left))
            ]
        case ast.IfExp(body=left, orelse=right) | ast.BoolOp(values=[left, right]):
            return [(3.8, left), (3.8, right)]
        case ast.Call(func=function, args=arguments):
            owner = [(3.3, function.value)] if isinstance(function, ast.Attribute) else []
            return [*owner, *((2.5 + len(arguments) / 2, part) for part in arguments)]
        case ast.Subscript(value=inner) | ast.Attribute(value=inner) | ast.List(elts=[inner]):
            return [(3.5, inner)]
    return []


def _items(node: ast.expr) -> list[ast.expr | ast.keyword]:
    match node:
        case ast.Call(args=arguments, keywords=keywords):
            return [*arguments, *keywords]
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return list(items[:12])
        case ast.BoolOp(values=items) if len(items) > 2:
            return list(items)
    return []
