"""What history knows about the names and paths that texts mention."""

import posixpath
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property

import msgspec

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.decisions.history import History
from stemma.decisions.recency import Recency
from stemma.decisions.references.removals import Removal, Removals, public_names, read_removals
from stemma.decisions.versions import Fate
from stemma.git.grep import lines_with
from stemma.store.cache import Cache
from stemma.syntax.outline import Symbol

_SAME_LINE = 0.6


class PathIndex:
    """Files and the folders above them, by how their paths end."""

    def __init__(self, files: Iterable[str]) -> None:
        self.paths = set(files)
        for path in list(self.paths):
            while (path := posixpath.dirname(path)) and path not in self.paths:
                self.paths.add(path)
        self._by_name = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[posixpath.basename(path)].append(path)

    def ending(self, ending: str) -> list[str]:
        named = self._by_name.get(posixpath.basename(ending), ())
        return [path for path in named if f"/{path}".endswith(f"/{ending}")]


class Past:
    """Belongs to one HEAD, and remembers. Threads may share it."""

    def __init__(self, history: History, store: Cache, workers: Workers) -> None:
        self.history, self._store, self._workers = history, store, workers
        self._removals: Removals | None = None
        self._paths: PathIndex | None = None
        self._recency: Recency | None = None
        self._reading = threading.Lock()
        self.names_at = cache(self._names_at)

    def removals(self, name: str, job: Job) -> Sequence[Removal]:
        with self._reading:
            if self._removals is None:
                repository, head = self.history.repository, self.history.head
                self._removals = read_removals(repository, head, self._store, self._workers, job)
        return self._removals.get(name, ())

    def paths(self, job: Job) -> PathIndex:
        """All that ever existed."""
        self._paths = self._paths or PathIndex(self.history.log(job).paths)
        return self._paths

    def recency(self, job: Job) -> Recency:
        self._recency = self._recency or Recency(self.history.log(job))
        return self._recency

    @cached_property
    def not_checked_out(self) -> PathIndex:
        return PathIndex(self.history.repository.left_out_of_checkout())

    def fate(self, former: Symbol, removal: Removal, job: Job) -> Fate | None:
        """Also for a variable, which has no lineage. None if the removal is not committed."""
        if removal.after is None:
            return None
        if self.names_at(removal.before, removal.path)[former.qualname] != "variable" and (
            fate := self.history.fate(former, job)
        ):
            return fate
        log = self.history.log(job)
        merged = [
            commit
            for commit in reversed(log.touching(former.path))
            if log.is_ancestor(commit, removal.after)
            and not log.is_ancestor(commit, removal.before)
        ]
        takers = (
            commit
            for commit in map(log.commit, merged)
            if former.qualname not in self.names_at(commit.id, former.path)
            and any(former.qualname in self.names_at(p, former.path) for p in commit.parents)
        )
        return Fate(next(takers, log.commit(removal.after)), None)

    def had_line(self, commit: str, text: str, line: str) -> bool:
        """Whether any file had a line like this one around the text. Files move and get wrapped."""
        key = f"{commit} {text}"
        if (stored := self._store.get("lines", key)) is None:
            found = {line for _, line in lines_with(self.history.repository, commit, text)}
            self._store.put("lines", key, stored := msgspec.msgpack.encode(sorted(found)))
        words = re.findall(r"\w+", line)
        return any(
            SequenceMatcher(None, words, re.findall(r"\w+", then.decode(errors="replace"))).ratio()
            >= _SAME_LINE
            for then in msgspec.msgpack.decode(stored, type=list[bytes])
        )

    def _names_at(self, commit: str, path: str) -> dict[str, str]:
        key = f"{commit} {path}"
        if stored := self._store.get("names", key):
            return msgspec.msgpack.decode(stored, type=dict[str, str])
        source = self.history.source_at(commit, path)
        names = public_names(source) if source else {}
        if source:
            self._store.put("names", key, msgspec.msgpack.encode(names))
        return names
