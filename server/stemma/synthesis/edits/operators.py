"""Edits of operators, and of the order of operands."""

import ast
from itertools import combinations

from stemma.synthesis.code.kinds import NUMBERS, UNKNOWN, dotted, kind_of, mismatch
from stemma.synthesis.code.module import nodes
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.writing import Change, Changes, overwrite, replace, replace_operator
from stemma.verify.testing import Splice

SYMBOLS: dict[type[ast.AST], str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.LShift: "<<",
    ast.RShift: ">>",
}
# Operators that are mistaken for each other, with the cost of that. The first group counts.
_CONFUSED = (
    (1.0, ("<", "<=")),
    (1.0, (">", ">=")),
    (1.5, ("==", "!=")),
    (1.5, ("is", "is not")),
    (1.5, ("in", "not in")),
    (1.8, ("<", ">")),
    (1.8, ("<=", ">=")),
    (2.3, ("<", "<=", ">", ">=", "==")),
    (2.8, ("<", "<=", ">", ">=", "!=")),
    (3.0, ("is", "==")),
    (3.0, ("is not", "!=")),
    (4.0, ("==", "in")),
    (1.5, ("+", "-")),
    (1.5, ("/", "//")),
    (2.0, ("&", "|", "^")),
    (2.0, ("<<", ">>")),
    (2.8, ("+", "-", "*", "/", "//", "%")),
    (3.5, ("*", "**", "^")),
    (4.0, ("-", "|", "&")),
)
_OPPOSITES = ({"==", "!="}, {"is", "is not"}, {"in", "not in"}, {"<", ">="}, {">", "<="})
_KEYWORDS = {"break": "continue", "continue": "break", "if": "while", "while": "if", "elif": "if"}


def other_operator(site: Site) -> Changes:
    module = site.module
    for node in site.expressions:
        if isinstance(node, ast.Compare):
            for left, op in zip([node.left, *node.comparators], node.ops, strict=False):
                # What was only tested for equality seldom has a meaningful order.
                is_unordered = isinstance(op, ast.Eq | ast.NotEq) and any(
                    site.kind(side) not in NUMBERS | {UNKNOWN} for side in (left, *node.comparators)
                )
                for text, cost in _alternatives(op).items():
                    odd = 4 * (is_unordered and text[0] in "<>")
                    reverses = {text, SYMBOLS[type(op)]} in _OPPOSITES
                    yield Change(cost + odd, replace_operator(module, left, text), "", reverses)
        elif isinstance(node, ast.BinOp) and site.kind(node) not in ("str", "list", "tuple"):
            for text, cost in _alternatives(node.op).items():
                yield Change(cost, replace_operator(module, node.left, text))
        elif isinstance(node, ast.BoolOp):
            text = "or" if isinstance(node.op, ast.And) else "and"
            each = [replace_operator(module, left, text) for left in node.values[:-1]]
            yield Change(1.8, [splice for splices in each for splice in splices])
            yield from (Change(3, splices) for splices in each)
    match site.statement:
        case ast.AugAssign(target=target, op=step):
            for text, cost in (_alternatives(step) | {"": 2.5}).items():
                yield Change(cost, replace_operator(module, target, f"{text}="))
        case ast.Assign(targets=[target]) if module.text(target) in site.bound:
            yield Change(3, replace_operator(module, target, "+="))


def other_keyword(site: Site) -> Changes:
    module, statement = site.module, site.statement
    start, text = module.start(statement), module.text(statement)
    is_last = statement is module.block_of(statement)[-1]
    if isinstance(statement, ast.Break | ast.Continue):
        yield Change(2, overwrite(module, statement, _KEYWORDS[text]))
    elif isinstance(statement, ast.If | ast.While):
        word = next(word for word in _KEYWORDS if text.startswith(word))
        yield Change(4, [Splice(module.path, start, start + len(word), _KEYWORDS[word])])
    elif isinstance(statement, ast.Return) and site.is_in_loop:
        yield from (Change(4, overwrite(module, statement, w)) for w in ("continue", "break"))
    elif isinstance(statement, ast.Expr) and is_last and not text.startswith("yield "):
        yield Change(3.5, overwrite(module, statement, f"return {text}"))


def negation(site: Site) -> Changes:
    module = site.module
    for node in site.operands:
        is_clause = node in site.conditions or isinstance(module.parent(node), ast.BoolOp)
        if isinstance(node, ast.UnaryOp):
            reverses = isinstance(node.op, ast.Not)
            yield Change(2, replace(module, node, module.text(node.operand)), "", reverses)
        elif (is_clause or site.kind(node) == "bool") and not isinstance(
            node, ast.Compare | ast.Constant
        ):
            text = f"not {operand(module.text(node), Level.NOT)}"
            yield Change(2.5, replace(module, node, text), reverses=True)


