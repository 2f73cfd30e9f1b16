"""The project as it was at a revision."""

from contextlib import closing
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.impact.diff import diff_between
from stemma.features.snapshot import Snapshot
from stemma.git.objects import BlobReader, blobs_at
from stemma.git.revisions import commit_at
from stemma.syntax.files import is_python
from stemma.verify.sandbox import Overlay

BEFORE, NOW = "before", "now"


class Earlier(NamedTuple):
    name: str
    """As the user gave it."""
    commit: str
    overlay: Overlay
    """What turns the workspace back into that commit."""


def earlier_version(
    snapshot: Snapshot, against: str | None, notes: list[str], job: Job
) -> Earlier | None:
    if against is None and isinstance(snapshot.history, StemmaError):
        notes.append(f"Nothing was compared. {snapshot.history.message}")
        return None
    repository, name = snapshot.require_history().repository, against or "HEAD"
    commit = commit_at(repository, "HEAD", name)
    diff = diff_between(snapshot, commit, None, job)
    changed = [path for path, edit in diff.edits.items() if edit.before.data != edit.after.data]
    blobs = blobs_at(repository, commit, ".")
    with closing(BlobReader(repository)) as reader:
        overlay = {p: reader.read(blobs[p]) if p in blobs else None for p in changed + diff.others}
    # A new file alters nothing unless one that changed reads it, and it may be a built library.
    overlay = {p: content for p, content in overlay.items() if content is not None or is_python(p)}
    if not any(content is not None for content in overlay.values()):
        since = f"since {name}" + " but for new ones" * bool(overlay)
        notes.append(f"No file has changed {since}, so nothing was compared. See --against.")
        overlay = {}
    return Earlier(name, commit, overlay)
