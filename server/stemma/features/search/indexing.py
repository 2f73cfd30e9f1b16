"""Keeping the words and the vectors up with the saved files, the records and the commits.

The journal is never read here, so no sealed decision can reach an index or a model.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.settings import SearchSettings
from stemma.core.text import printable
from stemma.features.records import catalog
from stemma.features.snapshot import Snapshot
from stemma.search.entries import code_entries, commit_entry, record_entry
from stemma.search.meaning import Meaning
from stemma.search.models import EmbeddingModel
from stemma.store.vectors import open_vectors
from stemma.store.words import Kind, WordIndex
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.files import is_python, read_source

DECISIONS: tuple[Kind, ...] = ("record", "commit")
EVERYTHING: tuple[Kind, ...] = ("record", "code", "commit")

_FILES_PER_BATCH = 60
_COMMITS_PER_BATCH = 2000


@dataclass
class _Memory:
    words: WordIndex | None = None
    opening: threading.Lock = field(default_factory=threading.Lock)
    embedding: threading.Lock = field(default_factory=threading.Lock)
    seen: dict[Kind, Mapping[str, str]] = field(default_factory=dict)
    """For each kind, the stamps that it was last brought up to."""
    digests: dict[Kind, tuple[object, dict[str, str]]] = field(default_factory=dict)


def word_index(snapshot: Snapshot) -> WordIndex:
    """As it stands. See `index_words`."""
    memory = snapshot.kept(_Memory)
    with memory.opening:
        memory.words = memory.words or WordIndex(snapshot.cache.file.with_name("words.sqlite3"))
        return memory.words


def index_words(snapshot: Snapshot, kinds: Sequence[Kind], job: Job) -> WordIndex:
    """Only what has changed is read."""
    updates = {"code": _index_code, "record": _index_records, "commit": _index_commits}
    for kind in kinds:
        snapshot.kept(_Memory).seen[kind] = updates[kind](snapshot, word_index(snapshot), job)
    return word_index(snapshot)


def unindexed_files(snapshot: Snapshot, job: Job) -> list[str]:
    changes = _changes(word_index(snapshot), "code", snapshot.derived(_code_stamps, job))
    return [path for path, stamp in changes.items() if stamp]


def meaning_of(snapshot: Snapshot, settings: SearchSettings) -> Meaning:
    store = open_vectors(snapshot.root, settings.chroma)
    return Meaning(word_index(snapshot), store, EmbeddingModel(settings.model), snapshot.root.name)


def unembedded(
    snapshot: Snapshot, meaning: Meaning, kinds: Sequence[Kind], job: Job
) -> list[tuple[Kind, list[str]]]:
    """The digests without a vector, in the order to embed them: tests last."""
    first: list[tuple[Kind, list[str]]] = []
    of_tests: list[str] = []
    for kind in kinds:
        units = _digests(snapshot, kind)
        held = meaning.embedded(kind) if units else frozenset()
        waiting = [digest for digest in units if digest not in held]
        tests = tests_of(snapshot, job) if waiting else ()
        first.append((kind, [digest for digest in waiting if units[digest] not in tests]))
        of_tests += [digest for digest in waiting if units[digest] in tests]
    return [(kind, digests) for kind, digests in [*first, ("code", of_tests)] if digests]


def embed(snapshot: Snapshot, meaning: Meaning, kinds: Sequence[Kind], job: Job) -> int:
    """Returns how many vectors were missing, or 0 at once if another thread is making them."""
    embedding = snapshot.kept(_Memory).embedding
    if not embedding.acquire(blocking=False):
        return 0
    try:
        index_words(snapshot, kinds, job)
        waiting = unembedded(snapshot, meaning, kinds, job)
        meaning.embed(waiting, job)
        for kind in {kind for kind, _ in waiting}:
            meaning.prune(kind)
        return sum(len(digests) for _, digests in waiting)
    finally:
        embedding.release()


def tests_of(snapshot: Snapshot, job: Job) -> set[str]:
    return snapshot.derived(_tests, job)


def _tests(snapshot: Snapshot, _job: Job) -> set[str]:
    return paths_of_tests(snapshot.files)


def _digests(snapshot: Snapshot, kind: Kind) -> dict[str, str]:
    memory = snapshot.kept(_Memory)
    state, known = memory.seen.get(kind), memory.digests.get(kind)
    if known is None or known[0] != state:
        known = memory.digests[kind] = state, word_index(snapshot).digests(kind)
    return known[1]


def _code_stamps(snapshot: Snapshot, _job: Job) -> dict[str, str]:
    disk = snapshot.files.disk
    return {p: str(stamp) for p, stamp in disk.items() if is_python(p) and printable(p) == p}


def _index_code(snapshot: Snapshot, words: WordIndex, job: Job) -> Mapping[str, str]:
    """From the disk, since the index is shared with processes that have no buffers."""
    stamps = snapshot.derived(_code_stamps, job)
    changes = _changes(words, "code", stamps)
    batches = list(_batches(changes, _FILES_PER_BATCH))
    texts = (
        [(path, read_source(snapshot.root / path).text) for path in batch if path in stamps]
        for batch in batches
    )
    is_large = len(batches) > 2
    found = snapshot.workers.map(code_entries, texts, job) if is_large else map(code_entries, texts)
    for number, (batch, entries) in enumerate(zip(batches, found, strict=True)):
        words.replace("code", batch, entries)
        job.report("Indexing words", number * _FILES_PER_BATCH + len(batch), len(changes))
    return stamps


def _index_records(snapshot: Snapshot, words: WordIndex, job: Job) -> Mapping[str, str]:
    files = snapshot.files
    records = [r for r in catalog(snapshot, job).records if printable(r.path) == r.path]
    stamps = {record.path: files.read(record.path).digest for record in records}
    changes = _changes(words, "record", stamps)
    entries = [record_entry(r, files.read(r.path)) for r in records if r.path in changes]
    words.replace("record", changes, entries)
    return stamps


def _index_commits(snapshot: Snapshot, words: WordIndex, job: Job) -> Mapping[str, str]:
    history = snapshot.history
    log = None if isinstance(history, StemmaError) else history.log(job)
    ids = log.ids if log else []
    head = {"HEAD": f"{ids[:1]} {len(ids)}"}
    if words.stamps("head") != head:
        changes = _changes(words, "commit", dict.fromkeys(ids, ""))
        for number, batch in enumerate(_batches(changes, _COMMITS_PER_BATCH)):
            job.report("Indexing commits", number * _COMMITS_PER_BATCH, len(changes))
            found = (commit_entry(log.commit(one)) for one in batch if log and one in log)
            words.replace("commit", batch, [entry for entry in found if entry])
        words.replace("head", head)
    return head


def _changes(words: WordIndex, kind: Kind, stamps: Mapping[str, str]) -> dict[str, str | None]:
    """The new stamp of each unit that differs, or None if it is gone."""
    known = words.stamps(kind)
    gone: dict[str, str | None] = dict.fromkeys(known.keys() - stamps.keys())
    return gone | {unit: stamp for unit, stamp in stamps.items() if known.get(unit) != stamp}


def _batches(changes: Mapping[str, str | None], size: int) -> Iterator[dict[str, str | None]]:
    items = list(changes.items())
    return (dict(items[start : start + size]) for start in range(0, len(items), size))
