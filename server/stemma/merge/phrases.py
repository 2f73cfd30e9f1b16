"""Parts of a statement, and what they mean apart from their layout."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from stemma.syntax.parse import text_of

EXTRAS = ("comment", "line_continuation")
_SAME_AS = {"expression_list": "tuple", "pattern_list": "tuple", "tuple_pattern": "tuple"}
_QUOTE_ESCAPE = re.compile(r"""\\(["'])|(\\.)""", re.DOTALL)


class Phrase:
    """A stretch of source, and the nodes in it. Comments count as the space between them."""

    def __init__(self, data: bytes, kind: str, start: int, end: int, nodes: Sequence[Node]) -> None:
        self.data, self.kind, self.start, self.end = data, _SAME_AS.get(kind, kind), start, end
        self.nodes = [node for node in nodes if node.type not in EXTRAS]
        self.text = self.between(start, end)
        self.node: Node | None = None
        """Set if the phrase is exactly one node."""

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "surrogatepass")

    def part(self, node: Node) -> "Phrase":
        part = Phrase(self.data, node.type, node.start_byte, node.end_byte, node.children)
        part.node = node
        return part

    def replacing(self, inner: "Phrase", text: str) -> str:
        return self.between(self.start, inner.start) + text + self.between(inner.end, self.end)

    @cached_property
    def parts(self) -> list["Phrase"]:
        return [self.part(node) for node in self.nodes]

    @cached_property
    def meaning(self) -> tuple[str, ...]:
        """Equal for phrases that differ only in spaces, comments, quotes, commas or brackets."""
        if self.kind == "parenthesized_expression":
            return self.parts[1].meaning
        if self.kind in ("string", "concatenated_string"):
            return (_string_value(self.nodes if self.kind != "string" else [self.node]),)
        if not self.nodes:
            return (self.text,)
        return (self.kind, *_meaning(_significant(self.kind, self.nodes)), "end")

    @cached_property
    def comments(self) -> list[str]:
        if "#" not in self.text or not self.nodes:
            return []
        found = [text_of(node) for node in descendants(self.nodes) if node.type == "comment"]
        edges = [self.start, *(e for n in self.nodes for e in n.byte_range), self.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            found += re.findall("#.*", self.between(start, end))
        return sorted(" ".join(comment.lstrip("#").split()) for comment in found)

    def only_reformats(self, base: "Phrase") -> bool:
        return self.meaning == base.meaning and self.comments == base.comments


def descendants(nodes: Sequence[Node]) -> Iterator[Node]:
    stack = list(nodes)
    while stack:
        yield (node := stack.pop())
        stack += node.children


def _meaning(nodes: Sequence[Node]) -> Iterator[str]:
    stack: list[Node | None] = list(reversed(nodes))
    while stack:
        if (node := stack.pop()) is None:
            yield "end"
        elif node.type == "string":
            yield _string_value([node])
        elif node.type == "concatenated_string":
            yield _string_value([part for part in node.children if part.type == "string"])
        elif not node.child_count:
            yield text_of(node)
        else:
            kind = _SAME_AS.get(node.type, node.type)
            if kind != "parenthesized_expression":
                yield kind
                stack.append(None)
            stack += reversed(_significant(kind, node.children))


def _significant(kind: str, nodes: Sequence[Node]) -> list[Node]:
    # Only here does a last comma make a tuple without a node to say so.
    commas = () if kind in ("subscript", "expression_statement") else (",",)
    return [node for node in nodes if node.type not in (*EXTRAS, *commas, "(", ")")]


def _string_value(strings: Sequence[Node | None]) -> str:
    value, prefix_before = "", None
    for string in filter(None, strings):
        opening, text = text_of(string.children[0]), text_of(string)
        letters = opening.rstrip("'\"")
        body = text[len(opening) : len(text) - len(opening) + len(letters)]
        prefix = "".join(sorted(letters.lower().replace("u", "")))
        if "r" not in prefix:
            body = _QUOTE_ESCAPE.sub(r"\1\2", body)
        value += body if prefix == prefix_before else f"\0{prefix}'{body}"
        prefix_before = prefix
    return value
