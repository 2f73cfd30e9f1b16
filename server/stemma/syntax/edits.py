"""A change to one file, tied to the text that it was made for."""

import difflib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError
from stemma.syntax.files import read_source
from stemma.syntax.source import Source, Span


class StaleEdit(StemmaError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} changed after this edit was prepared, so nothing was applied.",
            fix="Run the action again to get an edit for the current text.",
        )


class FileEdit(NamedTuple):
    path: str
    before: Source | None
    """None creates the file."""
    after: Source

    def is_for(self, current: Source | None) -> bool:
        return (current and current.digest) == (self.before and self.before.digest)

    def diff(self) -> str:
        """A unified diff, as `git apply` reads it."""
        old = self.before.data if self.before else b""
        lines = difflib.diff_bytes(
            difflib.unified_diff,
            old.splitlines(keepends=True),
            self.after.data.splitlines(keepends=True),
            f"a/{self.path}".encode(errors="replace") if self.before else b"/dev/null",
            f"b/{self.path}".encode(errors="replace"),
        )
        unended = b"\n\\ No newline at end of file\n"
        ended = (line if line.endswith((b"\n", b"\r")) else line + unended for line in lines)
        return b"".join(ended).decode("utf-8", "replace")


def replace_span(path: str, source: Source, span: Span, text: str) -> FileEdit:
    start, end = source.offset(span.start), source.offset(span.end)
    data = source.data[:start] + text.encode() + source.data[end:]
    return FileEdit(path, source, source.with_data(data))


def write_edits(root: Path, edits: Sequence[FileEdit]) -> None:
    """Apply all the edits on disk, or none: one may be for another text, or fail to be written."""
    found = [checked_source(root, edit) for edit in edits]
    with ExitStack() as rollback:
        for edit, current in zip(edits, found, strict=True):
            write_atomically(file := root / edit.path, edit.after.encode())
            if current is None:
                rollback.callback(file.unlink)
            else:
                rollback.callback(write_atomically, file, current.encode())
        rollback.pop_all()


def checked_source(root: Path, edit: FileEdit) -> Source | None:
    """The file's text on disk. Raises unless the edit can be written over it."""
    if not edit.is_for(current := source_to_edit(root, edit.path)):
        raise StaleEdit(edit.path)
    try:
        edit.after.encode()
    except UnicodeEncodeError as error:
        raise StemmaError(
            f"{edit.path} is in {edit.after.encoding}, which cannot hold "
            f"{error.object[error.start]!r}, so nothing was applied.",
            fix="Save the file as UTF-8 and try again.",
        ) from None
    return current


def source_to_edit(root: Path, path: str) -> Source | None:
    """None if there is no such file. One that we cannot read must not pass for empty."""
    if not (file := root / path).exists():
        return None
    source = read_source(file)
    if not source.data and file.stat().st_size > len(source.bom):
        raise StemmaError(
            f"{path} is binary, too large or unreadable, so nothing was applied.",
            fix="Make this change by hand.",
        )
    return source
