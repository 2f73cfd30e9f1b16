"""Spreading work on many files over processes. A little work is done on the spot."""

import gc
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.program import Answers
from stemma.graph.lanes import in_lanes
from stemma.graph.passes import Pass, World, attempt, extract_text
from stemma.graph.records import Extract, Outcome, Record
from stemma.syntax.files import FileSet, read_source
from stemma.syntax.source import Source

_MOST_ANSWERS = 250_000  # A worker starts afresh after this many, to bound its memory.
_SOURCE_BYTES_WORTH_PROCESSES = 800_000
_FACT_BYTES_WORTH_PROCESSES = 1_500_000


def extract_files(
    files: FileSet, digests: Mapping[str, str], workers: Workers, job: Job
) -> Iterator[tuple[str, Extract | None]]:
    """Each path with its extract, or with None if its text still has the given digest."""
    sizes = {path: files.disk[path][0] for path in sorted(digests.keys() - files.buffers.keys())}
    for path in digests.keys() - sizes.keys():
        yield path, _extract(files.buffers[path], digests[path])
    if sum(sizes.values()) < _SOURCE_BYTES_WORTH_PROCESSES or workers.count == 1:
        yield from ((p, _extract(read_source(files.root / p), digests[p])) for p in sizes)
        return

    def submit(batch: list[str]) -> Future[list[Extract | None]]:
        return workers.submit(_extract_batch, (files.root, {p: digests[p] for p in batch}))

    yield from in_lanes(sizes, submit, workers, job)


def run_pass(
    work: Pass,
    records: Mapping[str, Record],
    layout: Layout,
    paths: list[str],
    answers: Answers,
    workers: Workers,
    job: Job,
) -> Iterator[tuple[str, Outcome]]:
    sizes = {path: len(records[path].extract.facts) for path in paths}
    size = sum(sizes.values())
    if size < _FACT_BYTES_WORTH_PROCESSES or workers.count == 1:
        world = World(records, layout, answers)
        with collection_paused(size > _FACT_BYTES_WORTH_PROCESSES):
            yield from ((path, attempt(work, world, path)) for path in paths)
        return
    # Each worker reads the records once, and keeps what it has inferred for its next batch.
    with tempfile.TemporaryDirectory(prefix="stemma-", ignore_cleanup_errors=True) as folder:
        (file := Path(folder, "records")).write_bytes(msgpack.encode(_inputs(records)))
        yield from in_lanes(
            sizes, lambda batch: workers.submit(_run_batch, (work, file, batch)), workers, job
        )


def _inputs(records: Mapping[str, Record]) -> dict[str, Record]:
    """Only what a pass reads, which is less than half. Every worker waits while it is written."""
    return {
        path: Record(
            None,
            Extract("", frozenset(), record.extract.facts, b""),
            Outcome(record.flows.table, record.flows.keys),
        )
        for path, record in records.items()
    }


def _extract(source: Source, known_digest: str) -> Extract | None:
    return None if source.digest == known_digest else extract_text(source)


def _extract_batch(task: tuple[Path, Mapping[str, str]]) -> list[Extract | None]:
    root, digests = task
    with collection_paused():
        return [_extract(read_source(root / path), digest) for path, digest in digests.items()]


def _run_batch(task: tuple[Pass, Path, Sequence[str]]) -> list[Outcome]:
    work, file, paths = task
    with collection_paused():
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
def collection_paused(is_worth_it: bool = True) -> Iterator[None]:
    """Millions of objects and no cycles: the collector would take a third of the time."""
    if not (is_worth_it and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
