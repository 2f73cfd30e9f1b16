"""A full-text index in SQLite. It is derived, so a damaged one is thrown away."""

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from stemma.core.errors import StemmaError

T = TypeVar("T")

Kind = Literal["code", "record", "commit"]

_BUSY_SECONDS = 30
_VALUES_PER_QUERY = 500
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS units (kind, unit, stamp, PRIMARY KEY (kind, unit)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS entries (
        id INTEGER PRIMARY KEY, kind, unit, name, line, title, detail, digest, gist
    );
    CREATE INDEX IF NOT EXISTS by_unit ON entries (kind, unit);
    CREATE INDEX IF NOT EXISTS by_digest ON entries (digest, kind);
    CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5(heading, context, body, tokenize = 'porter unicode61 remove_diacritics 2');
"""
_FIELDS = "kind, unit, name, line, title, detail, digest, gist"
_SCORE = "-bm25(words, 8, 3, 1)"
_KINDS: tuple[Kind, ...] = ("code", "record", "commit")
_IDS_PER_KIND = 1 << 40
"""Each kind has its own range of row ids, which is the cheapest filter that FTS5 has."""


class Entry(NamedTuple):
    """One thing that can be found."""

    kind: Kind
    unit: str
    """The path of its file, or the id of its commit."""
    name: str
    """A qualified name, the id of a record, or the date of a commit."""
    line: int
    """From 0."""
    title: str
    detail: str
    digest: str
    """Of the gist, and so the name of its vector."""
    gist: str
    """The text that is embedded."""


class Indexed(NamedTuple):
    """An entry with its words, the most telling first."""

    entry: Entry
    heading: str
    context: str
    body: str


class WordIndex:
    """Safe across threads and processes. A unit's entries are replaced together."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def stamps(self, kind: str) -> dict[str, str]:
        """The state in which each unit was indexed."""
        return dict(self._rows("SELECT unit, stamp FROM units WHERE kind = ?", [kind]))

    def replace(
        self, kind: str, stamps: Mapping[str, str | None], indexed: Sequence[Indexed] = ()
    ) -> None:
        """Give these units new entries. A unit without a stamp is forgotten."""

        def write(database: sqlite3.Connection) -> None:
            units, own = [(kind, unit) for unit in stamps], "WHERE kind = ? AND unit = ?"
            with database:
                database.execute("BEGIN IMMEDIATE")
                old = f"SELECT id FROM entries {own}"
                ids = [row for unit in units for row in database.execute(old, unit)]
                database.executemany("DELETE FROM words WHERE rowid = ?", ids)
                database.executemany("DELETE FROM entries WHERE id = ?", ids)
                database.executemany(f"DELETE FROM units {own}", units)
                kept = [(kind, unit, stamp) for unit, stamp in stamps.items() if stamp is not None]
                database.executemany("INSERT INTO units VALUES (?, ?, ?)", kept)
                _insert(database, indexed)

        if stamps:
            self._attempt(write)

    def matching(self, terms: Iterable[str], kind: Kind, count: int) -> dict[Entry, float]:
        """The entries with any of the terms, by BM25."""
        query = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
        if not query:
            return {}
        rows = self._rows(
            f"SELECT {_FIELDS}, score FROM entries JOIN (SELECT rowid AS hit, {_SCORE} AS score "
            "FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY score DESC LIMIT ?) "
            "ON id = hit",
            [query, *_ids_of(kind), count],
        )
        return {Entry(*fields): score for *fields, score in rows}

    def digests(self, kind: Kind) -> dict[str, str]:
        """The unit of each digest."""
        return dict(self._rows("SELECT digest, unit FROM entries WHERE kind = ?", [kind]))

    def with_digests(self, kind: Kind, digests: Collection[str]) -> list[Entry]:
        found, wanted = [], list(digests)
        for start in range(0, len(wanted), _VALUES_PER_QUERY):
            batch = wanted[start : start + _VALUES_PER_QUERY]
            found += self._rows(
                f"SELECT {_FIELDS} FROM entries INDEXED BY by_digest "
                f"WHERE kind = ? AND digest IN ({','.join('?' * len(batch))})",
                [kind, *batch],
            )
        return [Entry(*row) for row in found]

    def named(self, kind: Kind, unit: str, name: str) -> Entry | None:
        query = f"SELECT {_FIELDS} FROM entries WHERE kind = ? AND unit = ? AND name = ?"
        return next((Entry(*row) for row in self._rows(query, [kind, unit, name])), None)

    def ending_in(self, kind: Kind, name: str, count: int) -> list[Entry]:
        """Those whose dotted name ends in these parts."""
        query = (
            f"SELECT {_FIELDS} FROM entries WHERE kind = ? AND substr('.' || name, ?) = ? LIMIT ?"
        )
        return [Entry(*row) for row in self._rows(query, [kind, -len(name) - 1, f".{name}", count])]

    def _rows(self, query: str, values: Sequence[object]) -> list[Any]:
        return self._attempt(lambda database: database.execute(query, values).fetchall())

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            try:
                return action(self._connection())
            except (OSError, sqlite3.OperationalError) as error:
                if self._database or self._file is None:
                    raise StemmaError(
                        f"The search index cannot be used ({error}).",
                        fix="It needs SQLite with FTS5, and a writable cache with free space.",
                    ) from None
                self._file = None  # Without a cache, it lasts as long as this process.
            except sqlite3.DatabaseError:
                is_new = self._database is None
                self._discard()
                if not is_new:
                    raise StemmaError(
                        "The search index was damaged, and has been thrown away.",
                        fix="Search again to rebuild it.",
                    ) from None
        return self._attempt(action)

    def _connection(self) -> sqlite3.Connection:
        if self._database is None:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(
                self._file or ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            with contextlib.suppress(sqlite3.OperationalError):  # One winner will do.
                database.executescript("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.executescript(_SCHEMA)
            self._database = database
        return self._database

    def _discard(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
        try:
            for suffix in ("", "-wal", "-shm") if self._file else ():
                Path(f"{self._file}{suffix}").unlink(missing_ok=True)
        except OSError:
            self._file = None


def _insert(database: sqlite3.Connection, indexed: Sequence[Indexed]) -> None:
    if not indexed:
        return
    first, last = _ids_of(indexed[0].entry.kind)
    newest = "SELECT max(id) FROM entries WHERE id BETWEEN ? AND ?"
    start = (database.execute(newest, (first, last)).fetchone()[0] or first) + 1
    rows = list(enumerate(indexed, start))
    database.executemany(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(number, *one.entry) for number, one in rows],
    )
    database.executemany(
        "INSERT INTO words (rowid, heading, context, body) VALUES (?, ?, ?, ?)",
        [(number, one.heading, one.context, one.body) for number, one in rows],
    )


def _ids_of(kind: Kind) -> tuple[int, int]:
    first = _KINDS.index(kind) * _IDS_PER_KIND
    return first, first + _IDS_PER_KIND - 1
