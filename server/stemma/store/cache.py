"""The cache: derived data in SQLite. Whatever is damaged, old or absent is a miss."""

import contextlib
import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_BUSY_SECONDS = 10
_KEYS_PER_QUERY = 500
_MOST_BYTES = 1 << 30
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS entries (
        shelf TEXT, key BLOB, checksum INTEGER, value BLOB, UNIQUE (shelf, key)
    )
"""
_DROP_THE_OLDER_HALF = """
    DELETE FROM entries WHERE rowid IN (
        SELECT rowid FROM entries ORDER BY rowid LIMIT (SELECT count(*) / 2 FROM entries)
    )
"""

log = logging.getLogger(__name__)


class Cache:
    """Bytes by shelf and key. Safe across threads and processes, and it pickles for workers.

    A key must cover every input of its value. Our version is covered by the file's name.
    When it is full, the entries that were written first are dropped.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._threads = threading.local()
        self._has_complained = False

    def __reduce__(self) -> tuple[type["Cache"], tuple[Path]]:
        return Cache, (self.file,)

    def get(self, shelf: str, key: str) -> bytes | None:
        return self.get_many(shelf, [key]).get(key)

    def put(self, shelf: str, key: str, value: bytes) -> None:
        self.put_many(shelf, {key: value})

    def get_many(self, shelf: str, keys: Iterable[str]) -> dict[str, bytes]:
        names = {_encoded(key): key for key in keys}

        def read(database: sqlite3.Connection) -> dict[str, bytes]:
            found, wanted = {}, list(names)
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                batch = wanted[start : start + _KEYS_PER_QUERY]
                rows = database.execute(
                    "SELECT key, checksum, value FROM entries "
                    f"WHERE shelf = ? AND key IN ({','.join('?' * len(batch))})",
                    [shelf, *batch],
                )
                for key, checksum, value in rows:
                    if isinstance(value, bytes) and _checksum(key, value) == checksum:
                        found[names[key]] = value
            return found

        return self._attempt(read) or {}

    def put_many(self, shelf: str, values: Mapping[str, bytes]) -> None:
        encoded = ((_encoded(key), value) for key, value in values.items())
        rows = [(shelf, key, _checksum(key, value), value) for key, value in encoded]

        def write(database: sqlite3.Connection) -> None:
            with database:
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
                if _bytes_in(database) > _MOST_BYTES:
                    database.execute(_DROP_THE_OLDER_HALF)

        if rows:
            self._attempt(write)

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            return action(self._connection())
        except (OSError, sqlite3.OperationalError) as error:
            self._complain(
                f"The cache at {self.file.parent} cannot be used ({error}), so Stemma is slower. "
                "Set STEMMA_CACHE_DIR to a writable folder with free space."
            )
        except sqlite3.DatabaseError as error:
            self._complain(f"The cache was damaged ({error}) and is being rebuilt.")
            self._discard()
        return None

    def _connection(self) -> sqlite3.Connection:
        threads = self._threads
        database: sqlite3.Connection | None = getattr(threads, "database", None)
        if database is None:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(
                self.file, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE"
            )
            try:
                _set_up(database)
            except sqlite3.Error:
                database.close()
                raise
            threads.database = database
        return database

    def _discard(self) -> None:
        """Windows removes no open file. If another process has it, the next failure tries again."""
        if database := getattr(self._threads, "database", None):
            database.close()
        self._threads = threading.local()
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(OSError):
                Path(f"{self.file}{suffix}").unlink()

    def _complain(self, message: str) -> None:
        if not self._has_complained:
            self._has_complained = True
            log.warning(message)


def _set_up(database: sqlite3.Connection) -> None:
    # Switching modes does not wait for a lock. The mode is stored, so one winner will do.
    with contextlib.suppress(sqlite3.OperationalError):
        database.executescript("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = OFF")  # Checksums catch what a power cut tears.
    database.execute(_SCHEMA)


def _bytes_in(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _encoded(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
