"""From a citation to its record and back."""

from collections.abc import Iterator
from typing import NamedTuple

from stemma.core.job import Job
from stemma.core.text import markdown_code, markdown_text, one_line
from stemma.decisions.records.model import Record
from stemma.decisions.references.citations import Citation, citations_in
from stemma.decisions.references.comments import comments_in
from stemma.decisions.references.passage import Passage
from stemma.features.records import catalog, code, linked_symbols, links
from stemma.features.snapshot import Snapshot
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.outline import Symbol, find_definition
from stemma.syntax.source import Position, Span

_SUMMARY_SHOWN = 280
_SYMBOLS_SHOWN = 5


class Place(NamedTuple):
    path: str
    span: Span


class Cited(NamedTuple):
    span: Span
    """The citation, or a record's own title."""
    records: list[Record]


def cited_at(snapshot: Snapshot, path: str, position: Position, job: Job) -> Cited | None:
    records = catalog(snapshot, job)
    for record in records.in_file(path):
        if record.title_span.touches(position):
            return Cited(record.title_span, [record])
    for citation in _citations(snapshot, path, position, job) if records.records else ():
        if citation.span.touches(position) and (found := records.resolve(citation, path)):
            return Cited(citation.span, found)
    return None


def definitions_at(snapshot: Snapshot, path: str, position: Position, job: Job) -> list[Place]:
    """The record that a citation means, or the code that a record names."""
    if cited := cited_at(snapshot, path, position, job):
        return [Place(record.path, record.title_span) for record in cited.records]
    ties = () if is_python(path) else links(snapshot, job).in_file(path)
    return [place_of(snapshot.files, tie.symbol) for tie in ties if tie.span.touches(position)]


def references_at(
    snapshot: Snapshot, path: str, position: Position, job: Job, with_record: bool = False
) -> list[Place]:
    """Where the record that is cited here, or that this place is in, is cited."""
    records = catalog(snapshot, job)
    cited = cited_at(snapshot, path, position, job)
    wanted = set(
        cited.records if cited else (r for r in records.in_file(path) if r.span.touches(position))
    )
    if not wanted:
        return []
    in_code = ((p, c) for p, notes in code(snapshot, job).notes.items() for _, c in notes.citations)
    in_records = ((r.path, c) for r in records.records if r not in wanted for _, c in r.citations)
    places = {
        Place(origin, citation.span)
        for origin, citation in [*in_code, *in_records]
        if wanted.intersection(records.resolve(citation, origin))
    }
    return sorted(places | {Place(r.path, r.title_span) for r in wanted if with_record})


def record_markdown(snapshot: Snapshot, record: Record, job: Job) -> str:
    facts = ", ".join(fact for fact in (record.status, record.date) if fact and fact != "unknown")
    name = record.title if record.number is None else f"{record.id} {record.title}"
    lines = [
        f"**{markdown_text(one_line(name, _SUMMARY_SHOWN))}**" + (f" ({facts})" if facts else "")
    ]
    for later in catalog(snapshot, job).successors(record):
        lines.append(markdown_text(f"Superseded by {later.id} {later.title}"))
    if record.summary not in ("", record.title):
        lines.append(markdown_text(one_line(record.summary, _SUMMARY_SHOWN)))
    if symbols := linked_symbols(snapshot, record, job):
        names = [markdown_code(s.qualname or s.path) for s in symbols[:_SYMBOLS_SHOWN]]
        more = f" and {len(symbols) - len(names)} more" if len(symbols) > len(names) else ""
        lines.append(f"About {', '.join(names)}{more}")
    return "\n\n".join(lines)


def place_of(files: FileSet, symbol: Symbol) -> Place:
    """Its name, or the top of its file."""
    found = find_definition(files.read(symbol.path), symbol.qualname) if symbol.qualname else None
    return Place(symbol.path, found.name_span if found else Span(0, 0, 0, 0))


def _citations(snapshot: Snapshot, path: str, position: Position, job: Job) -> Iterator[Citation]:
    if is_python(path):
        for comment in comments_in(snapshot.files.read(path)):
            yield from citations_in(comment.passage) if comment.span.touches(position) else ()
    else:
        # The line itself, so that an index of the records works too.
        line = Passage.of_lines(snapshot.files.read(path), position.line, position.line + 1)
        yield from citations_in(line)
        yield from (c for r in catalog(snapshot, job).in_file(path) for _, c in r.citations)
