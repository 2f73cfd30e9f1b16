"""The history behind one commit."""

from stemma.core.workers import Workers
from stemma.git.repository import Repository
from stemma.store.cache import Cache


class History:
    """Cheap to make: it reads git on demand and remembers. Threads may share it."""

    def __init__(self, repository: Repository, head: str, cache: Cache, workers: Workers) -> None:
        self.repository = repository
        self.head = head
        self._cache = cache
        self._workers = workers
