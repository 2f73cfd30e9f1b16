"""A stretch of written text that knows where in its file it stands."""

import re
from typing import NamedTuple

from stemma.syntax.source import Source, Span

URL = re.compile(r"\b[a-z][a-z+]+://[^\s<>`\"')\]]+")


class Passage(NamedTuple):
    source: Source
    offset: int
    text: str

    @classmethod
    def of_lines(cls, source: Source, line: int, end_line: int) -> "Passage":
        return cls.of_span(source, Span(line, 0, end_line, 0))

    @classmethod
    def of_span(cls, source: Source, span: Span) -> "Passage":
        return cls(source, source.offset(span.start), source.slice(span))

    def span(self, start: int, end: int) -> Span:
        """The place in the file of `text[start:end]`."""
        first = self.offset + len(self.text[:start].encode())
        return self.source.span(first, first + len(self.text[start:end].encode()))

    def indices(self, span: Span) -> tuple[int, int]:
        """The place in `text` of a span of the file."""
        before = self.source.data[self.offset : self.source.offset(span.start)]
        start = len(before.decode(errors="replace"))
        return start, start + len(self.source.slice(span))


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces over each match, so that the rest keeps its place."""
    return pattern.sub(lambda match: " " * len(match[0]), text)
