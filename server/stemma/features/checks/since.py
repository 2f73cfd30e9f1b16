"""What has changed since a revision, committed or not."""

import hashlib

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.features.snapshot import Snapshot
from stemma.git.patches import blob_ids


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
        self._base = repository.run("merge-base", commit, history.head, ok=(0, 1)).decode().strip()
        if not self._base:
            raise StemmaError(
                f"`{revision}` and HEAD have no commit in common here.",
                fix="In a shallow clone, run `git fetch --unshallow`.",
            )
        self._blobs = blob_ids(repository, self._base)

    def has_changed(self, path: str) -> bool:
        # Git's own comparison would run the repository's filters.
        if (blob := self._blobs.get(path)) is None:
            return True
        source = self._files.read(path)
        data = source.encode()
        algorithm = "sha1" if len(blob) == 40 else "sha256"
        return not any(
            hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest() == blob
            for form in (data, data.replace(b"\r\n", b"\n"))
        )

    def covers(self, finding: Finding) -> bool:
        """Whether it is in a file that changed, or a change elsewhere brought it about."""
        if self.has_changed(finding.path) or finding.cause == "":
            return True
        if finding.cause:
            return not self._log.is_ancestor(finding.cause, self._base)
        return any(self.has_changed(note.path) for note in finding.notes)
