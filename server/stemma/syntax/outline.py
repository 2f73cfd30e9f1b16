"""The functions and classes that a file defines."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from stemma.syntax.parse import parse_tolerantly, span_of, text_of
from stemma.syntax.source import Position, Source, Span

Kind = Literal["module", "class", "function", "method"]

_HOLDS_STATEMENTS = frozenset(
    {
        "ERROR",
        "block",
        "case_clause",
        "decorated_definition",
        "elif_clause",
        "else_clause",
        "except_clause",
        "finally_clause",
        "for_statement",
        "if_statement",
        "match_statement",
        "module",
        "try_statement",
        "while_statement",
        "with_statement",
    }
)


class Symbol(NamedTuple):
    """A function, class or module. Overloads and a property's accessors are one symbol."""

    path: str
    """From the workspace root, with forward slashes."""
    qualname: str = ""
    """As in `Outer.method.inner`, without `<locals>`. Empty for the module itself."""

    @property
    def name(self) -> str:
        return self.qualname.rpartition(".")[2] or self.path.rpartition("/")[2]

    def __str__(self) -> str:
        return f"{self.path}::{self.qualname}" if self.qualname else self.path


class Definition(NamedTuple):
    qualname: str
    kind: Kind
    span: Span
    """Decorators included."""
    name_span: Span


@lru_cache(maxsize=64)
def outline(source: Source) -> tuple[Definition, ...]:
    """The definitions in source order, as far as the text can be read."""
    return tuple(definition for definition, _ in definitions_in(parse_tolerantly(source)))


def definition_at(source: Source, position: Position) -> Definition | None:
    """The innermost definition whose lines hold the position."""
    around = [d for d in outline(source) if d.span.line <= position.line <= d.span.end_line]
    return around[-1] if around else None


def symbol_at(path: str, source: Source, line: int) -> Symbol:
    """The innermost definition around a line, or else the module."""
    definition = definition_at(source, Position(line, 0))
    return Symbol(path, definition.qualname if definition else "")


def find_definition(source: Source, qualname: str) -> Definition | None:
    """The last definition of that name, which is the one that counts among overloads."""
    return next((d for d in reversed(outline(source)) if d.qualname == qualname), None)


def definitions_in(root: Node) -> Iterator[tuple[Definition, Node]]:
    """Each definition with its node, which is the decorated one where there are decorators."""
    stack: list[tuple[Node, Node, Definition | None]] = [(root, root, None)]
    while stack:
        node, parent, owner = stack.pop()
        if node.type in ("function_definition", "class_definition"):
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name is None or body is None:
                continue
            whole = parent if parent.type == "decorated_definition" else node
            qualname = f"{owner.qualname}.{text_of(name)}" if owner else text_of(name)
            definition = Definition(qualname, _kind(node, owner), span_of(whole), span_of(name))
            yield definition, whole
            stack.append((body, node, definition))
        elif node.type in _HOLDS_STATEMENTS:
            stack.extend((child, node, owner) for child in reversed(node.named_children))


def _kind(node: Node, owner: Definition | None) -> Kind:
    if node.type == "class_definition":
        return "class"
    return "method" if owner and owner.kind == "class" else "function"
