"""What one call of a tool works with."""

from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target
from stemma.syntax.outline import Symbol
from stemma.verify.trust import Trust, is_trusted, require_trust
from stemma.workspace.workspace import Workspace

HOW_TO_TRUST = "Only the user can allow that: ask them to run `stemma trust` in that folder."


class Session(NamedTuple):
    workspace: Workspace
    snapshot: Snapshot
    job: Job

    @classmethod
    def open(cls, workspace: Workspace, job: Job) -> "Session":
        """With a fresh look at the disk: an agent asks sooner after a write than a watcher sees."""
        workspace.refresh()
        return cls(workspace, workspace.snapshot(), job)

    def target(self, text: str) -> Symbol:
        return find_target(self.snapshot, text, self.job)

    def trust(self) -> Trust:
        """Only what the user has granted already, looked up anew for each call."""
        if not is_trusted(root := self.snapshot.root):
            raise StemmaError(
                f"This would run code from {root}, which is not trusted, so nothing was run.",
                fix=HOW_TO_TRUST,
            )
        return require_trust(root)


def some(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]
