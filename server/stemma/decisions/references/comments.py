"""The comments and docstrings of a Python file."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from stemma.decisions.references.passage import Passage
from stemma.syntax.outline import definition_at, outline
from stemma.syntax.parse import PYTHON, parse_tolerantly, span_of
from stemma.syntax.source import Source, Span

_DISABLED_CODE = re.compile(
    r"^[ \t]*#[ \t]*(?:(?:async )?def \w+\(|class \w+[(:]|from [\w.]+ import |[\w.]+[,(]\s*$"
    r"|[\w.]+ = \S+[ \t]*(?:#.*)?$|(?:assert |return |[\w.]+ = )?[\w.]+\(.*[),]\s*$)",
    re.MULTILINE,
)
_WORD = re.compile(rb"[\w\x80-\xff]+")


class Comment(NamedTuple):
    """A docstring, or a run of comment lines."""

    span: Span
    passage: Passage
    is_docstring: bool

    @property
    def is_disabled_code(self) -> bool:
        return not self.is_docstring and _DISABLED_CODE.search(self.passage.text) is not None


@lru_cache(maxsize=32)
def comments_in(source: Source) -> tuple[Comment, ...]:
    found = QueryCursor(_query()).captures(parse_tolerantly(source))
    nodes = sorted(found.get("text", []), key=lambda node: node.start_byte)
    runs: list[tuple[Span, bool]] = []
    for node in filter(_stands_alone, nodes):
        span, is_docstring = span_of(node), node.type == "string"
        if runs and not is_docstring and not runs[-1][1] and _continues(runs[-1][0], span):
            span = Span(*runs.pop()[0].start, *span.end)
        runs.append((span, is_docstring))
    return tuple(Comment(span, Passage.of_span(source, span), is_doc) for span, is_doc in runs)


def owner_of(source: Source, comment: Comment) -> str:
    """The qualname of the definition that a comment is in, or stands right above."""
    line, column = comment.span.start
    is_alone = not source.slice(Span(line, 0, line, column)).strip()
    if is_alone and not comment.is_docstring:
        below = comment.span.end_line + 1, column
        if heads := [d.qualname for d in outline(source) if d.span.start == below]:
            return heads[0]
    definition = definition_at(source, comment.span.start)
    return definition.qualname if definition else ""


def words_in_code(source: Source) -> frozenset[str]:
    """Every name, and every word in a string, outside comments and docstrings."""
    code, done = [], 0
    for comment in comments_in(source):
        code.append(source.data[done : source.offset(comment.span.start)])
        done = source.offset(comment.span.end)
    words = set(_WORD.findall(b" ".join([*code, source.data[done:]])))
    return frozenset(word.decode(errors="replace") for word in words)


@cache
def _query() -> Query:
    return Query(PYTHON, "(comment) @text (expression_statement (string) @text)")


def _stands_alone(node: Node) -> bool:
    return node.type == "comment" or (node.parent is not None and node.parent.child_count == 1)


def _continues(above: Span, below: Span) -> bool:
    return (above.end_line + 1, above.column) == (below.line, below.column)
