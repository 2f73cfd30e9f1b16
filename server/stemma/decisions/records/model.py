"""A decision record, and what ties it to other records and to code."""

from typing import Literal, NamedTuple

from msgspec import Struct

from stemma.decisions.references.citations import Citation
from stemma.decisions.references.mentions import Mention
from stemma.syntax.source import Span

Status = Literal["proposed", "accepted", "rejected", "deprecated", "superseded", "unknown"]
RelationKind = Literal["supersedes", "superseded-by", "cites", "cited-by"]
LinkKind = Literal["cites", "names", "path", "commit"]


class Record(Struct, frozen=True):
    id: str
    """Its prefix and its number. Without a number, the name of its file or its title."""
    path: str
    title: str
    status: Status
    span: Span
    """The whole file, or one entry of a log."""
    title_span: Span
    prefix: str = "ADR"
    number: int | None = None
    is_entry: bool = False
    """Whether it is part of a single-file log."""
    date: str | None = None
    """As in `2021-03-04` or `2021-03`, if the record gives one."""
    makers: tuple[str, ...] = ()
    summary: str = ""
    """The first paragraph of what was decided, without markup."""
    scope: Literal["project", "system"] | None = None
    affects: tuple[str, ...] = ()
    """The paths, globs and targets of its `Affects` field."""
    status_span: Span | None = None
    """The words that give its status."""
    mentions: tuple[Mention, ...] = ()
    citations: tuple[tuple[RelationKind, Citation], ...] = ()

    @property
    def is_live(self) -> bool:
        return self.status not in ("rejected", "deprecated", "superseded")

    def __hash__(self) -> int:
        return hash((self.path, self.span))


class Relation(NamedTuple):
    kind: RelationKind
    record: Record


class Link(NamedTuple):
    """Why, and how strongly from 0 to 1, a record is about a symbol."""

    record: Record
    kind: LinkKind
    weight: float
