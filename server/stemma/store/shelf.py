"""Remembering the results of a function in the cache."""

import pickle
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from stemma.store.cache import Cache

T = TypeVar("T")

_BATCH = 300


class Shelf(Generic[T]):
    """For one thread and one piece of work. End with `flush`."""

    def __init__(self, cache: Cache, name: str) -> None:
        self._cache = cache
        self._name = name
        self._known: dict[str, T] = {}
        self._new: dict[str, bytes] = {}

    def get(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._known:
            if (stored := self._cache.get(self._name, key)) is not None:
                self._known[key] = pickle.loads(stored)
            else:
                self.put(key, compute())
        return self._known[key]

    def stored(self, keys: Iterable[str]) -> dict[str, T]:
        found = self._cache.get_many(self._name, keys)
        return {key: pickle.loads(value) for key, value in found.items()}

    def put(self, key: str, value: T) -> None:
        self._known[key] = value
        self._new[key] = pickle.dumps(value)
        if len(self._new) >= _BATCH:  # Other processes may be about to compute the same.
            self.flush()

    def flush(self) -> None:
        new, self._new = self._new, {}
        self._cache.put_many(self._name, new)
