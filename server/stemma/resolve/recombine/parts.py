"""Syntax trees whose parts can be put together anew, keeping their layout."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.recombine.precedence import needs_parentheses
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

_FIXED_BREAK = "\0"
"""Stands for a line end after which no indentation is added, as inside a string."""

_WORDS = re.compile(r"\\(?s:.)|\w+|\{\{|\}\}|(?s:.)")
_PUNCTUATION = frozenset("()[]{},.:='\" ")
_TEXTS = ("string_content", "format_specifier")
_LABELS = {"attribute": "attribute", "keyword_argument": "name"}


class Child(NamedTuple):
    gap: str
    """The white space before it."""
    part: "Part"


class Part:
    """Its text is indented relative to the line where it starts."""

    def __init__(self, type: str, children: Sequence[Child] = (), text: str = "") -> None:
        self.type = type
        self._children = children
        self._text = text

    @cached_property
    def children(self) -> Sequence[Child]:
        return self._children

    @cached_property
    def parts(self) -> list["Part"]:
        return [child.part for child in self.children]

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """What it says, whatever its layout."""
        found, stack = [], [self]
        while stack:
            part = stack.pop()
            if part.type == "block":
                found.append(f"<{len(part.parts)} statements>")
            stack.extend(reversed(part.parts))
            if not part.parts:
                found.append(part.text)
        return tuple(found)

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(token for token in self.tokens if token not in _PUNCTUATION)

    @cached_property
    def text(self) -> str:
        text, after_comment = self._text, False
        for index, (gap, part) in enumerate(self.children):
            if after_comment and "\n" not in gap and part.type != "comment":
                gap = "\n"
            text += gap
            piece = f"({part.text})" if needs_parentheses(self, index) else part.text
            text += piece.replace("\n", "\n" + _indentation(text.rpartition("\n")[2]))
            after_comment = part.type == "comment"
        return text

    def same(self, other: "Part") -> bool:
        return self.text == other.text or self.tokens == other.tokens

    def below(self) -> Iterator["Part"]:
        """Every part inside this one, outer and earlier ones first."""
        stack = self.parts[::-1]
        while stack:
            yield (part := stack.pop())
            stack.extend(reversed(part.parts))

    def replacing(self, holes: Sequence["Part"], new: "Part") -> "Part":
        if self in holes:
            return new
        if not any(part in holes for part in self.below()):
            return self
        return Part(self.type, [Child(g, p.replacing(holes, new)) for g, p in self.children])


class _Parsed(Part):
    """Read from the tree only as far as it is asked for."""

    def __init__(self, type: str, node: Node, data: bytes) -> None:
        super().__init__(type)
        self._node, self._data = node, data
        is_whole = node.parent is None
        self._start = 0 if is_whole else node.start_byte
        self._end = len(data) if is_whole else node.end_byte

    @cached_property
    def text(self) -> str:
        return self._between(self._start, self._end)

    @cached_property
    def children(self) -> Sequence[Child]:
        if self.type in _TEXTS:
            return [Child("", Part("word", text=word)) for word in _WORDS.findall(self.text)]
        found: list[Child] = []
        done = self._start
        label = self._node.child_by_field_name(_LABELS.get(self.type, "none"))
        for node in self._node.children:
            if node.type == "line_continuation":
                continue
            part = _Parsed("label" if node == label else node.type, node, self._data)
            if node.type == "string_content":
                found += part.children
            else:
                found.append(Child(self._between(done, node.start_byte), part))
            done = node.end_byte
        if self.type == "module":
            found.append(Child(self._between(done, self._end), Part("end")))
        return found

    def _between(self, start: int, end: int) -> str:
        data = self._data
        before = data[data.rfind(b"\n", 0, self._start) + 1 : self._start]
        indent = _indentation(before.decode(errors="replace"))
        text = data[start:end].decode("utf-8", "surrogatepass")
        text = re.sub(rf"\n(?!{indent})|\n(?=\n)", _FIXED_BREAK, text)
        return text.replace("\n" + indent, "\n")


def read(source: Source) -> Part:
    plain = Source(source.text.replace(source.newline, "\n"))
    root, data = parse(plain), bytearray(plain.data)
    stack = [root]
    while stack:
        node = stack.pop()
        span = slice(node.start_byte, node.end_byte)
        if node.type == "string":
            data[span] = data[span].replace(b"\n", _FIXED_BREAK.encode())
        elif b"\n" in data[span]:
            stack += node.children
    return _Parsed("module", root, bytes(data))


def write(part: Part, like: Source) -> Source:
    return like.with_text(part.text.replace(_FIXED_BREAK, "\n").replace("\n", like.newline))


def similarity(one: Part, other: Part) -> float:
    """The share of their words that two parts have in common."""
    return 2 * (one.words & other.words).total() / (one.words.total() + other.words.total() or 1)


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
