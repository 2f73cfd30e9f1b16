"""The means to run the versions of a merge, and the time there is for it."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.syntax.files import FileSet
from stemma.synthesis.models import Model
from stemma.verify.sandbox import Overlay, Sandbox


@dataclass(frozen=True)
class Lab:
    sandbox: Sandbox
    parents: Mapping[str, Overlay]
    """Base, ours and theirs."""
    graph_of: Callable[[FileSet, float], CallGraph | None]
    """None if the index is not ready by that deadline."""
    test_files: Sequence[str]
    test_code: Collection[str]
    """Those and their helpers."""
    job: Job
    deadline: float
    """On the clock of `time.monotonic`."""
    model: Model | None = None
    tell: Callable[[str], None] = lambda _: None
    """For what the user must know before it happens."""
    inputs: int = 100

    @property
    def seconds(self) -> float:
        return max(0, self.deadline - time.monotonic())

    def for_share(self, share: float) -> "Lab":
        """With that share of the time that is left."""
        return replace(self, deadline=time.monotonic() + share * self.seconds)
