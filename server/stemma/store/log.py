"""The append-only log of what Stemma did and believed. Unlike the cache, it is never rebuilt."""

import codecs
import hashlib
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError

_FORMAT = 1
_LOCK_SECONDS = 30


class Entry(msgspec.Struct, frozen=True):
    format: int
    id: str
    time: str
    """ISO 8601, in UTC."""
    kind: str
    summary: str
    """One line for people."""
    data: dict[str, Any]


class _Header(msgspec.Struct):
    format: int


class Log:
    """`log.jsonl`, an entry a line, and `texts/`, file contents by their SHA-256."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "log.jsonl"

    def append(self, kind: str, summary: str, data: Mapping[str, Any]) -> Entry:
        """On disk when it returns. Safe from several processes at once."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        entry = Entry(_FORMAT, os.urandom(4).hex(), now, kind, summary, _encodable(dict(data)))
        line = msgspec.json.encode(msgspec.structs.replace(entry, summary=_encodable(summary)))
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._folder / "log.lock", _LOCK_SECONDS), self._file.open("a+b") as file:
                file.seek(max(0, file.tell() - 1))
                is_torn = file.read(1) not in (b"", b"\n")  # A crash cut the last line short.
                file.write(b"\n" * is_torn + line + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except Timeout:
            raise StemmaError(
                f"Another process keeps {self._file} locked.", fix="End it, and try again."
            ) from None
        return entry

    def entries(self, kind: str | None = None) -> list[Entry]:
        """Oldest first. A damaged line is passed over."""
        return [entry for entry in self._read() if kind in (None, entry.kind)]

    def keep(self, content: bytes) -> str:
        """Store a file's content, and return the key that entries name it by."""
        key = hashlib.sha256(content).hexdigest()
        write_atomically(self._folder / "texts" / key, content)
        return key

    def kept(self, key: str) -> bytes:
        file = self._folder / "texts" / key
        content = file.read_bytes() if key.isalnum() and file.is_file() else None
        if content is None or hashlib.sha256(content).hexdigest() != key:
            raise StemmaError(
                f"The saved text {file} is missing or damaged, so nothing was changed.",
                fix="Restore the file from git, or with your editor's undo.",
            )
        return content

    def _read(self) -> Iterator[Entry]:
        data = self._file.read_bytes() if self._file.is_file() else b""
        for line in data.removeprefix(codecs.BOM_UTF8).splitlines():
            try:
                if msgspec.json.decode(line, type=_Header).format > _FORMAT:
                    raise StemmaError(
                        f"A newer Stemma wrote to {self._file}.", fix="Upgrade Stemma to read it."
                    )
                yield msgspec.json.decode(line, type=Entry)
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue


def _encodable(value: Any) -> Any:
    """Test output may hold lone surrogates, which JSON in UTF-8 cannot."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    return [_encodable(item) for item in value] if isinstance(value, list | tuple) else value
