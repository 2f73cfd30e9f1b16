"""Keeping the call graph in step with the files."""

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.model import CallGraph
from stemma.store.cache import Cache
from stemma.syntax.files import FileSet


class GraphIndex:
    """Lives as long as its workspace, which calls it from one thread."""

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers

    def update(self, files: FileSet, job: Job) -> CallGraph:
        """The graph of these files. Earlier graphs stay as they were."""
        raise StemmaError("The call graph is not built yet.")
