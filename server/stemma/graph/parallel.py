"""Spreading work on many files over processes. A little work is done on the spot."""

import gc
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.program import Answers
from stemma.graph.passes import Pass, World, attempt, extract_text
from stemma.graph.records import Extract, Outcome, Record
from stemma.store.cache import Cache
from stemma.syntax.files import FileSet, read_source

T = TypeVar("T")

_SHELF = "facts"
_BATCH = 48
_LARGEST_BATCH_BYTES = 1_000_000  # Of facts. A batch cannot be cancelled.
_MOST_ANSWERS = 250_000  # A worker starts afresh after this many, to bound its memory.
_SOURCE_BYTES_WORTH_PROCESSES = 800_000
_FACT_BYTES_WORTH_PROCESSES = 500_000


def extract_files(
    files: FileSet,
    known: Mapping[str, Extract | None],
    workers: Workers,
    cache: Cache | None,
    job: Job,
) -> Iterator[tuple[str, Extract]]:
    """Each path with its extract, which is the known one if the text is still the same."""
    on_disk = []
    for path, earlier in known.items():
        if (buffer := files.buffers.get(path)) is None:
            on_disk.append(path)
        else:
            job.checkpoint()
            is_same = earlier is not None and earlier.digest == buffer.digest
            yield path, earlier if earlier and is_same else extract_text(buffer)
    batches = _batches(sorted(on_disk))
    tasks = [(cache, [files.root / path for path in batch]) for batch in batches]
    is_large = sum(files.disk[path][0] for path in on_disk) > _SOURCE_BYTES_WORTH_PROCESSES
    is_parallel = is_large and workers.count > 1
    results = workers.map(_extract_batch, tasks, job) if is_parallel else map(_extract_batch, tasks)
    for number, (batch, extracts) in enumerate(zip(batches, results, strict=True)):
        job.report("Reading files", number * _BATCH, len(on_disk))
        yield from zip(batch, extracts, strict=True)


def run_pass(
    work: Pass,
    records: Mapping[str, Record],
    layout: Layout,
    paths: list[str],
    answers: Answers,
    workers: Workers,
    job: Job,
) -> Iterator[Outcome]:
    sizes = {path: len(records[path].extract.facts) for path in paths}
    size = sum(sizes.values())
    if size < _FACT_BYTES_WORTH_PROCESSES or workers.count == 1:
        world = World(records, layout, answers)
        with _collection_paused(size > _FACT_BYTES_WORTH_PROCESSES):
            yield from (attempt(work, world, path) for path in paths)
        return
    # Each worker reads the records once, and keeps what it has inferred for its next batch.
    with tempfile.TemporaryDirectory(prefix="stemma-", ignore_cleanup_errors=True) as folder:
        (file := Path(folder, "records")).write_bytes(msgpack.encode(records))
        tasks = [(work, file, batch) for batch in _shrinking_batches(sizes, workers.count)]
        for outcomes in workers.map(_run_batch, tasks, job):
            yield from outcomes


def _batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]


def _shrinking_batches(sizes: Mapping[str, int], workers: int) -> list[list[str]]:
    """Neighbours need the same inferences, so batches start large. Small ones even out the end."""
    batches: list[list[str]] = []
    left, room = sum(sizes.values()), 0
    for path, size in sizes.items():
        if room <= 0:
            batches.append([])
            room = min(max(left // (2 * workers), _LARGEST_BATCH_BYTES // 20), _LARGEST_BATCH_BYTES)
        batches[-1].append(path)
        left, room = left - size, room - size
    return batches


def _extract_batch(task: tuple[Cache | None, list[Path]]) -> list[Extract]:
    cache, files = task
    sources = [read_source(file) for file in files]
    stored = cache.get_many(_SHELF, [source.digest for source in sources]) if cache else {}
    extracts = {digest: msgpack.decode(data, type=Extract) for digest, data in stored.items()}
    with _collection_paused(len(sources) == _BATCH):
        for source in sources:
            if source.digest not in extracts:
                extracts[source.digest] = extract_text(source)
    if cache:
        new = extracts.keys() - stored.keys()
        cache.put_many(_SHELF, {digest: msgpack.encode(extracts[digest]) for digest in new})
    return [extracts[source.digest] for source in sources]


def _run_batch(task: tuple[Pass, Path, Sequence[str]]) -> list[Outcome]:
    work, file, paths = task
    with _collection_paused(True):
        world, answers = _world_in(file)
        outcomes = [attempt(work, world, path) for path in paths]
        if len(answers) > _MOST_ANSWERS:
            _world_in.cache_clear()
        gc.freeze()  # There are no cycles among it, so the collector would look in vain.
    return outcomes


@lru_cache(maxsize=1)
def _world_in(file: Path) -> tuple[World, Answers]:
    records = msgpack.decode(file.read_bytes(), type=dict[str, Record])
    answers = Answers()
    return World(records, Layout(records), answers), answers


@contextmanager
def _collection_paused(is_worth_it: bool) -> Iterator[None]:
    """Millions of objects and no cycles: the collector would take a third of the time."""
    if not (is_worth_it and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
