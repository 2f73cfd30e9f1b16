"""The journal: a grow-only set of events, one immutable file each, which git merges by itself.

An event is a JSON object with a `version` and a `kind`. Its file is named by a hash of the parsed
object, so line ends and layout don't matter. Kinds are open: a reader picks those that it knows.
"""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stemma.core.atomic import SCRATCH_FILES, write_atomically
from stemma.core.errors import StemmaError
from stemma.git.repository import Repository
from stemma.store.lock import leading
from stemma.syntax.files import FileSet

FOLDER = ".stemma/journal"
VERSION = 1

Kind = Literal["confirmation", "member-joined", "member-left", "sealed-decision"]
"""Those that this release writes. Each has a sample in tests/contract/stored."""


class Event(NamedTuple):
    id: str
    kind: str
    fields: Mapping[str, Any]
    """The whole object."""

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"


class Journal(NamedTuple):
    events: tuple[Event, ...]
    """In the order of their ids, which is the same in every clone."""
    problems: tuple[str, ...]
    """Why each file that was passed over cannot be used. Nothing is ever deleted."""


def read_journal(files: FileSet) -> Journal:
    events, problems = [], []
    for path in files.paths:
        if path.startswith(f"{FOLDER}/") and path.endswith(".json"):
            try:
                events.append(_read_event(path, files.read(path).text))
            except StemmaError as error:
                problems.append(str(error))
    return Journal(tuple(events), tuple(problems))


def append(
    root: Path, repository: Repository | None, kind: Kind, fields: Mapping[str, Any]
) -> Event:
    """Add an event. Once this returns, it is on disk."""
    content = {"version": VERSION, "kind": kind, **fields}
    event, text = Event(event_id(content), kind, content), json.dumps(content, indent=2) + "\n"
    with leading(root):
        _read_event(event.path, text)
        file = shared_file(root, repository, event.path)
        for left_over in file.parent.glob(SCRATCH_FILES):  # From a leader that was killed.
            left_over.unlink()
        write_atomically(file, text.encode())
    return event


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def event_id(content: Mapping[str, Any]) -> str:
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]


def shared_file(root: Path, repository: Repository | None, path: str) -> Path:
    """A file to write for the team: one that lies in the work tree, and that git will see."""
    if (root / path).resolve() != root.resolve() / path:
        raise StemmaError(
            f"{path} lies behind a symbolic link, so nothing was written.",
            fix="Replace the link with a real folder or file.",
        )
    if repository and repository.is_ignored(path):
        raise StemmaError(
            f"Git ignores {path}, so it would have no effect, and nothing was written.",
            fix=f"Run `git check-ignore -v {path}` to find the rule, and remove it.",
        )
    return root / path


def _read_event(path: str, text: str) -> Event:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    match content:
        case {"version": int(version)} if version > VERSION:
            raise StemmaError(
                f"{path} was written by a newer Stemma, so it is passed over.",
                fix="Upgrade Stemma to use it.",
            )
        case {"version": int(), "kind": str(kind)}:
            if (event := Event(event_id(content), kind, content)).path == path:
                return event
    raise StemmaError(
        f"{path} is damaged or was edited, so it is passed over.", fix="Restore it with git."
    )
