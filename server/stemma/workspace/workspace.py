"""The one mutable object. Edits go in; frozen snapshots come out."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from stemma.core.config import load_config
from stemma.core.errors import StemmaError
from stemma.core.job import Job, Reporter
from stemma.core.settings import Settings
from stemma.decisions.history import History
from stemma.features.snapshot import Snapshot
from stemma.git.repository import Repository, find_repository
from stemma.git.run import GitError, GitUnusable
from stemma.graph.index import GraphIndex
from stemma.graph.model import CallGraph
from stemma.store.location import open_cache
from stemma.syntax.files import MAX_FILE_BYTES, FileSet, Stamp, TooLarge, is_python
from stemma.syntax.source import Source
from stemma.workspace.processes import ProcessWorkers
from stemma.workspace.scan import scan, stamp_of

log = logging.getLogger(__name__)

_CHANGES_THE_LISTING = ("pyproject.toml", ".gitignore")


@dataclass(frozen=True)
class _Disk:
    """What the last look at the disk found."""

    stamps: Mapping[str, Stamp]
    settings: Settings
    repository: Repository | None
    history: History | StemmaError


class Workspace:
    """Any thread may call it. Only `refresh` blocks, and it must come before any snapshot."""

    def __init__(self, root: Path, index_reporter: Reporter | None = None) -> None:
        self.root = root
        self.editor_settings: Mapping[str, Any] = {}
        self._cache = open_cache(root)
        self._workers = ProcessWorkers()
        self._index = GraphIndex(self._cache, self._workers)
        self._index_job = Job(index_reporter)
        self._index_thread = ThreadPoolExecutor(1, "index")
        self._refreshing = threading.Lock()
        self._lock = threading.Lock()
        self._disk: _Disk | None = None
        self._buffers: Mapping[str, Source] = {}
        self._snapshot: Snapshot | None = None
        self._memory: dict[type, Any] = {}
        self._problems_told: set[str] = set()

    def snapshot(self) -> Snapshot:
        with self._lock:
            self._snapshot = self._snapshot or self._snapshot_of(self._buffers)
            return self._snapshot

    def snapshot_with(self, path: str, source: Source) -> Snapshot:
        """With one more buffer, which no other snapshot has."""
        with self._lock:
            return self._snapshot_of({**self._buffers, path: source})

    def set_buffer(self, path: str, source: Source | None) -> None:
        """Put an editor's text over a file, or with None go back to the disk."""
        with self._lock:
            others = {other: text for other, text in self._buffers.items() if other != path}
            self._buffers = others | {path: source} if source else others
            self._snapshot = None

    def refresh(self, changed: Iterable[str] | None = None) -> bool:
        """Look at the disk again, or only at some paths. Returns whether anything differs."""
        with self._refreshing:
            disk = self._restamped(list(changed)) if changed is not None else None
            disk = disk or self._read_disk()
            if disk == self._disk:
                return False
            with self._lock:
                self._disk, self._snapshot = disk, None
            return True

    def close(self) -> None:
        self._index_job.cancel()
        self._index_thread.shutdown(cancel_futures=True)
        self._index.close()
        self._workers.close()

    def _snapshot_of(self, buffers: Mapping[str, Source]) -> Snapshot:
        assert self._disk, "refresh() comes first"
        stamps = self._disk.stamps
        # A file that exists and has no stamp is ignored, even while it is open.
        heeded = {
            path: source
            for path, source in buffers.items()
            if path in stamps or not os.path.lexists(self.root / path)
        }
        files = FileSet(self.root, stamps, heeded)
        return Snapshot(
            files=files,
            settings=self._disk.settings,
            repository=self._disk.repository,
            history=self._disk.history,
            cache=self._cache,
            workers=self._workers,
            start_graph=self._graph_starter(files),
            memory=self._memory,
        )

    def _graph_starter(self, files: FileSet) -> Callable[[], Future[CallGraph]]:
        @cache
        def start() -> Future[CallGraph]:
            return self._index_thread.submit(self._index.update, files, self._index_job)

        return start

    def _restamped(self, paths: list[str]) -> _Disk | None:
        """The disk after known files were written. None if more than that has happened."""
        disk = self._disk
        if disk is None or any(path.endswith(_CHANGES_THE_LISTING) for path in paths):
            return None
        stamps = dict(disk.stamps)
        for path in paths:
            stamp = stamp_of(f"{self.root}/{path}")
            if stamp is None or path not in stamps:
                return None
            stamps[path] = stamp
        return _Disk(stamps, disk.settings, disk.repository, disk.history)

    def _read_disk(self) -> _Disk:
        settings, problems = load_config(self.root, self.editor_settings)
        try:
            repository = find_repository(self.root)
            stamps = scan(self.root, repository, settings.exclude)
            disk = _Disk(stamps, settings, repository, self._history(repository))
        except GitError as error:
            stamps = scan(self.root, None, settings.exclude)
            disk = _Disk(stamps, settings, None, self._same_as_before(error))
            problems += (str(error),) if isinstance(error, GitUnusable) else ()
        oversized = (p for p, (size, _, _) in stamps.items() if size > MAX_FILE_BYTES)
        problems += tuple(str(TooLarge(path)) for path in oversized if is_python(path))
        for problem in problems:
            if problem not in self._problems_told:
                self._problems_told.add(problem)
                log.warning(problem)
        return disk

    def _history(self, repository: Repository) -> History | StemmaError:
        head = repository.commit_id("HEAD")
        if head is None:
            return self._same_as_before(
                StemmaError(
                    "This repository has no commits yet, so it has no history.",
                    fix="Commit the code, then ask again.",
                )
            )
        before = self._disk.history if self._disk else None
        if (
            isinstance(before, History)
            and (before.repository, before.head) == (repository, head)
            and before.is_current()
        ):
            return before
        return History(repository, head, self._cache, self._workers)

    def _same_as_before(self, error: StemmaError) -> StemmaError:
        before = self._disk.history if self._disk else None
        return before if isinstance(before, StemmaError) and before.args == error.args else error
