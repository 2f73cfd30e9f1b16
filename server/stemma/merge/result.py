"""What a merge yields. A conflict is a value; markers are one way to print it."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from stemma.syntax.source import Source

Kind = Literal["both-changed", "both-added", "ours-deleted", "theirs-deleted"]


class Texts(NamedTuple):
    """One place in the three versions."""

    base: str
    ours: str
    theirs: str

    def agreed(self) -> str | None:
        """The merge, unless the sides changed the text in different ways."""
        if self.ours == self.base:
            return self.theirs
        return self.ours if self.theirs in (self.base, self.ours) else None

    def preferring_ours(self) -> str:
        return self.theirs if self.ours == self.base else self.ours


class Candidate(NamedTuple):
    text: str
    rule: str


class Conflict(NamedTuple):
    """Whole lines that are in dispute."""

    base: str
    ours: str
    theirs: str
    symbol: str = ""
    """The qualified name of the definition around it. Empty at the top of the module."""
    candidates: tuple[Candidate, ...] = ()
    """The likeliest first."""

    @property
    def texts(self) -> Texts:
        return Texts(self.base, self.ours, self.theirs)

    @property
    def kind(self) -> Kind:
        if not self.base.strip():
            return "both-added"
        if not self.ours.strip():
            return "ours-deleted"
        return "both-changed" if self.theirs.strip() else "theirs-deleted"


class Resolution(NamedTuple):
    """A place where a rule settled what a line merge cannot."""

    symbol: str
    rule: str


class Merge(NamedTuple):
    pieces: tuple[str | Conflict, ...]
    resolutions: tuple[Resolution, ...]
    like: Source
    """Has the encoding of the result."""
    fallback: str = ""
    """Why this is only the line merge, if it is."""

    @property
    def conflicts(self) -> list[Conflict]:
        return [piece for piece in self.pieces if isinstance(piece, Conflict)]

    def source(self, pick: Callable[[Conflict], str]) -> Source:
        """The merged file, with the text that `pick` gives for each conflict."""
        texts = (piece if isinstance(piece, str) else pick(piece) for piece in self.pieces)
        return self.like.with_text("".join(texts))


Piece = str | Conflict | Resolution
"""While a merge is under way, each resolution stands beside the text that it made."""


def settled_text(pieces: Iterable[Piece]) -> str | None:
    """The text of the pieces, unless one is a conflict."""
    texts = []
    for piece in pieces:
        if isinstance(piece, Conflict):
            return None
        if isinstance(piece, str):
            texts.append(piece)
    return "".join(texts)
