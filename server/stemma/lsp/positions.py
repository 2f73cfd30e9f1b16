"""Between our byte columns and the units that the editor counts in."""

from lsprotocol import types as lsp

from stemma.syntax.source import Position, Source, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Units:
    """One of the three position encodings."""

    def __init__(self, encoding: str) -> None:
        self._codec, self._width = _CODECS[encoding]

    def position(self, source: Source, position: lsp.Position) -> Position:
        """A column past the end of its line is that end, as the protocol says."""
        line = source.line(position.line).encode(self._codec)
        before = line[: position.character * self._width].decode(self._codec, "ignore")
        return Position(position.line, len(before.encode()))

    def range(self, source: Source, span: Span) -> lsp.Range:
        return lsp.Range(start=self._out(source, span.start), end=self._out(source, span.end))

    def _out(self, source: Source, position: Position) -> lsp.Position:
        column = position.column
        if column and self._width > 1:
            before = source.slice(Span(position.line, 0, *position))
            column = len(before.encode(self._codec)) // self._width
        return lsp.Position(line=position.line, character=column)
