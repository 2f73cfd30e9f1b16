"""Every commit behind one, with the files that it changed, read in one pass."""

import marshal
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, KeysView
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from stemma.git.clone import partial_fetches, shallow_boundary
from stemma.git.commit import Commit, FileChange
from stemma.git.repository import Repository
from stemma.git.run import GitError

_FORMAT = "--format=%x00%x01%H %P%n%aN%n%aE%n%at%n%B", "--encoding=UTF-8", "--no-notes", "-z"
RAW_DIFF = "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules"
_RECORD_START = re.compile(rb"\0\x01(?=[0-9a-f]{40,64} )")
_RAW_LINE = re.compile(rb"\0\n?(:+)([0-9a-f ]+) [A-Z]+\0([^\0]+)")


class Touch(NamedTuple):
    """A commit that left a file different from how each of its parents had it."""

    position: int
    """Of the commit in the log. Parents come after their children."""
    path: str
    befores: tuple[str | None, ...]
    """A blob id for each parent, or None where it has no such file."""
    after: str | None


class Log:
    """Immutable. Paths run from the workspace root, so those outside it start with `../`."""

    def __init__(
        self,
        repository: Repository,
        ids: list[str],
        parents: list[tuple[int, ...]],
        records: list[bytes],
        touches: dict[str, bytes],
        has_diffs: bool,
    ) -> None:
        self.ids = ids
        """Newest first."""
        self.parents = parents
        self.has_diffs = has_diffs
        """False in a clone without trees."""
        self.boundary = shallow_boundary(repository)
        self._repository = repository
        # Both stay packed until they are asked for, so that a long log loads at once.
        self._records = records
        self._packed_touches = touches
        self._touches: dict[str, list[Touch]] = {}

    @classmethod
    def loads(cls, repository: Repository, data: bytes) -> "Log":
        return cls(repository, *marshal.loads(data))

    def dumps(self) -> bytes:
        parts = self.ids, self.parents, self._records, self._packed_touches, self.has_diffs
        return marshal.dumps(parts)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {commit_id: position for position, commit_id in enumerate(self.ids)}

    @property
    def paths(self) -> KeysView[str]:
        return self._packed_touches.keys()

    def __contains__(self, commit_id: str) -> bool:
        return commit_id in self.positions

    def commit(self, commit_id: str) -> Commit:
        header = self._records[self.positions[commit_id]].partition(b"\0")[0]
        ids, author, email, time, message = map(_decoded, header.split(b"\n", 4))
        seconds = int(time) if time.isdigit() else 0
        return Commit(commit_id, tuple(ids.split()[1:]), author, email, seconds, message.strip())

    def matching(self, pattern: re.Pattern[bytes]) -> Iterator[str]:
        """The commits whose author or message, in lower case, has a match."""
        for commit_id, record in zip(self.ids, self._records, strict=True):
            if pattern.search(record.partition(b"\0")[0].lower()):
                yield commit_id

    def changes(self, commit_id: str) -> list[FileChange]:
        """Of a merge, only the files that differ from every parent."""
        return file_changes(self._repository, self._records[self.positions[commit_id]])

    def breadth(self, commit_id: str) -> int:
        """How many files a commit changed."""
        return len(_RAW_LINE.findall(self._records[self.positions[commit_id]]))

    def touches(self, path: str) -> list[Touch]:
        """Newest first."""
        if path not in self._touches:
            packed = self._packed_touches.get(path)
            rows = marshal.loads(packed) if packed else ()
            last = len(self.ids) - 1
            self._touches[path] = [Touch(last - age, path, *blobs) for age, *blobs in rows]
        return self._touches[path]

    def touching(self, path: str) -> list[str]:
        return [self.ids[touch.position] for touch in self.touches(path)]

    def producer(self, path: str, blob: str, position: int) -> Touch | None:
        """What gave a file the content that it has in the commit at a position."""
        found = [t for t in self.touches(path) if t.after == blob and t.position >= position]
        if len(found) == 1:
            return found[0]
        # The same content arose again, by a revert or on another branch.
        return next((touch for touch in found if self.reaches(position, touch.position)), None)

    def is_ancestor(self, older_id: str, newer_id: str) -> bool:
        """A commit counts as its own ancestor."""
        return self.reaches(self.positions[newer_id], self.positions[older_id])

    def reaches(self, newer: int, older: int) -> bool:
        stack, seen = [newer], {newer}
        while stack:
            if (position := stack.pop()) == older:
                return True
            for parent in self.parents[position]:
                if parent <= older and parent not in seen:
                    seen.add(parent)
                    stack.append(parent)
        return False

    def merge_of(self, commit_id: str) -> tuple[str, list[str]] | None:
        """The merge that brought a commit in, and all that were on its branch."""
        if (found := self._branches.get(self.positions[commit_id])) is None:
            return None
        merge, branch = found
        return self.ids[merge], [self.ids[position] for position in branch]

    @cached_property
    def _branches(self) -> dict[int, tuple[int, list[int]]]:
        branches: dict[int, tuple[int, list[int]]] = {}
        seen: set[int] = set()
        # Oldest merges first, so that a branch claims only what had not landed before it.
        pending: list[tuple[int | None, int]] = [(None, 0)]
        while pending:
            merge, tip = pending.pop()
            branch: list[int] = []
            while tip not in seen:
                seen.add(tip)
                branch.append(tip)
                first, *others = self.parents[tip] or (tip,)
                pending += [(tip, other) for other in others]
                tip = first
            if merge is not None:
                branches.update(dict.fromkeys(branch, (merge, branch)))
        return branches


