"""What Stemma reports about a place in a file, and what it offers to do about it."""

from dataclasses import dataclass
from typing import NamedTuple

from stemma.core.settings import Severity
from stemma.syntax.edits import FileEdit
from stemma.syntax.source import Span


class Note(NamedTuple):
    """Another place that explains a finding."""

    path: str
    span: Span
    message: str


class Fix(NamedTuple):
    title: str
    edits: tuple[FileEdit, ...]


class Rewording(NamedTuple):
    """A fix that puts other words in some places of a finding's own file."""

    title: str
    changes: tuple[tuple[Span, str], ...]
    is_sure: bool = True
    """False for a guess, which a person must choose."""


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    span: Span
    severity: Severity
    message: str
    """Plain text."""
    notes: tuple[Note, ...] = ()
    subject: str = ""
    """The reference or the symbol that it is about. It stays the same when lines move."""
    cause: str | None = None
    """The newest commit that brought it about. Empty for a change that is not committed."""
    rewordings: tuple[Rewording, ...] = ()
