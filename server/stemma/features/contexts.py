"""The written context of symbols: their docstrings, and the live records about them."""

from collections.abc import Iterable, Iterator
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
from stemma.syntax.shapes import Shape, fingerprints
from stemma.syntax.source import Span

_SURE_CALL = 0.9


class Context(NamedTuple):
    symbol: Symbol
    path: str
    span: Span
    """The words that speak of the symbol: a docstring, a citation, or a name in a record."""
    text: str
    fingerprint: str
    record: Record | None = None


def contexts_in(snapshot: Snapshot, path: str, job: Job) -> list[Context]:
    """Those that the file itself states."""
    ties = links(snapshot, job).in_file(path)
    return [*_docstrings(snapshot.files, path), *_records(snapshot.files, ties)]


def contexts_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Context]:
    docstrings = (c for c in _docstrings(snapshot.files, symbol.path) if c.symbol == symbol)
    return [*docstrings, *_records(snapshot.files, links(snapshot, job).ties_of(symbol))]


def shape_of(files: FileSet, symbol: Symbol) -> Shape | None:
    return fingerprints(files.read(symbol.path)).get(symbol.qualname)


def behaviour_of(files: FileSet, symbol: Symbol) -> str:
    shape = shape_of(files, symbol)
    return shape.behaviour if shape else ""


def neighbours_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Symbol]:
    """What it surely calls. A change in a caller cannot make its description untrue."""
    edges = snapshot.graph(job).callees(symbol)
    return [e.callee for e in edges if e.confidence >= _SURE_CALL and e.callee != symbol]


def _docstrings(files: FileSet, path: str) -> Iterator[Context]:
    if not is_python(path):
        return
    source = files.read(path)
    shapes, seen = fingerprints(source), set()
    for comment in comments_in(source):
        if comment.is_docstring and (owner := owner_of(source, comment)) not in seen:
            seen.add(owner)
            if owner in shapes and shapes[owner].docstring:
                symbol, text = Symbol(path, owner), comment.passage.text
                yield Context(symbol, path, comment.span, text, shapes[owner].docstring)


def _records(files: FileSet, ties: Iterable[Tie]) -> Iterator[Context]:
    seen = set()
    for tie in ties:
        record, pair = tie.record, (tie.record, tie.symbol)
        if record.is_live and tie.weight >= NAMES and pair not in seen:
            seen.add(pair)
            text = files.read(record.path).slice(record.span)
            yield Context(tie.symbol, tie.path, tie.span, text, text_fingerprint(text), record)
