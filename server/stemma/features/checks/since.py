"""What has changed since a revision, committed or not."""

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.features.snapshot import Snapshot
from stemma.git.objects import blobs_at, is_blob


class Since:
    """Compares with the point where HEAD left the revision, as a pull request does."""

    def __init__(self, snapshot: Snapshot, revision: str, job: Job) -> None:
        history = snapshot.require_history()
        repository, self._files, self._log = history.repository, snapshot.files, history.log(job)
        if (commit := repository.commit_id(revision)) is None:
            raise StemmaError(
                f"There is no revision `{revision}`.",
                fix="Give a branch, a tag or a commit. In CI, fetch it first.",
            )
        self._base = repository.merge_base(commit, history.head) or ""
        if not self._base:
            raise StemmaError(
                f"`{revision}` and HEAD have no commit in common here.",
                fix="In a shallow clone, run `git fetch --unshallow`.",
            )
        self._blobs = blobs_at(repository, self._base, ".")

    def has_changed(self, path: str) -> bool:
        return not is_blob(self._files.read(path).encode(), self._blobs.get(path, ""))

    def covers(self, finding: Finding) -> bool:
        """Whether it is in a file that changed, or a change elsewhere brought it about."""
        if self.has_changed(finding.path) or finding.cause == "":
            return True
        if finding.cause:
            return not self._log.is_ancestor(finding.cause, self._base)
        return any(self.has_changed(note.path) for note in finding.notes)
