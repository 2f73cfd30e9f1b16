"""Reading from the way a module uses an unannotated name that it must be a record."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stemma.syntax.source import Source
from stemma.verify.differential.shapes import Parameter, Shape, is_keyword_argument

IMPORTS = {"SimpleNamespace": "from types import SimpleNamespace"}

_DEEPEST = 4
_KEEP_THE_ITEMS = ("sorted", "reversed", "list", "tuple", "iter")


@dataclass(eq=False)
class _Use:
    keys: dict[str, "_Use"] = field(default_factory=dict)
    attributes: dict[str, "_Use"] = field(default_factory=dict)
    items: list["_Use"] = field(default_factory=list)
    """What is done with its elements, under each name that they get."""
    is_condition: bool = False
    is_value: bool = False


class Records:
    """Names count across the whole file, since a record keeps its name when it is handed on."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._uses: dict[str, _Use] = {}
        for text in dict.fromkeys(source.text for source in sources):
            try:
                with warnings.catch_warnings(action="ignore"):
                    self._read(ast.parse(text))
            except (SyntaxError, ValueError, RecursionError):
                continue

    def shape(self, unknown: Shape) -> Shape:
        """The types of its fields are unknown in turn."""
        return _shape([self._named(unknown.name)], unknown.name, _DEEPEST)

    def _read(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        conditions = {part for node in nodes for part in _conditions_of(node)}
        for node in nodes:
            match node:
                case ast.For(ast.Name(name), source) | ast.comprehension(ast.Name(name), source):
                    self._use(source).items.append(self._named(name))
                case ast.Call(_, [source], [ast.keyword("key", ast.Lambda(parameters)), *_]):
                    self._use(source).items += [self._named(p.arg) for p in parameters.args]
                case ast.Name(ctx=ast.Load()) | ast.Subscript() | ast.Call() | ast.Attribute():
                    use = self._use(node) if node not in called else _Use()
                    use.is_condition |= node in conditions
                    use.is_value |= node not in conditions

    def _named(self, name: str) -> _Use:
        return self._uses.setdefault(name, _Use())

    def _use(self, node: ast.expr) -> _Use:
        match node:
            case ast.Name(name):
                return self._named(name)
            case ast.Subscript(owner, ast.Constant(str(key))) | ast.Call(
                ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]
            ):
                return self._use(owner).keys.setdefault(key, _Use())
            case ast.Subscript(owner, ast.Slice()):
                return self._use(owner)
            case ast.Subscript(owner, ast.Constant(int()) | ast.UnaryOp()):
                self._use(owner).items.append(item := _Use())
                return item
            case ast.Attribute(owner, name) if not name.startswith("__"):
                return self._use(owner).attributes.setdefault(name, _Use())
            case ast.Call(ast.Name(name), [source]) if name in _KEEP_THE_ITEMS:
                return self._use(source)
        return _Use()


def _shape(uses: list[_Use], name: str, depth: int) -> Shape:
    for callee, spelling, tables in (
        ("dict", "{}[{!r}]", [use.keys for use in uses]),
        ("SimpleNamespace", "{}.{}", [use.attributes for use in uses]),
    ):
        keys = dict.fromkeys(key for table in tables for key in table if is_keyword_argument(key))
        if keys and depth:
            inner = {key: [table[key] for table in tables if key in table] for key in keys}
            fields = (
                Parameter(key, _shape(inner[key], spelling.format(name, key), depth - 1), f"{key}=")
                for key in keys
            )
            return Shape("call", name=callee, parameters=tuple(fields))
    if (items := list(dict.fromkeys(item for use in uses for item in use.items))) and depth:
        item = _shape(items, f"{name}[]", depth - 1)
        if item.kind != "unknown":
            return Shape("list", (item,))
    if any(use.is_condition for use in uses) and not any(use.is_value for use in uses):
        return Shape("bool")
    return Shape("unknown", name=name)


def _conditions_of(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions of which only the truth is asked."""
    waiting: list[ast.expr] = []
    match node:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
            waiting = [test]
        case ast.comprehension(ifs=tests):
            waiting = [*tests]
    for part in waiting:
        waiting += part.values if isinstance(part, ast.BoolOp) else []
        yield part
