"""Source text, its decoding, and positions in it."""

import codecs
import contextlib
import hashlib
import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple, Self

_LINE_END = re.compile(rb"\r\n|\r|\n")
_COOKIE = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_EMACS_ENDING = re.compile(r"-(?:unix|dos|mac)$")
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Position(NamedTuple):
    """A line from 0 and a column in UTF-8 bytes, as tree-sitter counts."""

    line: int
    column: int


class Span(NamedTuple):
    """From one position up to another."""

    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> Position:
        return Position(self.line, self.column)

    @property
    def end(self) -> Position:
        return Position(self.end_line, self.end_column)

    def touches(self, position: Position) -> bool:
        """Whether a cursor at the position is in the span or at either end."""
        return self.start <= position <= self.end


class Source:
    """An immutable text with its own line ends, which knows how to become its file again.

    Lines end at CR, LF or CRLF only, as in Python and LSP. Offsets index `data`.
    """

    def __init__(self, text: str, encoding: str = "utf-8", bom: bytes = b"") -> None:
        self.data = text.encode("utf-8", "surrogatepass")
        self.encoding = encoding
        self.bom = bom

    @classmethod
    def decode(cls, raw: bytes) -> Self:
        """Read any bytes, by their BOM or coding cookie, so that `encode` gives them back."""
        bom = next((mark for mark in _BOMS if raw.startswith(mark)), b"")
        cookie = _COOKIE.match(raw)
        declared = _EMACS_ENDING.sub("", cookie[1].decode()) if cookie else "utf-8"
        body = raw[len(bom) :]
        # A heading such as "# Wire encoding: protobuf" has the form of a cookie too.
        for encoding in dict.fromkeys([_BOMS.get(bom, declared), "utf-8"]):
            with contextlib.suppress(LookupError, UnicodeError):
                text = body.decode(encoding)
                if encoding == "utf-8" or text.encode(encoding) == body:
                    return cls(text, encoding, bom)
        return cls(body.decode("latin-1"), "latin-1", bom)

    def encode(self) -> bytes:
        """The file's bytes. Raises UnicodeEncodeError if its encoding cannot hold the text."""
        return self.bom + self.text.encode(self.encoding)

    def saved(self) -> bytes:
        """The bytes for Python to run. A buffer is plain text, whatever its coding cookie says."""
        declared = Source.decode(self.data[:400].decode("ascii", "ignore").encode()).encoding
        return self.bom + self.text.encode(
            declared if declared != "utf-8" else self.encoding, "replace"
        )

    def with_text(self, text: str) -> "Source":
        return Source(text, self.encoding, self.bom)

    def with_data(self, data: bytes) -> "Source":
        """With an edited copy of `data`."""
        return self.with_text(data.decode("utf-8", "surrogatepass"))

    @cached_property
    def text(self) -> str:
        return self.data.decode("utf-8", "surrogatepass")

    @cached_property
    def digest(self) -> str:
        """Of the text alone, so that an unchanged buffer has the digest of its file."""
        return hashlib.sha256(self.data).hexdigest()[:32]

    @cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self.data)
        return first[0].decode() if first else "\n"

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.data))]

    def line(self, number: int) -> str:
        """One line without its end. Empty past the end of the text."""
        return self.slice(Span(number, 0, number + 1, 0)).rstrip("\r\n")

    def slice(self, span: Span) -> str:
        piece = self.data[self.offset(span.start) : self.offset(span.end)]
        return piece.decode("utf-8", "replace")

    def offset(self, position: Position) -> int:
        if position.line >= len(self.line_starts):
            return len(self.data)
        return min(self.line_starts[position.line] + position.column, len(self.data))

    def position(self, offset: int) -> Position:
        line = bisect_right(self.line_starts, offset) - 1
        return Position(line, offset - self.line_starts[line])

    def span(self, start: int, end: int) -> Span:
        return Span(*self.position(start), *self.position(end))
