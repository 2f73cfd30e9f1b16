"""The decision records of a workspace, and the code that they are about."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions.links import NAMES_IN_PASSING, SAME_COMMIT, Links
from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.find import is_document, named_folders, place_of
from stemma.decisions.records.model import Link, Record
from stemma.decisions.references.citations import citations_in
from stemma.decisions.references.code import Code
from stemma.decisions.references.mentions import looks_like_code
from stemma.decisions.references.passage import Passage
from stemma.decisions.versions import Lineage
from stemma.features.snapshot import Snapshot
from stemma.features.written import read_catalog, read_code
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

_LARGEST_COMMIT = 25
_MOST_RECORDS = 2


def catalog(snapshot: Snapshot, job: Job) -> Catalog:
    return snapshot.derived(read_catalog, job)


def code(snapshot: Snapshot, job: Job) -> Code:
    return snapshot.derived(read_code, job)


def links(snapshot: Snapshot, job: Job) -> Links:
    return snapshot.derived(_links, job)


def linked_records(
    snapshot: Snapshot, symbol: Symbol, job: Job, lineage: Lineage | None = None
) -> list[Link]:
    """One link for each record that is about the symbol, strongest first."""
    if not catalog(snapshot, job).records:
        return []
    found = list(links(snapshot, job).of_symbol(symbol))
    if lineage:
        found += _through_history(snapshot, lineage, job)
    strongest: dict[Record, Link] = {}
    for link in sorted(found, key=lambda link: (-link.weight, not link.record.is_live)):
        strongest.setdefault(link.record, link)
    return list(strongest.values())


def linked_symbols(snapshot: Snapshot, record: Record, job: Job) -> list[Symbol]:
    """What cites the record or is named by it, strongest first."""
    return list(dict.fromkeys(tie.symbol for tie in links(snapshot, job).of_record(record)))


def find_record(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> Record | None:
    """The record that an id or a path names. An error if it names several."""
    records, text = catalog(snapshot, job), text.strip()
    places = (os.path.realpath(base / text) for base in (cwd or snapshot.root, snapshot.root))
    paths = {
        Path(p).relative_to(snapshot.root).as_posix()
        for p in places
        if Path(p).is_relative_to(snapshot.root)
    }
    found = [r for r in records.records if r.path in paths or r.id.lower() == text.lower()]
    if not found and text.isascii() and text.isdecimal():
        found = records.numbered("", int(text[:14]))
    if not found:
        whole = (c for c in citations_in(Passage(Source(text), 0, text)) if c.text == text)
        found = [record for citation in whole for record in records.resolve(citation)]
    if len(found) > 1:
        choices = (f"{r.id if r.is_entry else r.path}  {r.title}" for r in found[:10])
        raise StemmaError(
            f"`{text}` names {len(found)} records.",
            fix="Name one of these:\n  " + "\n  ".join(choices),
        )
    return found[0] if found else None


def require_record(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> Record:
    if record := find_record(snapshot, text, job, cwd):
        return record
    raise StemmaError(f"There is no record {text}.", fix="`stemma records` lists them.")


def is_record_path(snapshot: Snapshot, path: str) -> bool:
    """Whether a file with this path would be a record, if it were there."""
    globs = snapshot.settings.records + named_folders(snapshot.files)
    return is_document(path) and place_of(path, globs) == "folder"


def record_json(record: Record) -> dict[str, Any]:
    return {
        "id": record.id,
        "path": record.path,
        "line": record.title_span.line + 1,
        "title": record.title,
        "status": record.status,
        "date": record.date,
    }


def _links(snapshot: Snapshot, job: Job) -> Links:
    records = catalog(snapshot, job)
    return Links(records, code(snapshot, job) if records.records else Code({}), snapshot.files)


def _through_history(snapshot: Snapshot, lineage: Lineage, job: Job) -> Iterator[Link]:
    records, present = catalog(snapshot, job), code(snapshot, job)
    former = {version.former.name for version in lineage.versions if version.former}
    former = {name for name in former if looks_like_code(name) and not present.named(name)}
    for record in records.records if former else ():
        if any(mention.kind == "name" and mention.name in former for mention in record.mentions):
            yield Link(record, "names", NAMES_IN_PASSING)
    for version in lineage.decisions:
        cited = records.cited_in(version.commit.message)
        for record in (*cited, *_added_by(snapshot, version.commit.id, job)):
            yield Link(record, "commit", SAME_COMMIT)


def _added_by(snapshot: Snapshot, commit: str, job: Job) -> list[Record]:
    """The records that a commit wrote, unless it is so large that this says nothing."""
    history, records = snapshot.require_history(), catalog(snapshot, job)
    log, found = history.log(job), []
    for path, before, _ in log.changes(commit) if log.breadth(commit) <= _LARGEST_COMMIT else ():
        for record in records.in_file(path):
            if record.is_entry:
                lines = history.line_commits(path, snapshot.files.read(path), job)
                is_new = (written := lines[record.span.line]) is not None and written.id == commit
            else:
                is_new = before is None
            found += [record] if is_new else []
    return found if len(found) <= _MOST_RECORDS else []
