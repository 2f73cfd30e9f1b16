"""Parsing with tree-sitter, which reads Python 2 and syntax newer than our interpreter."""

import re

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from stemma.syntax.source import Source, Span

PYTHON = Language(tree_sitter_python.language())

_LAYOUT = ("comment", "line_continuation")
_LONE_CR = re.compile(rb"\r(?!\n)")
_OPENING_MARKER = re.compile(rb"^<{7,}(?: .*)?\r?$", re.MULTILINE)
_REST_OF_CONFLICT = re.compile(rb"^(?:\|{7,}|={7,})(?s:.*?)^>{7,}.*", re.MULTILINE)
_BRACKET_OR_TEXT = re.compile(
    rb"""[][(){}]|\#.*|('''|\"\"\")(?s:\\.|.)*?\1|(['"])(?:\\(?s:.)|[^\n\\])*?\2"""
)


def parse(source: Source) -> Node:
    """The tree of exactly this text; see its `has_error`."""
    return _parse(_LONE_CR.sub(b"\n", source.data))


def parse_tolerantly(source: Source) -> Node:
    """The best tree of a text that may be half typed or in conflict. Positions are kept.

    Of a conflict it reads our side. It skips the line of an unclosed bracket, which would
    swallow the definitions below it.
    """
    data = _LONE_CR.sub(b"\n", source.data)
    root = _parse(data)
    for mend in (_without_conflicts, _without_unclosed_brackets):
        if root.has_error and (mended := mend(data)) != data:
            data, root = mended, _parse(mended)
    return root


def span_of(node: Node) -> Span:
    return Span(*node.start_point, *node.end_point)


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def parts_of(node: Node) -> list[Node]:
    """Its children, without the comments and backslashes that may stand between any two."""
    return [child for child in node.children if child.type not in _LAYOUT]


def code_in(node: Node) -> list[Node]:
    """As `parts_of`, without keywords and punctuation."""
    return [child for child in node.named_children if child.type not in _LAYOUT]


def _parse(data: bytes) -> Node:
    # A parser holds state, so threads cannot share one.
    return Parser(PYTHON).parse(data).root_node


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", text)


def _without_conflicts(data: bytes) -> bytes:
    if not _OPENING_MARKER.search(data):
        return data
    pieces, done = [], 0
    while (opening := _OPENING_MARKER.search(data, done)) and (
        rest := _REST_OF_CONFLICT.search(data, opening.end())
    ):
        ours = data[opening.end() : rest.start()]
        pieces += [data[done : opening.start()], _blank(opening[0]), ours, _blank(rest[0])]
        done = rest.end()
    return b"".join([*pieces, data[done:]])


def _without_unclosed_brackets(data: bytes) -> bytes:
    unclosed: list[int] = []
    for token in _BRACKET_OR_TEXT.finditer(data):
        if token[0] in b"([{":
            unclosed.append(token.start())
        elif token[0] in b")]}" and unclosed:
            unclosed.pop()
    mended = bytearray(data)
    for offset in unclosed:
        start, end = data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset)
        line = slice(start, end if end >= 0 else None)
        mended[line] = _blank(data[line])
    return bytes(mended)
