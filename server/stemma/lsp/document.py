"""A file in a snapshot, with the conversions that a handler needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lsprotocol import types as lsp

from stemma.features.snapshot import Snapshot
from stemma.lsp.positions import Units
from stemma.syntax.files import is_python
from stemma.syntax.outline import Definition, Symbol, outline, symbol_at
from stemma.syntax.source import Position, Source, Span


class OpenFile(NamedTuple):
    uri: str
    """As the editor spells it."""
    version: int


@dataclass(frozen=True)
class Document:
    """Frozen, so any thread may use it. Where a method takes a path, it defaults to this file."""

    snapshot: Snapshot
    path: str
    open_files: Mapping[str, OpenFile]
    units: Units
    is_draft: bool = False
    """It is no file, so it can ask about the project, but has no findings and changes nothing."""

    @property
    def source(self) -> Source:
        return self.snapshot.files.read(self.path)

    def position(self, position: lsp.Position) -> Position:
        return self.units.position(self.source, position)

    def span(self, range: lsp.Range) -> Span:
        return Span(*self.position(range.start), *self.position(range.end))

    def symbol_at(self, position: Position) -> Symbol:
        return symbol_at(self.path, self.source, position.line)

    def defined_on(self, line: int) -> Definition | None:
        """The definition whose name is on this line. Only there do we offer actions unasked."""
        definitions = outline(self.source) if is_python(self.path) else ()
        return next((one for one in definitions if one.name_span.line == line), None)

    def named_at(self, position: Position) -> Definition | None:
        """The definition whose name is under the cursor."""
        found = self.defined_on(position.line)
        return found if found and found.name_span.touches(position) else None

    def uri(self, path: str | None = None) -> str:
        path = path or self.path
        opened = self.open_files.get(path)
        return opened.uri if opened else (self.snapshot.root / path).as_uri()

    def range(self, span: Span, path: str | None = None) -> lsp.Range:
        return self.units.range(self.snapshot.files.read(path or self.path), span)

    def location(self, span: Span, path: str | None = None) -> lsp.Location:
        return lsp.Location(uri=self.uri(path), range=self.range(span, path))
