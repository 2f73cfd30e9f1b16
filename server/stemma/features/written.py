"""Reading what people wrote: each file once, for as long as it stays the same."""

import logging
import threading
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from stemma.core.job import Job
from stemma.core.workers import batched
from stemma.decisions.recency import Recency
from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.find import record_places
from stemma.decisions.records.model import Record
from stemma.decisions.records.parse import parse_records
from stemma.decisions.references.code import Code, FileNotes, notes_of_batch
from stemma.decisions.references.past import Past
from stemma.features.snapshot import Snapshot
from stemma.syntax.files import FileSet, TooLarge
from stemma.syntax.source import Source

log = logging.getLogger(__name__)

_BATCH = 100
_MAX_RECORD_BYTES = 1024 * 1024
_NOTES = msgspec.msgpack.Decoder(FileNotes)
_RECORDS = msgspec.msgpack.Decoder(tuple[Record, ...])


@dataclass
class _Memory:
    """What the last snapshot of a workspace read, by path, with the state that it was read in."""

    records: dict[str, tuple[Hashable, tuple[Record, ...]]] = field(default_factory=dict)
    notes: dict[str, tuple[Hashable, FileNotes]] = field(default_factory=dict)
    past: Past | None = None
    reading_notes: threading.Lock = field(default_factory=threading.Lock)


def read_catalog(snapshot: Snapshot, job: Job) -> Catalog:
    files, memory = snapshot.files, snapshot.kept(_Memory)
    known, read = memory.records, {}
    for path, place in record_places(files, snapshot.settings.records).items():
        job.checkpoint()
        state = _state(files, path), place
        if path in known and known[path][0] == state:
            read[path] = known[path]
            continue
        if path in files.disk and files.disk[path][0] > _MAX_RECORD_BYTES:
            log.warning(str(TooLarge(path, _MAX_RECORD_BYTES)))
            read[path] = state, ()
            continue
        if place != "elsewhere" and _holds_nul(files, path):
            log.warning(
                f"{path} holds a NUL byte, so it is not read as a record. Save it as UTF-8."
            )
        key = f"{files.read(path).digest} {place} {path}"
        if stored := snapshot.cache.get("records", key):
            read[path] = state, _RECORDS.decode(stored)
            continue
        read[path] = state, parse_records(path, files.read(path), place)
        if path not in files.buffers and path.isprintable():
            snapshot.cache.put("records", key, msgspec.msgpack.encode(read[path][1]))
    memory.records = read
    return Catalog(record for _, records in read.values() for record in records)


def read_code(snapshot: Snapshot, job: Job) -> Code:
    files, memory = snapshot.files, snapshot.kept(_Memory)
    with memory.reading_notes:
        states = {path: _state(files, path) for path in files.python_paths}
        known = {path: kept for path, kept in memory.notes.items() if kept[0] == states.get(path)}
        fresh = _read_notes(snapshot, [path for path in states if path not in known], job)
        memory.notes = {path: known.get(path) or (states[path], fresh[path]) for path in states}
        return Code({path: notes for path, (_, notes) in memory.notes.items()})


def past_of(snapshot: Snapshot) -> Past:
    history, memory = snapshot.require_history(), snapshot.kept(_Memory)
    past = memory.past
    if past is None or past.history is not history:
        past = memory.past = Past(history, snapshot.cache, snapshot.workers)
    return past


def recency(snapshot: Snapshot, job: Job) -> Recency:
    return past_of(snapshot).recency(job)


def _read_notes(snapshot: Snapshot, paths: list[str], job: Job) -> dict[str, FileNotes]:
    files, cache = snapshot.files, snapshot.cache
    stored = cache.get_many("notes", (files.read(path).digest for path in paths))
    found = {p: _NOTES.decode(data) for p in paths if (data := stored.get(files.read(p).digest))}
    missing = [path for path in paths if path not in found]
    batches = batched(missing, _BATCH)
    texts = ([files.read(path).data for path in batch] for batch in batches)
    is_large = len(batches) > 2
    results = (
        snapshot.workers.map(notes_of_batch, texts, job) if is_large else map(notes_of_batch, texts)
    )
    for batch, notes in zip(batches, results, strict=True):
        found.update(zip(batch, notes, strict=True))
        saved = (path for path in batch if path not in files.buffers)
        cache.put_many(
            "notes", {files.read(p).digest: msgspec.msgpack.encode(found[p]) for p in saved}
        )
        job.report("Reading comments", len(found), len(paths))
    return found


def _holds_nul(files: FileSet, path: str) -> bool:
    if files.read(path).data or path in files.buffers or not files.disk[path][0]:
        return False
    with suppress(OSError):
        return "\0" in Source.decode((files.root / path).read_bytes()).text
    return False


def _state(files: FileSet, path: str) -> Hashable:
    return files.buffers.get(path) or files.disk[path]
