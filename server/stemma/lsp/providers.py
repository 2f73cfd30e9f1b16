"""What handlers contribute to the requests that several of them answer together.

A provider is a plain function. It runs in a thread, and one that fails leaves the others working.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stemma.core.job import Job
from stemma.features.findings import Finding, Fix
from stemma.lsp.document import Document
from stemma.syntax.source import Position, Span


class HoverText(NamedTuple):
    span: Span
    markdown: str


class Invocation(NamedTuple):
    """A command to run, at the place where the actions were asked for."""

    title: str
    command: str
    options: Mapping[str, Any] = {}


class Action(NamedTuple):
    does: Fix | Invocation
    finding: Finding | None = None
    """The diagnostic that it answers."""
    is_preferred: bool = False


HoverProvider = Callable[[Document, Position, Job], HoverText | None]
FindingProvider = Callable[[Document, Job], Iterable[Finding]]
ActionProvider = Callable[[Document, Position, Sequence[Finding], Job], Iterable[Action]]
"""Gets the findings on the lines asked about. Editors ask at each cursor move, so be quick."""


@dataclass
class Providers:
    hovers: list[HoverProvider] = field(default_factory=list)
    findings: list[FindingProvider] = field(default_factory=list)
    actions: list[ActionProvider] = field(default_factory=list)
    openings: list[Callable[[Document], None]] = field(default_factory=list)
    """Told of each file that is opened. These run on the loop, so they may only start work."""
