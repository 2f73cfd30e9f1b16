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


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    span: Span
    severity: Severity
    message: str
    """Plain text."""
    notes: tuple[Note, ...] = ()