def none_test(site: Site) -> Changes:
    """Being empty or zero, against being None."""
    module = site.module
    for node in site.operands:
        parent = module.parent(node)
        is_clause = node in site.conditions or (
            isinstance(parent, ast.BoolOp) and parent in site.conditions
        )
        match node:
            case ast.Name() | ast.Attribute() if is_clause:
                text = f"{module.text(node)} is not None"
            case ast.UnaryOp(op=ast.Not(), operand=ast.Name() | ast.Attribute() as subject):
                text = f"{module.text(subject)} is None"
            case ast.Compare(left=subject, ops=[op], comparators=[ast.Constant(value=None)]):
                text = "not " * isinstance(op, ast.Is | ast.Eq) + module.text(subject)
            case ast.BoolOp(op=ast.Or(), values=[ast.Name() | ast.Attribute() as subject, other]):
                name, default = module.text(subject), operand(module.text(other), Level.OR)
                text = f"{default} if {name} is None else {name}"
            case _:
                continue
        if not _is_a_flag(site, node.operand if isinstance(node, ast.UnaryOp) else node):
            yield Change(2.2, replace(module, node, text))


def _is_a_flag(site: Site, node: ast.expr) -> bool:
    """A variable that only ever gets a truth value is never None."""
    scope = site.outermost_scope
    if not isinstance(node, ast.Name) or any(a.arg == node.id for a in nodes(scope, ast.arg)):
        return False
    names = (name for name in nodes(scope, ast.Name) if name.id == node.id)
    stores = [site.module.parent(name) for name in names if isinstance(name.ctx, ast.Store)]
    return bool(stores) and all(
        isinstance(store, ast.Assign)
        and not isinstance(store.value, ast.BoolOp | ast.IfExp)
        and kind_of(store.value, {}) == "bool"
        for store in stores
    )


def other_order(site: Site) -> Changes:
    module = site.module
    for node in site.expressions:
        for one, other in combinations(_exchangeable(site, node), 2):
            cost = mismatch(site.kind(one), site.kind(other))
            first, second = module.text(one), module.text(other)
            if first != second:
                splices = replace(module, one, second) + replace(module, other, first)
                is_in_place = _is_named_for_its_place(site, node, one)
                yield Change((4 if cost is None else 2 + cost / 2) + 3 * is_in_place, splices)
        match node:
            case ast.Slice(lower=bound, upper=None, step=None) if bound:
                yield Change(3, overwrite(module, node, f":{module.text(bound)}"))
            case ast.Slice(lower=None, upper=bound, step=None) if bound:
                yield Change(3, overwrite(module, node, f"{module.text(bound)}:"))


def other_grouping(site: Site) -> Changes:
    """`a + b * c` becomes `(a + b) * c`, and back."""
    module = site.module
    for node in site.expressions:
        match node:
            case (
                ast.BinOp(left=first, right=ast.BinOp(left=last) as inner)
                | ast.BoolOp(values=[first, ast.BoolOp(values=[last, *_]) as inner])
            ):
                pass
            case (
                ast.BinOp(left=ast.BinOp(right=first) as inner, right=last)
                | ast.BoolOp(values=[ast.BoolOp(values=[*_, first]) as inner, last])
            ):
                pass
            case _:
                continue
        start, end = module.start(inner), module.end(inner)
        if module.between(start - 1, start) + module.between(end, end + 1) == "()":
            yield Change(3.5, [Splice(module.path, start - 1, end + 1, module.text(inner))])
        else:
            start, end = module.start(first), module.end(last)
            yield Change(3, [Splice(module.path, start, end, f"({module.between(start, end)})")])


def _alternatives(op: ast.AST) -> dict[str, float]:
    symbol = SYMBOLS[type(op)]
    groups = [(cost, group) for cost, group in reversed(_CONFUSED) if symbol in group]
    return {other: cost for cost, group in groups for other in group if other != symbol}


def _is_named_for_its_place(site: Site, call: ast.expr, argument: ast.expr) -> bool:
    if not isinstance(call, ast.Call):
        return False
    callee = site.clues.signatures.get(dotted(call.func).rpartition(".")[2])
    names = [a.arg for a in callee.args.args if a.arg not in ("self", "cls")] if callee else []
    return (argument, dotted(argument)) in zip(call.args, names, strict=False)


def _exchangeable(site: Site, node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(op=ast.Add() | ast.Mult()) if site.kind(node) in NUMBERS:
            return []
        case ast.BinOp(left=left, right=right) | ast.IfExp(body=left, orelse=right):
            return [left, right]
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[right]):
            return [left, right] if site.kind(left) in (site.kind(right), UNKNOWN) else []
        case ast.Call(args=parts) | ast.Tuple(elts=parts) | ast.BoolOp(values=parts):
            return parts[:5]
    return []
