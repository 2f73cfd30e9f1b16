"""Vectors in Chroma, embedded or on a server. Only digests and vectors go there, never text."""

import shutil
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError
from stemma.core.folders import cache_folder, workspace_key
from stemma.core.text import one_line
from stemma.store.lock import leading

T = TypeVar("T")

Vector = Sequence[float]

_PAGE = 5000
_HEARTBEAT_SECONDS, _REPLY_SECONDS = 5, 30
# Chroma shares one engine among a process's clients of a folder, so there must be only one.
_opened: dict[str | Path, "VectorStore"] = {}


class VectorStore:
    """Named collections of unit vectors, by digest. Threads may share it."""

    is_shared = False
    """Whether other clones keep their vectors here too."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._client: Any = None
        self._collections: dict[str, Any] = {}
        self._digests: dict[str, frozenset[str]] = {}

    def digests(self, name: str) -> frozenset[str]:
        def read() -> frozenset[str]:
            collection = self._collection(name)
            count = collection.count()
            if name not in self._digests or len(self._digests[name]) != count:
                starts = range(0, count, _PAGE)
                pages = (collection.get(limit=_PAGE, offset=at, include=[]) for at in starts)
                self._digests[name] = frozenset(digest for page in pages for digest in page["ids"])
            return self._digests[name]

        return self._use(read)

    def missing(self, name: str, digests: Sequence[str]) -> list[str]:
        held = self._use(lambda: self._collection(name).get(list(digests), include=[])["ids"])
        return [digest for digest in digests if digest not in held]

    def nearest(self, name: str, vector: Vector, count: int) -> dict[str, float]:
        """The cosines of the nearest vectors."""
        found = self._use(
            lambda: self._collection(name).query([vector], n_results=count, include=["distances"])
        )
        return {d: 1 - far for d, far in zip(found["ids"][0], found["distances"][0], strict=True)}

    def add(self, name: str, vectors: Mapping[str, Vector]) -> None:
        def write() -> None:
            self._collection(name).upsert(list(vectors), list(vectors.values()))
            if name in self._digests:
                self._digests[name] |= frozenset(vectors)

        self._use(write, writes=True)

    def remove(self, name: str, digests: Collection[str]) -> None:
        def write() -> None:
            self._digests.pop(name, None)
            doomed = list(digests)
            for start in range(0, len(doomed), _PAGE):
                self._collection(name).delete(doomed[start : start + _PAGE])

        self._use(write, writes=True)

    def _use(self, action: Callable[[], T], writes: bool = False) -> T:
        raise NotImplementedError

    def _collection(self, name: str) -> Any:
        if name not in self._collections:
            self._collections[name] = self._client.get_or_create_collection(
                name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
        return self._collections[name]

    def _close(self) -> None:
        client, self._client = self._client, None
        self._collections, self._digests = {}, {}
        if client is not None:
            client.close()


class Embedded(VectorStore):
    """Chroma in this process, on a folder that other processes open too.

    Two writers would corrupt it, and an open client never sees another's vectors. So each use
    holds the workspace's lock (opening and reading may write too), each write raises the
    generation, and whoever finds a generation other than its own opens the folder anew.
    """

    def __init__(self, root: Path, folder: Path) -> None:
        super().__init__()
        self._root, self._folder = root, folder
        self._generation = 0

    def _use(self, action: Callable[[], T], writes: bool = False) -> T:
        chromadb = _chroma()  # Slow, so not under the lock.
        with self._lock, leading(self._root):
            self._folder.mkdir(parents=True, exist_ok=True)
            if (stored := self._stored_generation()) != self._generation:
                self._close()
                self._generation = stored
            if writes:  # First, so that the others also learn of a write that is cut short.
                self._raise_generation()
            try:
                if self._client is None:
                    self._client = chromadb.PersistentClient(self._folder / "chroma", _settings())
                return action()
            except Exception as error:
                self._discard()
                raise StemmaError(
                    f"The vectors in {self._folder} were damaged ({one_line(str(error), 120)}).",
                    fix="`stemma search --index` makes them again.",
                ) from None

    def _discard(self) -> None:
        from chromadb.api.shared_system_client import SharedSystemClient

        self._close()
        # Chroma would hand out an engine that failed to start again and again.
        SharedSystemClient._identifier_to_system.pop(str(self._folder / "chroma"), None)
        self._raise_generation()
        shutil.rmtree(self._folder / "chroma", ignore_errors=True)

    def _stored_generation(self) -> int:
        try:
            return int((self._folder / "generation").read_bytes())
        except (FileNotFoundError, ValueError):
            return 0

    def _raise_generation(self) -> None:
        self._generation += 1
        write_atomically(self._folder / "generation", b"%d" % self._generation)


class Served(VectorStore):
    """A server started with `chroma run`, which is its own single writer."""

    is_shared = True

    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url.rstrip("/")

    def _use(self, action: Callable[[], T], writes: bool = False) -> T:
        with self._lock:
            try:
                self._client = self._client or self._connect()
                return action()
            except Exception as error:
                self._close()
                raise StemmaError(
                    f"The Chroma server at {self._url} cannot be used "
                    f"({one_line(str(error), 120)}).",
                    fix="Start it with `chroma run`, or correct `search.chroma` in your settings.",
                ) from None

    def _connect(self) -> Any:
        import httpx

        # Chroma's own client would wait for ever on a server that does not answer.
        httpx.get(f"{self._url}/api/v2/heartbeat", timeout=_HEARTBEAT_SECONDS).raise_for_status()
        address = urlsplit(self._url)
        is_secure = address.scheme == "https"
        port = address.port or (443 if is_secure else 80)
        client = _chroma().HttpClient(self._url, port, is_secure, settings=_settings())
        client._server._session.timeout = _REPLY_SECONDS  # It has no setting for this.
        return client


def open_vectors(root: Path, url: str | None) -> VectorStore:
    """Not in the cache of one build, since an upgrade should not cost every vector."""
    folder = cache_folder() / "vectors" / workspace_key(root)
    return _opened.setdefault(url or folder, Served(url) if url else Embedded(root, folder))


def _chroma() -> Any:
    try:
        import chromadb
    except Exception as error:
        raise StemmaError(
            f"Chroma does not load ({one_line(str(error), 200)}).",
            fix="Install the `search` extra again, and look for CHROMA_ settings in ./.env.",
        ) from None
    return chromadb


def _settings() -> Any:
    # It would take an address from the `.env` of the working folder, which is the project's.
    return _chroma().Settings(anonymized_telemetry=False, _env_file=None)
