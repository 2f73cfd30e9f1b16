"""A commit, and what it did to a file."""

from datetime import UTC, datetime
from typing import NamedTuple

_LAST_SECOND = 253402300799  # Of the year 9999; git accepts later dates than Python does.


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    """After `.mailmap`, as is the address."""
    email: str
    time: int
    """When the author made it, in seconds since the epoch."""
    message: str

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def date(self) -> str:
        """As in 2022-06-30, in UTC."""
        return datetime.fromtimestamp(min(max(self.time, 0), _LAST_SECOND), UTC).date().isoformat()

    @property
    def month(self) -> str:
        return self.date[:7]


class FileChange(NamedTuple):
    """Against the first parent. A rename is a file that went and a file that came."""

    path: str
    before: str | None
    """A blob id, or None where there is no such file."""
    after: str | None
