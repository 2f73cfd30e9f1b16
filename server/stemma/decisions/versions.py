"""What history says about a function, class or module."""

from enum import StrEnum
from typing import Literal, NamedTuple

from stemma.git.commit import Commit
from stemma.syntax.outline import Symbol

Change = Literal["created", "behaviour", "cosmetic", "moved"]
Scope = Literal["local", "module", "project", "system"]


class Reason(StrEnum):
    INITIAL_CREATION = "initial-creation"
    CODE_CHANGE = "code-change"
    DESIGN_DECISION = "design-decision"
    REFACTORING = "refactoring"
    ARCHITECTURE_CHANGE = "architecture-change"
    REQUIREMENTS_CHANGE = "requirements-change"
    LEARNING = "learning"
    RETRIEVAL_ENHANCEMENT = "retrieval-enhancement"
    TEAM_INPUT = "team-input"
    BUG_DISCOVERY = "bug-discovery"
    PERFORMANCE_INSIGHT = "performance-insight"
    SECURITY_REVIEW = "security-review"


class Reference(NamedTuple):
    label: str
    """As in `#4630` or `CVE-2023-30861`."""
    url: str | None


class Rationale(NamedTuple):
    text: str
    """Quoted, on one line."""
    source: Literal["trailer", "commit", "changelog", "merge"]


class Story(NamedTuple):
    """What a commit says about itself, with its changelog lines and its merge."""

    summary: str
    rationale: Rationale | None
    reason: Reason
    references: tuple[Reference, ...]
    url: str | None
    """The commit's page on the forge."""
    scope: Scope | None = None
    """Only if a trailer states it, as with `confidence`."""
    confidence: float | None = None
    merge: str | None = None
    """The commit that merged its pull request."""


class Version(NamedTuple):
    """A symbol after one commit that changed its text or its place."""

    commit: Commit
    change: Change
    symbol: Symbol
    """Its name and place after the commit."""
    former: Symbol | None
    """Its name and place before, if the commit changed them."""
    behaviour: str
    """Its behaviour fingerprint after the commit."""
    digest: str
    """Of its text after the commit."""
    docstring: str
    """A fingerprint of its docstring's words after the commit. Empty without one."""
    edits_docstring: bool
    only_members: bool
    """Of a class or module: only the definitions in it changed."""
    details: tuple[str, ...]
    """What callers can see of the change, as in "adds `silent`"."""
    story: Story
    reason: Reason
    scope: Scope
    number: int = 0
    """From 1 among the decisions. Any other version has the number of the decision before it."""
    confidence: float = 0
    """After this version, leaving records aside."""
    weight: float = 0
    """How much it tells about the symbol as it is today."""
    reverts: Commit | None = None
    reverted_by: Commit | None = None

    @property
    def is_decision(self) -> bool:
        return self.change in ("created", "behaviour")


class Revert(NamedTuple):
    tried: Version
    undone: Version


class Lineage(NamedTuple):
    symbol: Symbol
    versions: tuple[Version, ...]
    """Newest first, cosmetic ones and moves included."""
    cut: str | None = None
    """If history ends before the origin, why, and what to do about it."""
    behaviour: str = ""
    """Its fingerprint as committed. After a merge, that may be no version's."""
    digest: str = ""
    """Of its text as committed."""

    @property
    def decisions(self) -> tuple[Version, ...]:
        return tuple(version for version in self.versions if version.is_decision)

    @property
    def origin(self) -> Version | None:
        return next((v for v in reversed(self.versions) if v.change == "created"), None)

    @property
    def docstring_edit(self) -> Version | None:
        """The version that last changed the words of the docstring."""
        return next((version for version in self.versions if version.edits_docstring), None)

    @property
    def reverts(self) -> tuple[Revert, ...]:
        by_commit = {version.commit.id: version for version in self.versions}
        return tuple(Revert(by_commit[v.reverts.id], v) for v in self.versions if v.reverts)


class Fate(NamedTuple):
    """What became of a symbol or a path that is gone."""

    commit: Commit
    """The commit that took it from its place."""
    successor: Symbol | None
    """Where it is at HEAD, or None if it was removed. For a path, only `path` is set."""
