"""The settings and their defaults."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Severity = Literal["error", "warning", "information", "hint"]
Provider = Literal["ollama", "openai", "anthropic"]
Rule = Literal[
    "stale-reference", "broken-citation", "superseded-citation", "stale-context", "low-confidence"
]


class Section(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """A table of settings."""


class CheckSettings(Section, frozen=True):
    rules: dict[Rule, Severity | Literal["off"]] = {}
    ignore: tuple[str, ...] = ()
    """Globs of files that get no findings."""
    staleness: Annotated[float, Meta(gt=0)] = 0.5
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0.5


class MergeSettings(Section, frozen=True):
    disable: tuple[str, ...] = ()
    """Names of merge rules that must not resolve anything by themselves."""


class FixSettings(Section, frozen=True):
    budget: Annotated[float, Meta(gt=0)] = 30


class ModelSettings(Section, frozen=True):
    provider: Provider
    name: str
    url: str | None = None


class SearchSettings(Section, frozen=True):
    model: str | None = None
    """A model of sentence-transformers, in place of all-MiniLM-L6-v2 through ONNX."""
    chroma: Annotated[str, Meta(pattern="^https?://")] | None = None
    """The address of a Chroma server, in place of the embedded one."""
    repositories: tuple[str, ...] = ()
    """Folders whose decisions are searched too."""


class Settings(Section, frozen=True):
    exclude: tuple[str, ...] = ()
    """Globs of files that Stemma does not read."""
    records: tuple[str, ...] = ()
    """Globs of decision records that lie outside the usual places."""
    jedi: bool = True
    code_lens: bool = False
    check: CheckSettings = CheckSettings()
    merge: MergeSettings = MergeSettings()
    fix: FixSettings = FixSettings()
    python: str | None = None
    """The interpreter that runs the project's tests."""
    angr: str | None = None
    """The interpreter that has angr, or `docker:IMAGE`."""
    model: ModelSettings | None = None
    search: SearchSettings = SearchSettings()


USER_ONLY = ("python", "angr", "model", "search")
"""These name a program or an address, so a repository may not set them."""
