"""The history behind one commit."""

import difflib
import hashlib
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cached_property, lru_cache

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.decisions.lineage import fates
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.lineage.tracing import (
    Batch,
    LogRequest,
    Setting,
    by_file,
    lineages_of,
    load_log,
    trace_batch,
)
from stemma.decisions.stories.telling import story_of
from stemma.decisions.versions import Fate, Lineage, Story
from stemma.git.clone import log_stamp, partial_fetches
from stemma.git.commit import Commit
from stemma.git.forge import find_forge
from stemma.git.log import Log
from stemma.git.objects import BlobReader, blame, blobs_at
from stemma.git.repository import Repository
from stemma.git.revisions import commit_at, ignored_revisions
from stemma.git.run import GitError, MissingObject
from stemma.store.cache import Cache
from stemma.store.shelf import Shelf
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

_SYMBOLS_WORTH_A_PROCESS = 25
_SYMBOLS_PER_BATCH = 300


class History:
    """Cheap to make: it reads git on demand and remembers. Threads may share it.

    Paths run from the workspace root.
    """

    def __init__(self, repository: Repository, head: str, cache: Cache, workers: Workers) -> None:
        self.repository = repository
        self.head = head
        self._cache = cache
        self._workers = workers
        self._outside = log_stamp(repository), ignored_revisions(repository)
        self._fetches = partial_fetches(repository)
        self._is_present = True
        self._lock = threading.Lock()
        self._reading_many = threading.Lock()
        self._log: Future[Log] | None = None
        self._lineages: dict[Symbol, Lineage | None] = {}
        self._blobs_at = lru_cache(maxsize=8)(lambda commit_id: blobs_at(repository, commit_id))

    def is_current(self) -> bool:
        """False once a clone was deepened, or `.mailmap` or the ignored revisions were edited."""
        outside = log_stamp(self.repository), ignored_revisions(self.repository)
        return (outside, partial_fetches(self.repository)) == (self._outside, self._fetches)

    def at(self, when: str, job: Job) -> "History":
        """The history behind a revision or a date."""
        job.checkpoint()
        head = commit_at(self.repository, self.head, when)
        earlier = History(self.repository, head, self._cache, self._workers)
        earlier._is_present = False
        return earlier

    def log(self, job: Job) -> Log:
        with self._lock:
            if self._log is None or (self._log.done() and self._log.exception()):
                self._log = Future()
                workers = Workers() if _has_interpreter_to_itself() else self._workers
                arguments = self._log, workers
                threading.Thread(target=self._load_log, args=arguments, daemon=True).start()
            loading = self._log
        if not loading.done():
            job.report("Reading the log")
        return job.wait(loading)

    def archive(self, job: Job) -> Archive:
        return Archive(self.repository, self.log(job), self._cache, job)

    def lineage(self, symbol: Symbol, job: Job) -> Lineage | None:
        """None if the symbol is not committed."""
        return self.lineages([symbol], job).get(symbol)

    def lineages(self, symbols: Iterable[Symbol], job: Job) -> dict[Symbol, Lineage]:
        """Of those that are committed. Asking for many at once is much quicker."""
        symbols = list(dict.fromkeys(symbols))
        wanted = [symbol for symbol in symbols if symbol not in self._lineages]
        with self._turn(job) if len(wanted) >= _SYMBOLS_WORTH_A_PROCESS else nullcontext():
            if wanted := [symbol for symbol in wanted if symbol not in self._lineages]:
                self._find_lineages(wanted, job)
        return {symbol: found for symbol in symbols if (found := self._lineages[symbol])}

    def has_read(self, symbol: Symbol) -> bool:
        """Whether `lineage` would answer at once."""
        return symbol in self._lineages

    def cuts(self) -> list[str]:
        """Why lineages that were read so far end before their origins."""
        return sorted({found.cut for found in list(self._lineages.values()) if found and found.cut})

    def story(self, commit: Commit, job: Job) -> Story:
        with self.archive(job) as archive:
            return story_of(archive, commit, self._setting.forge)

    def fate(self, symbol: Symbol, job: Job) -> Fate | None:
        """None if the symbol is still there, never was, or went before history is cut."""
        with self.archive(job) as archive, suppress(MissingObject):
            return fates.symbol_fate(archive, self._blobs_at(self.head), symbol)
        return None

    def present_names(self, symbols: Iterable[Symbol], job: Job) -> dict[Symbol, Symbol | None]:
        """Where each symbol of an earlier commit is now, or None if it is gone."""
        names: dict[Symbol, Symbol | None] = dict.fromkeys(symbols)
        with self.archive(job) as archive, suppress(MissingObject):
            for symbol in names:
                fate = fates.symbol_fate(archive, self._blobs_at(self.head), symbol)
                names[symbol] = fate.successor if fate else symbol
        return names

    def path_fate(self, path: str, job: Job) -> Fate | None:
        """As `fate`, for any file or folder."""
        with self.archive(job) as archive, suppress(MissingObject):
            return fates.path_fate(archive, self._blobs_at(self.head), path)
        return None

    def line_commits(self, path: str, source: Source, job: Job) -> list[Commit | None]:
        """For each line of a file's present text, its last commit. None where none is known."""
        lines = [line.strip() for line in source.data.splitlines()]
        commits: list[Commit | None] = [None] * len(source.line_starts)
        if (blob := self._blobs_at(self.head).get(path)) is None:
            return commits
        with self.archive(job) as archive, suppress(GitError):  # A partial clone cannot blame.
            log = archive.log
            ids = archive.remembered(
                "blame", self._file_key(log, path), lambda: blame(self.repository, self.head, path)
            )
            known = {commit_id: log.commit(commit_id) for commit_id in set(ids)}
            # Git ends a line only at LF, so one of its lines may be several of ours.
            blamed = zip(ids, archive.source(blob).data.split(b"\n"), strict=False)
            owned = [
                (id, line.strip()) for id, text in blamed for line in text.splitlines() or [b""]
            ]
            committed = [line for _, line in owned]
            matcher = difflib.SequenceMatcher(None, committed, lines)
            blocks = [(0, 0, len(lines))] if committed == lines else matcher.get_matching_blocks()
            for old, new, size in blocks:
                commits[new : new + size] = [known[id] for id, _ in owned[old : old + size]]
        return commits

    def paths_at(self, commit_id: str) -> Collection[str]:
        return self._blobs_at(commit_id).keys()

    def source_at(self, commit_id: str, path: str) -> Source | None:
        return self.sources_at(commit_id, [path]).get(path)

    def sources_at(self, commit_id: str, paths: Iterable[str]) -> dict[str, Source]:
        """Without the files that the commit lacks, or a partial clone has not fetched."""
        blobs, sources = self._blobs_at(commit_id), {}
        with closing(BlobReader(self.repository)) as reader, suppress(MissingObject):
            for path in paths:
                if path in blobs:
                    sources[path] = Source.decode(reader.read(blobs[path]))
        return sources

    def changed_symbols(self, commit_id: str, job: Job) -> list[Symbol]:
        """The definitions that a commit made or whose own behaviour it changed, as named then."""
        with self.archive(job) as archive:
            return archive.changed_symbols(commit_id)

    @contextmanager
    def _turn(self, job: Job) -> Iterator[None]:
        """Two readings of one file would do the work twice, and leave no process for a hover."""
        while not self._reading_many.acquire(timeout=0.05):
            job.checkpoint()
        try:
            yield
        finally:
            self._reading_many.release()

    @cached_property
    def _setting(self) -> Setting:
        stamp, ignored = self._outside
        return Setting(self.repository, stamp, find_forge(self.repository), ignored)

    def _load_log(self, result: Future[Log], workers: Workers) -> None:
        try:
            request = LogRequest(self._setting, self.head, self._cache, self._is_present)
            result.set_result(load_log(request, workers))
        except Exception as error:
            result.set_exception(error)

    def _file_key(self, log: Log, path: str) -> str:
        """Stays the same for as long as no commit touches the file, or merges the last that did."""
        touch = log.producer(path, self._blobs_at(self.head)[path], 0)
        last = log.ids[touch.position] if touch else self.head
        merge, _ = log.merge_of(last) or ("", ())
        return f"{self._setting_key} {last} {merge} {path}"

    @cached_property
    def _setting_key(self) -> str:
        _, stamp, forge, ignored = self._setting
        return hashlib.sha256(repr((stamp, forge, sorted(ignored))).encode()).hexdigest()[:16]

    def _find_lineages(self, symbols: list[Symbol], job: Job) -> None:
        log, blobs = self.log(job), self._blobs_at(self.head)
        shelf = Shelf[Lineage | None](self._cache, "history.lineages")
        keys: dict[Symbol, str] = {}
        for path, members in by_file(symbols).items():
            if path in blobs:
                file_key = self._file_key(log, path)
                keys |= {symbol: f"{file_key}::{symbol.qualname}" for symbol in members}
        stored = shelf.stored(keys.values())
        self._lineages |= {s: stored[key] for s, key in keys.items() if key in stored}
        self._lineages |= {symbol: None for symbol in symbols if symbol not in keys}
        unknown = [symbol for symbol, key in keys.items() if key not in stored]
        for batch, found in self._traced(unknown, blobs, job):
            for symbol in batch:
                lineage = self._lineages[symbol] = found.get(symbol)
                if not (self._fetches and lineage and lineage.cut):
                    shelf.put(keys[symbol], lineage)
            shelf.flush()

    def _traced(
        self, symbols: list[Symbol], blobs: Mapping[str, str], job: Job
    ) -> Iterable[tuple[list[Symbol], dict[Symbol, Lineage]]]:
        if not symbols:
            return
        if len(symbols) < _SYMBOLS_WORTH_A_PROCESS and _has_interpreter_to_itself():
            job.report("Reading history")
            with self.archive(job) as archive:
                found = lineages_of(archive, self._setting, symbols, blobs)
            yield symbols, found
            return
        groups: list[list[Symbol]] = [[]]
        for members in by_file(symbols).values():
            if len(groups[-1]) >= _SYMBOLS_PER_BATCH:
                groups.append([])
            groups[-1] += members
        batches = [
            Batch(self._setting, self.head, self._cache, g, {s.path: blobs[s.path] for s in g})
            for g in groups
        ]
        job.report("Reading history", 0, len(groups))
        for done, found in enumerate(self._workers.map(trace_batch, batches, job)):
            yield groups[done], found
            job.report("Reading history", done + 1, len(groups))


def _has_interpreter_to_itself() -> bool:
    """A command has. In a server's thread, parsing would slow down every other request."""
    return threading.current_thread() is threading.main_thread()
