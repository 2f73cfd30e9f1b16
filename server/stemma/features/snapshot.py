"""Everything that a feature may read, frozen at one moment."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.settings import Settings
from stemma.core.workers import Workers
from stemma.decisions.history import History
from stemma.git.repository import Repository
from stemma.graph.model import CallGraph
from stemma.store.cache import Cache
from stemma.syntax.files import FileSet

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Snapshot:
    files: FileSet
    settings: Settings
    repository: Repository | None
    history: History | StemmaError
    """The history behind HEAD, or the reason why there is none."""
    cache: Cache
    workers: Workers
    start_graph: Callable[[], Future[CallGraph]]
    """Starts bringing the index up to these files, once. See `graph`."""
    memory: dict[type, Any] = field(default_factory=dict, repr=False)
    """Shared by all snapshots of a workspace. See `kept`."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def root(self) -> Path:
        return self.files.root

    def graph(self, job: Job) -> CallGraph:
        """The whole call graph, after waiting for the index if need be."""
        return job.wait(self.start_graph())

    def require_history(self) -> History:
        if isinstance(self.history, StemmaError):
            raise StemmaError(self.history.message, self.history.fix)
        return self.history

    def kept(self, kind: type[T]) -> T:
        """The workspace's one instance of a class, for work that later snapshots can reuse."""
        instance: T = self.memory.get(kind) or self.memory.setdefault(kind, kind())
        return instance

    def derived(self, compute: Callable[["Snapshot", Job], T], job: Job) -> T:
        """The result of `compute(self, job)`, which is kept as long as the snapshot."""
        if compute not in self._derived:
            self._derived.setdefault(compute, compute(self, job))
        result: T = self._derived[compute]
        return result
