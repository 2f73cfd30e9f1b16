"""The written context of symbols: their docstrings, and the live records about them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.confirmations import text_fingerprint
from stemma.decisions.links import NAMES, Tie
from stemma.decisions.records.model import Record
from stemma.decisions.references.comments import comments_in, owner_of
from stemma.features.records import links
from stemma.features.snapshot import Snapshot
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.pieces import Pieces
from stemma.syntax.shapes import Shape, shape_in
from stemma.syntax.source import Span

_SURE_CALL = 0.9
_pieces = lru_cache(maxsize=64)(Pieces)


class Context(NamedTuple):
    symbol: Symbol
    path: str
    span: Span
    """The words that speak of the symbol: a docstring, a citation, or a name in a record."""
    text: str
    record: Record | None = None

    @property
    def fingerprint(self) -> str:
        return text_fingerprint(self.text)


def contexts_in(snapshot: Snapshot, path: str, job: Job) -> list[Context]:
    """Those that the file itself states."""
    ties = links(snapshot, job).in_file(path)
    return [*_docstrings(snapshot.files, path), *_records(snapshot.files, ties)]


def contexts_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Context]:
    docstrings = (c for c in _docstrings(snapshot.files, symbol.path) if c.symbol == symbol)
    return [*docstrings, *_records(snapshot.files, links(snapshot, job).ties_of(symbol))]


def shape_of(files: FileSet, symbol: Symbol) -> Shape | None:
    """As `fingerprints` gives it, without the cost of the rest of the file."""
    pieces = _pieces(files.read(symbol.path))
    return shape_in(pieces, symbol.qualname) if symbol.qualname in pieces.texts else None


def is_function(files: FileSet, symbol: Symbol) -> bool:
    pieces = _pieces(files.read(symbol.path))
    return symbol.qualname in pieces.texts and symbol.qualname not in pieces.containers


def functions_in(files: FileSet, path: str) -> list[Symbol]:
    pieces = _pieces(files.read(path))
    return [Symbol(path, name) for name in pieces.texts if name not in pieces.containers]


def state_of(files: FileSet, symbol: Symbol) -> tuple[str, str]:
    """The fingerprint of its behaviour, and the digest of its text. Empty if it is not there."""
    if (shape := shape_of(files, symbol)) is None:
        return "", ""
    return shape.behaviour, _pieces(files.read(symbol.path)).digest(symbol.qualname)


def neighbours_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Symbol]:
    """What it surely calls. A change in a caller cannot make its description untrue."""
    edges = snapshot.graph(job).callees(symbol)
    return [e.callee for e in edges if e.confidence >= _SURE_CALL and e.callee != symbol]


def _docstrings(files: FileSet, path: str) -> Iterator[Context]:
    if not is_python(path):
        return
    source = files.read(path)
    seen = set()
    for comment in comments_in(source):
        if comment.is_docstring and (owner := owner_of(source, comment)) not in seen:
            seen.add(owner)
            yield Context(Symbol(path, owner), path, comment.span, comment.passage.text)


def _records(files: FileSet, ties: Iterable[Tie]) -> Iterator[Context]:
    seen = set()
    for tie in ties:
        record, pair = tie.record, (tie.record, tie.symbol)
        if record.is_live and tie.weight >= NAMES and pair not in seen:
            seen.add(pair)
            text = files.read(record.path).slice(record.span)
            yield Context(tie.symbol, tie.path, tie.span, text, record)
