"""The rough type of an expression, from the values that its variables were seen to hold."""

import ast
from collections.abc import Mapping

from stemma.verify.testing import Value

UNKNOWN = "unknown"
NUMBERS = frozenset({"int", "float"})
SEQUENCES = frozenset({"str", "bytes", "list", "tuple"})
COLLECTIONS = SEQUENCES | {"dict", "set"}

_RESULTS = {
    name: kind
    for kind, names in {
        "int": "len int ord round hash index count find rfind bit_length ceil floor",
        "float": "float sqrt log total_seconds",
        "bool": "bool isinstance issubclass hasattr callable any all startswith endswith "
        "issubset issuperset isdisjoint isdigit isalpha isspace",
        "str": "str repr chr format join strip lstrip rstrip lower upper title decode",
        "bytes": "bytes encode",
        "list": "list sorted split rsplit splitlines",
        "tuple": "tuple divmod partition rpartition",
        "dict": "dict",
        "set": "set frozenset union intersection difference",
        "iterator": "range enumerate zip map filter reversed iter keys values items",
    }.items()
    for name in names.split()
}
_DISPLAYS: dict[type[ast.AST], str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Tuple: "tuple",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.GeneratorExp: "iterator",
    ast.JoinedStr: "str",
    ast.Compare: "bool",
    ast.Lambda: "callable",
}


def kind_of(node: ast.expr, values: Mapping[str, Value]) -> str:
    match node:
        case ast.Constant(value=value):
            return "none" if value is None else type(value).__name__
        case ast.Name() | ast.Attribute():
            seen = values.get(dotted(node))
            return kind_of_value(seen) if seen else UNKNOWN
        case ast.UnaryOp(op=ast.Not()):
            return "bool"
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner, slice=ast.Slice()):
            return kind_of(inner, values)
        case ast.Subscript(value=inner):
            seen = values.get(dotted(inner))
            return "str" if seen and seen.kind == "str" else _item_kind(seen)
        case ast.BinOp(left=left, right=right):
            kinds = [kind_of(left, values), kind_of(right, values)]
            return min(kinds, key=lambda kind: (kind == UNKNOWN, kind in NUMBERS, kind == "int"))
        case ast.BoolOp(values=[*_, last]) | ast.IfExp(body=last):
            return kind_of(last, values)
        case ast.Call(func=ast.Name(id="min" | "max" | "abs"), args=[first, *others]):
            kinds = [kind_of(argument, values) for argument in (first, *others)]
            return next((kind for kind in kinds if kind in NUMBERS), UNKNOWN)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return _RESULTS.get(name, UNKNOWN)
    return _DISPLAYS.get(type(node), UNKNOWN)


def kind_of_value(value: Value) -> str:
    return value.type if value.kind == "object" else value.kind


def mismatch(one: str, other: str) -> float | None:
    """The cost of putting one kind in place of the other, or None if it makes no sense."""
    if UNKNOWN in (one, other) or "none" in (one, other):
        return 1
    if one == other:
        return 0
    iterables = (COLLECTIONS | {"iterator"}) - {"str", "bytes"}
    if {one, other} <= NUMBERS:
        return 0.3
    return 1.5 if {one, other} <= iterables or (one[0].isupper() and other[0].isupper()) else None


def dotted(node: ast.AST) -> str:
    """`a.b.c` for such an expression, and nothing for any other."""
    if isinstance(node, ast.Attribute):
        return (owner := dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _item_kind(value: Value | None) -> str:
    return value.item if value and value.item and value.item != "object" else UNKNOWN
