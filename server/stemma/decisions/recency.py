"""Which changes are still news.

A text that has outlived a change for long mostly holds, and code that has run without trouble
since has lived down its bugs. Asking this first also spares us the lineage of most symbols.
"""

import re
from contextlib import suppress

from stemma.decisions.lineage.archive import Archive
from stemma.decisions.versions import Version
from stemma.git.commit import FileChange
from stemma.git.log import Log
from stemma.git.run import MissingObject
from stemma.syntax.outline import Symbol

_SECONDS = 365 * 24 * 3600
_COMMITS = 100
_FILES_IN_A_SWEEP = 15
_STATES_ITS_WEIGHT = re.compile(r"^[\w-]*(?:scope|confidence) *:", re.IGNORECASE | re.MULTILINE)


class Recency:
    """Belongs to one log, and remembers. Threads may share it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._edited: dict[str, set[str]] = {}
        times = [log.commit(commit).time for commit in log.ids[:_COMMITS]]
        self.start = min(times[0] - _SECONDS, times[-1])
        """A year before HEAD, or earlier in a project that is seldom touched."""

    def is_news(self, version: Version) -> bool:
        """A sweep through many files is no news, unless callers can see it."""
        is_sweep = not version.details and self._log.breadth(version.commit.id) > _FILES_IN_A_SWEEP
        return version.story.scope is not None or (
            version.commit.time >= self.start and not is_sweep
        )

    def may_have_news(self, archive: Archive, symbol: Symbol) -> bool:
        """Whether a recent commit, or one with trailers, touched its text."""
        if symbol.path not in self._edited:
            self._edited[symbol.path] = self._edited_in(archive, symbol.path)
        return symbol.qualname in self._edited[symbol.path]

    def _edited_in(self, archive: Archive, path: str) -> set[str]:
        edited: set[str] = set()
        for touch in self._log.touches(path):
            commit = self._log.commit(self._log.ids[touch.position])
            if len(commit.parents) < 2 and (
                commit.time >= self.start or _STATES_ITS_WEIGHT.search(commit.message)
            ):
                with suppress(MissingObject):
                    before = next(iter(touch.befores), None)
                    edited.update(archive.edits(FileChange(path, before, touch.after)))
        return edited
