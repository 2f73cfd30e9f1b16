"""The vectors of one workspace's entries, each named by the digest of its text."""

import hashlib
from collections.abc import Sequence

from stemma.core.job import Job
from stemma.search.models import EmbeddingModel
from stemma.store.vectors import Vector, VectorStore
from stemma.store.words import Entry, Kind, WordIndex

_BATCH = 32
_SPARE_VECTORS = 500
"""Kept beyond twice the live ones, so that going back to a branch costs nothing."""
_WIDEST_QUERY = 3000


class Meaning:
    def __init__(
        self, words: WordIndex, store: VectorStore, model: EmbeddingModel, project: str
    ) -> None:
        self.model = model
        self._words, self._store = words, store
        own = hashlib.sha256(project.encode(errors="replace")).hexdigest()[:12]
        self._prefix = f"stemma-1-{own}-{model.key}"

    def embedded(self, kind: Kind) -> frozenset[str]:
        return self._store.digests(self._collection(kind))

    def embed(self, waiting: Sequence[tuple[Kind, Sequence[str]]], job: Job) -> None:
        """Each batch is stored at once, so that stopping loses no more than one."""
        done, total = 0, sum(len(digests) for _, digests in waiting)
        for kind, digests in waiting:
            for start in range(0, len(digests), _BATCH):
                job.report("Embedding", done, total)
                batch = digests[start : start + _BATCH]
                # Another process may be at the same work.
                if missing := self._store.missing(self._collection(kind), batch):
                    gists = {e.digest: e.gist for e in self._words.with_digests(kind, missing)}
                    vectors = self.model.load()(list(gists.values())) if gists else []
                    if vectors:
                        named = dict(zip(gists, vectors, strict=True))
                        self._store.add(self._collection(kind), named)
                done += len(batch)

    def prune(self, kind: Kind) -> None:
        """Never on a server, where another clone may need what we do not."""
        live, held = self._words.digests(kind), self.embedded(kind)
        if not self._store.is_shared and len(held) > 2 * len(live) + _SPARE_VECTORS:
            self._store.remove(self._collection(kind), held - live.keys())

    def nearest(self, vector: Vector, kind: Kind, count: int) -> dict[Entry, float]:
        """The cosines of the nearest entries. The vectors of other versions are passed over."""
        asked = count
        while True:
            cosines = self._store.nearest(self._collection(kind), vector, asked)
            entries = self._words.with_digests(kind, cosines)
            if 2 * len(entries) >= count or len(cosines) < asked or asked > _WIDEST_QUERY:
                return {entry: cosines[entry.digest] for entry in entries}
            asked *= 4

    def _collection(self, kind: Kind) -> str:
        return f"{self._prefix}-{kind}"
