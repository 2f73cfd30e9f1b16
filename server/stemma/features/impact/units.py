"""A file as the units that can change apart: functions, class headers and other statements."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from stemma.syntax.outline import definitions_in
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_IMPORTS = ("import_statement", "import_from_statement")
_ASSIGNMENTS = ("assignment", "augmented_assignment")
_LAYOUT = ("comment", "line_continuation", "(", ")")
_LISTS = ("argument_list", "dictionary", "list", "parameters", "set", "tuple")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "try_statement", "except_clause")


class Unit(NamedTuple):
    kind: Literal["function", "class", "import", "statement"]
    owner: str
    """The qualified name of the definition itself, or of the class around a statement."""
    code: tuple[str, ...]
    """Equal for two units that differ only in comments, docstrings and layout."""
    binds: frozenset[str]
    """The names that it gives a value. As in `uses`, an attribute starts with a dot."""
    uses: frozenset[str]


@lru_cache(maxsize=256)
def units_of(source: Source) -> tuple[Unit, ...]:
    root = parse_tolerantly(source)
    units = list(_statements(root, ""))
    classes = set()
    for definition, node in definitions_in(root):
        qualname = definition.qualname
        outer, _, name = qualname.rpartition(".")
        binds = frozenset([name] if not outer else [f".{name}"] if outer in classes else [])
        body = (node.child_by_field_name("definition") or node).child_by_field_name("body")
        if definition.kind == "class" and body:
            classes.add(qualname)
            units += [_unit("class", qualname, node, binds, body), *_statements(body, qualname)]
        else:
            units.append(_unit("function", qualname, node, binds))
    return tuple(units)


def _statements(block: Node, owner: str) -> Iterator[Unit]:
    for node in block.named_children:
        if node.type in _IMPORTS:
            yield from _imports(node, owner)
        elif node.type not in _DEFINITIONS and not _says_nothing(node):
            names = (f".{name}" if owner else name for name in _bound_names(node))
            yield _unit("statement", owner, node, frozenset(names))


def _imports(node: Node, owner: str) -> Iterator[Unit]:
    """One for each name, so that adding a name does not touch the others."""
    module = node.child_by_field_name("module_name")
    for name in node.children_by_field_name("name") or node.named_children[-1:]:
        words = text_of(name).split()
        code = (text_of(module) if module else "", *words)
        bound = words[-1].partition(".")[0]
        yield Unit(
            "import", owner, code, frozenset([bound]), frozenset(words[:1] if module else [])
        )


def _bound_names(statement: Node) -> Iterator[str]:
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        if node.type in _IMPORTS:
            yield from (name for unit in _imports(node, "") for name in unit.binds)
        elif node.type in _DEFINITIONS and (name := node.child_by_field_name("name")):
            yield text_of(name)
        elif node.type in _ASSIGNMENTS and (left := node.child_by_field_name("left")):
            targets = left.named_children if "pattern" in left.type else [left]
            yield from (text_of(target) for target in targets if target.type == "identifier")
        elif node.type in ("block", "expression_statement", "decorated_definition", *_BRANCHES):
            waiting += node.named_children


def _unit(
    kind: Literal["function", "class", "statement"],
    owner: str,
    top: Node,
    binds: frozenset[str],
    without: Node | None = None,
) -> Unit:
    code: list[str] = []
    uses = set()
    waiting = [(top, 0)]
    while waiting:
        node, depth = waiting.pop()
        if node == without or _says_nothing(node) or _is_spare_comma(node):
            continue
        if node.type == "identifier":
            uses.add(f".{text_of(node)}" if code[-1:] == ["."] else text_of(node))
        if node.child_count == 0 or node.type == "string_content":
            text = text_of(node).replace("\r\n", "\n")
            code.append(text.replace("'", '"') if node.type.endswith(("_start", "_end")) else text)
            continue
        # Brackets leave their mark in the shape of the tree.
        if node.type != "parenthesized_expression":
            code.append(f"{depth} {node.type}")
            depth += 1
        is_inner = kind == "function" and node.type == "block"
        children = (c for c in node.children if not (is_inner and c.type in _DEFINITIONS))
        waiting += reversed([(child, depth) for child in children])
    return Unit(kind, owner, tuple(code), binds, frozenset(uses))


def _says_nothing(node: Node) -> bool:
    """Layout, or a string that stands alone."""
    if node.type == "expression_statement" and node.child_count == 1:
        return node.children[0].type == "string" and not text_of(node).startswith(("f", "F"))
    return node.type in _LAYOUT


def _is_spare_comma(node: Node) -> bool:
    """As against that of `x[1,]`, which changes the meaning."""
    return node.type == "," and node.parent is not None and node.parent.type in _LISTS
