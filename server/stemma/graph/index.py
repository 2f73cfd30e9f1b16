"""Keeping the call graph in step with the files, and in the cache for the next start."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from msgspec import DecodeError, msgpack

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.build import Builder
from stemma.graph.frozen import Graph
from stemma.graph.model import CallGraph
from stemma.graph.records import Record
from stemma.store.cache import Cache
from stemma.syntax.files import FileSet

_SHELF, _KEY = "graph", "records"
_FILES_WORTH_STORING = 100


class GraphIndex:
    """Lives as long as its workspace, which calls it from one thread."""

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers
        self._builder = Builder(workers)
        self._graph: Graph | None = None
        self._unstored: set[str] = set()
        self._storing = ThreadPoolExecutor(1, "store")

    def update(self, files: FileSet, job: Job) -> CallGraph:
        """The graph of these files. Earlier graphs stay as they were."""
        is_first = self._graph is None
        earlier = self._graph or self._stored()
        self._graph = graph = earlier.advanced(files, self._builder, job)
        # Any stored graph is a sound start, so storing only has to keep the next start short.
        self._unstored |= graph.redone - files.buffers.keys()
        if len(self._unstored) >= (1 if is_first else _FILES_WORTH_STORING):
            self._storing.submit(self._store, graph.records)  # The answer need not wait for it.
            self._unstored.clear()
            self._workers.rest()
        return graph

    def close(self) -> None:
        """Waits until the graph is stored."""
        self._storing.shutdown()

    def _store(self, records: Mapping[str, Record]) -> None:
        self._cache.put(_SHELF, _KEY, msgpack.encode(records))

    def _stored(self) -> Graph:
        try:
            data = self._cache.get(_SHELF, _KEY) or b""
            return Graph(msgpack.decode(data, type=dict[str, Record]))
        except DecodeError:
            return Graph({})
