"""A block as a row of items: statements, clauses, decorators and comments, in whole lines."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from stemma.merge.lines import indent_of, split_lines
from stemma.merge.phrases import EXTRAS, Phrase
from stemma.syntax.parse import text_of

DEFINITIONS = ("function_definition", "class_definition")
IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_HAS_CLAUSES = ("if_statement", "for_statement", "while_statement", "try_statement")
_LATER_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause")
_RECORD = re.compile(r"@(?:\w+\.)?(?:dataclass|define|frozen|s)\b|\bNamedTuple\b")
_PARAGRAPH = re.compile(rb"(?:[ \t\f]*\S.*\n)+")


class Block(NamedTuple):
    items: list["Item"]
    tail: str
    """The blank lines after the last item."""

    @property
    def text(self) -> str:
        return "".join(item.gap + item.text for item in self.items) + self.tail

    @property
    def indent(self) -> str | None:
        return next((indent_of(item.text) for item in self.items if item.node), None)


class Suite(NamedTuple):
    """A definition or one clause."""

    decorators: Block
    header: Phrase
    body: Block


class Item:
    def __init__(self, phrase: Phrase, gap: str, node: Node | None, is_clause: bool) -> None:
        self.phrase, self.text, self.node = phrase, phrase.text, node
        self.gap = gap
        """The blank lines before it."""
        self._is_clause = is_clause
        self._inner = node and (node.child_by_field_name("definition") or node)

    @cached_property
    def kind(self) -> str:
        if self._inner is None:
            return self.phrase.kind
        if self._inner.type in IMPORTS:
            return "import"
        first = self._inner.children[0].type if self._inner.child_count == 1 else ""
        if self._inner.type == "expression_statement" and first in ("string", "assignment"):
            return first
        return self._inner.type

    @property
    def is_definition(self) -> bool:
        return self.kind in DEFINITIONS

    @cached_property
    def name(self) -> str:
        """What it defines or assigns to, if anything."""
        if self._inner and self.is_definition:
            return text_of(self._inner.child_by_field_name("name") or self._inner)
        if self._inner and self.kind == "assignment":
            return text_of(self._inner.children[0].children[0])
        return ""

    def clauses(self) -> Block | None:
        """The `if`, `elif` and `else` of an `if` statement, and the like."""
        if self._is_clause or self.node is None or self.node.type not in _HAS_CLAUSES:
            return None
        later = [node for node in self.node.children if node.type in _LATER_CLAUSES]
        first = self.node.children[: self.node.children.index(later[0]) if later else None]
        rows = [(self.node, first), *((node, [node]) for node in later)]
        return _block(self.phrase.data, self.phrase.start, self.phrase.end, rows, is_clause=True)

    def suite(self) -> Suite | None:
        """None for a simple statement. A body on the line of its header is a part of that."""
        if self.node is None or self._inner is None:
            return None
        data, nodes = self.phrase.data, self._inner.children
        place = next((i for i, node in enumerate(nodes) if node.type == "block"), None)
        if place is None:
            return None
        header = [node for node in nodes[:place] if node.type not in EXTRAS]
        body = _statements(nodes[place])
        if not body or body[0].start_byte < _lines_around(data, header)[1]:
            header, body = nodes, []
        start, end = _lines_around(data, [node for node in header if node.type not in EXTRAS])
        decorators = [node for node in self.node.children if node.type == "decorator"]
        return Suite(
            _block(data, self.phrase.start, start, [(node, [node]) for node in decorators]),
            Phrase(data, self._inner.type, start, end, header),
            _block(data, end, self.phrase.end, [(node, [node]) for node in body]),
        )


def module_block(data: bytes, root: Node) -> Block:
    """The text must end with a line feed, or be empty."""
    return _block(data, 0, len(data), [(node, [node]) for node in _statements(root)])


def has_positional_fields(header: str) -> bool:
    """Whether a class with these decorators and bases takes its fields as arguments, in order."""
    return bool(_RECORD.search(header)) and "kw_only=True" not in header


def has_code(text: str) -> bool:
    return bool(re.search(r"^\s*[^#\s]", text, re.MULTILINE))


def stripped_lines(text: str) -> list[str]:
    return [line.strip() for line in split_lines(text)]


def _statements(block: Node) -> list[Node]:
    return [node for node in block.named_children if node.type not in EXTRAS]


def _block(
    data: bytes,
    start: int,
    end: int,
    rows: Sequence[tuple[Node, Sequence[Node]]],
    is_clause: bool = False,
) -> Block:
    items: list[Item] = []
    done = start
    for phrase, node in _phrases(data, start, end, rows):
        if phrase.start < done:  # Statements that share a line stay together.
            first = items.pop()
            shared = Phrase(data, "lines", first.phrase.start, phrase.end, [])
            items.append(Item(shared, first.gap, None, False))
        else:
            items.append(Item(phrase, phrase.between(done, phrase.start), node, is_clause))
        done = phrase.end
    return Block(items, data[done:end].decode("utf-8", "surrogatepass"))


def _phrases(
    data: bytes, start: int, end: int, rows: Sequence[tuple[Node, Sequence[Node]]]
) -> Iterator[tuple[Phrase, Node | None]]:
    for node, nodes in rows:
        first, last = _lines_around(data, [n for n in nodes if n.type not in EXTRAS])
        yield from _comments(data, start, first)
        start = min(last, end)
        yield Phrase(data, "statement", first, start, nodes), node
    yield from _comments(data, start, end)


def _comments(data: bytes, start: int, end: int) -> Iterator[tuple[Phrase, None]]:
    for paragraph in _PARAGRAPH.finditer(data, start, end):
        yield Phrase(data, "comment", *paragraph.span(), []), None


def _lines_around(data: bytes, nodes: Sequence[Node]) -> tuple[int, int]:
    start = data.rfind(b"\n", 0, nodes[0].start_byte) + 1
    return start, data.index(b"\n", nodes[-1].end_byte - 1) + 1