def read_log(repository: Repository, head: str, known: Log | None = None) -> Log:
    """The log behind `head`. Git diffs only the commits that are not in `known`."""
    listing = repository.run("rev-list", "--author-date-order", "--parents", head, "--")
    rows = [line.split() for line in listing.decode().splitlines()]
    ids = [row[0] for row in rows]
    positions = {commit_id: position for position, commit_id in enumerate(ids)}
    parents = [tuple(positions[parent] for parent in row[1:]) for row in rows]
    by_id = dict(zip(known.ids, known._records, strict=True)) if known else {}
    unread, has_diffs = [commit_id for commit_id in ids if commit_id not in by_id], True
    try:
        by_id |= _read_records(repository, unread, "--root", "-c", *RAW_DIFF)
    except GitError:
        if not partial_fetches(repository):
            raise
        by_id, has_diffs = by_id | _read_records(repository, unread), False
    records = [by_id[commit_id] for commit_id in ids]
    packed = _index(repository, ids, records, known)
    return Log(repository, ids, parents, records, packed, has_diffs)


def file_changes(repository: Repository, raw: bytes) -> list[FileChange]:
    return [
        FileChange(repository.path_from_root(path), befores[0], after)
        for path, befores, after in _raw_lines(raw)
    ]


def _index(
    repository: Repository, ids: list[str], records: list[bytes], known: Log | None
) -> dict[str, bytes]:
    """The touches of each path. They count commits from the oldest, so most outlast a new one."""
    shared, packed = 0, {}
    touches: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    if known:
        pairs = zip(reversed(ids), reversed(known.ids), strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        packed = dict(known._packed_touches)
        for commit_id in known.ids[: len(known.ids) - shared]:
            touches.update((change.path, []) for change in known.changes(commit_id))
    from_root = cache(repository.path_from_root)
    for position, record in enumerate(records[: len(ids) - shared]):
        for path, befores, after in _raw_lines(record):
            touches[from_root(path)].append((len(ids) - 1 - position, befores, after))
    for file, rows in touches.items():
        if earlier := packed.pop(file, None):
            rows += [row for row in marshal.loads(earlier) if row[0] < shared]
        if rows:
            packed[file] = marshal.dumps(rows)
    return packed


def _read_records(repository: Repository, ids: Collection[str], *options: str) -> dict[str, bytes]:
    if not ids:
        return {}
    stdin = "\n".join(ids).encode()
    output = repository.run("log", "--no-walk=unsorted", "--stdin", *_FORMAT, *options, stdin=stdin)
    records = _RECORD_START.split(output)[1:]
    return {record[: record.index(b" ")].decode(): record for record in records}


def _raw_lines(record: bytes) -> Iterator[tuple[bytes, tuple[str | None, ...], str | None]]:
    for colons, fields, path in _RAW_LINE.findall(record):
        blobs = [b if b.strip("0") else None for b in fields.decode().split()[len(colons) + 1 :]]
        yield path, tuple(blobs[:-1]), blobs[-1]


def _decoded(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:  # Written in a local encoding, without the header that says so.
        return text.decode("cp1252", "replace")
