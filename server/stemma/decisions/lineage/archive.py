"""The definitions in old versions of files, read on demand and cached by content."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeVar

from stemma.core.job import Job
from stemma.git.commit import FileChange
from stemma.git.log import Log
from stemma.git.objects import BlobReader
from stemma.git.repository import Repository
from stemma.git.run import MissingObject
from stemma.store.cache import Cache
from stemma.store.shelf import Shelf
from stemma.syntax.files import MAX_FILE_BYTES, is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.pieces import Pieces
from stemma.syntax.shapes import Shape, shape_of
from stemma.syntax.source import Source

T = TypeVar("T")


class Piece(NamedTuple):
    """A definition in one version of a file."""

    path: str
    blob: str
    qualname: str
    digest: str
    """Of its text."""
    is_container: bool

    @property
    def name(self) -> str:
        return self.qualname.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.qualname.rpartition(".")[0]


class Edit(NamedTuple):
    before: Piece | None
    after: Piece | None


_Mark = tuple[str, bool] | None
_Differences = Mapping[str, tuple[_Mark, _Mark]]


class Archive:
    """For one thread and one piece of work, in a `with` block."""

    def __init__(self, repository: Repository, log: Log, cache: Cache, job: Job) -> None:
        self.repository = repository
        self.log = log
        self.job = job
        self._cache = cache
        self._reader = BlobReader(repository)
        self._shelves: dict[str, Shelf[Any]] = {}
        self.pieces = lru_cache(maxsize=32)(lambda blob: Pieces(self.source(blob)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()
        for shelf in self._shelves.values():
            shelf.flush()

    def remembered(self, shelf: str, key: str, compute: Callable[[], T]) -> T:
        if shelf not in self._shelves:
            self._shelves[shelf] = Shelf(self._cache, f"history.{shelf}")
        value: T = self._shelves[shelf].get(key, compute)
        return value

    def source(self, blob: str | None) -> Source:
        self.job.checkpoint()
        raw = self._reader.read(blob) if blob else b""
        return Source.decode(raw if len(raw) <= MAX_FILE_BYTES else b"")

    def piece(self, path: str, blob: str, qualname: str) -> Piece | None:
        mark = _mark(self.pieces(blob), qualname)
        return mark and Piece(path, blob, qualname, *mark)

    def shape(self, piece: Piece) -> Shape:
        return self._shape(piece.blob, piece.qualname, piece.digest)

    def edits(self, change: FileChange, among: Iterable[str] | None = None) -> dict[str, Edit]:
        """The definitions whose text a change of a file made, removed or altered."""
        path, before, after = change
        differences = self.remembered(
            "differences", f"{before} {after}", lambda: self._differences(before, after)
        )
        edits = {}
        for qualname in differences if among is None else sorted(differences.keys() & among):
            old, new = differences[qualname]
            edits[qualname] = Edit(
                Piece(path, before, qualname, *old) if before and old else None,
                Piece(path, after, qualname, *new) if after and new else None,
            )
        return edits

    def all_edits(self, changes: Iterable[FileChange]) -> Iterator[Edit]:
        for change in changes:
            if is_python(change.path):
                yield from self.edits(change).values()

    def changed_symbols(self, commit_id: str) -> list[Symbol]:
        """The definitions that a commit made or whose own behaviour it changed, as named then."""

        def compare() -> list[Symbol]:
            edits = list(self.all_edits(self.log.changes(commit_id)))
            moved = {self.shape(old).behaviour for old, new in edits if old and not new}
            return [
                Symbol(new.path, new.qualname)
                for old, new in edits
                if new and new.qualname
                if (
                    self.shape(old).own_behaviour != self.shape(new).own_behaviour
                    if old
                    else self.shape(new).behaviour not in moved
                )
            ]

        if commit_id not in self.log.boundary and len(self.log.commit(commit_id).parents) < 2:
            with suppress(MissingObject):
                return self.remembered("changed", commit_id, compare)
        return []

    def _differences(self, before: str | None, after: str | None) -> _Differences:
        new = self.pieces(after) if after else None
        old = self.pieces(before) if before else None
        old_texts, new_texts = old.texts if old else {}, new.texts if new else {}
        return {
            qualname: (_mark(old, qualname), _mark(new, qualname))
            for qualname in new_texts | old_texts
            if old_texts.get(qualname) != new_texts.get(qualname)
        }

    def _shape(self, blob: str, qualname: str, digest: str) -> Shape:
        def member_shape(member: str) -> Shape:
            return self._shape(blob, member, self.pieces(blob).digest(member))

        return self.remembered(
            "shapes", digest, lambda: shape_of(self.pieces(blob), qualname, member_shape)
        )


def _mark(pieces: Pieces | None, qualname: str) -> _Mark:
    if pieces and qualname in pieces.texts:
        return pieces.digest(qualname), qualname in pieces.containers
    return None
