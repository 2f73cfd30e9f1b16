"""Which changes are still news.

A text that has outlived a change for long mostly holds, and code that has run without trouble
since has lived down its bugs. Asking this first also spares us the lineage of most symbols.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from stemma.decisions.lineage.archive import Archive, Piece
from stemma.decisions.versions import Version
from stemma.git.commit import FileChange
from stemma.git.log import Log
from stemma.git.run import MissingObject
from stemma.syntax.outline import Symbol
from stemma.syntax.shapes import Shape

_SECONDS = 365 * 24 * 3600
_COMMITS = 100
_FILES_IN_A_SWEEP = 15
_STATES_ITS_WEIGHT = re.compile(rb"\n(?:decision-)?(?:scope|confidence)\s*:")


class RecentEdit(NamedTuple):
    commit_id: str
    before: Piece | None
    after: Piece


class Recency:
    """Belongs to one log, and remembers. Threads may share it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._edits: dict[str, dict[str, list[RecentEdit]]] = {}
        self._went: dict[str, list[Piece]] = {}
        times = [log.commit(commit).time for commit in log.ids[:_COMMITS]]
        self.start = min(times[0] - _SECONDS, times[-1])
        """A year before HEAD, or earlier in a project that is seldom touched."""
        self.stating = frozenset(log.matching(_STATES_ITS_WEIGHT))
        """The commits whose trailers state a scope or a confidence. They never grow old."""

    def is_news(self, version: Version) -> bool:
        """A sweep through many files is no news, unless callers can see it."""
        is_sweep = not version.details and self._log.breadth(version.commit.id) > _FILES_IN_A_SWEEP
        return version.story.scope is not None or (
            version.commit.time >= self.start and not is_sweep
        )

    def edits(self, archive: Archive, symbol: Symbol) -> list[RecentEdit]:
        """At least those of its text. They include the edits of whatever it may have been."""
        found, names = [], [symbol]
        for path, qualname in names:
            if path not in self._edits:
                self._edits[path] = self._edits_in(archive, path)
            for edit in self._edits[path].get(qualname, ()):
                if edit.before is None and (formers := self._formers(archive, edit)):
                    found += [edit._replace(before=former) for former in formers]
                    places = {Symbol(former.path, former.qualname) for former in formers}
                    names += sorted(places.difference(names))
                else:
                    found.append(edit)
        return found

    def is_stated(self, edits: Iterable[RecentEdit]) -> bool:
        return any(edit.commit_id in self.stating for edit in edits)

    def _edits_in(self, archive: Archive, path: str) -> dict[str, list[RecentEdit]]:
        edits = defaultdict(list)
        for touch in self._log.touches(path):
            commit = self._log.commit(self._log.ids[touch.position])
            if len(commit.parents) < 2 and (commit.time >= self.start or commit.id in self.stating):
                with suppress(MissingObject):
                    change = FileChange(path, next(iter(touch.befores), None), touch.after)
                    for qualname, (before, after) in archive.edits(change).items():
                        if after:
                            edits[qualname].append(RecentEdit(commit.id, before, after))
        return edits

    def _formers(self, archive: Archive, edit: RecentEdit) -> list[Piece]:
        """What went as it came: its namesakes, else the others of its file."""
        commit_id, _, new = edit
        if commit_id not in self._went:
            changes = [change for change in self._log.changes(commit_id) if change.before]
            went = []
            with suppress(MissingObject):
                went = [old for old, after in archive.all_edits(changes) if old and not after]
            self._went[commit_id] = went
        went = self._went[commit_id]
        return (
            [old for old in went if old.qualname == new.qualname]
            or [old for old in went if old.name == new.name]
            or [old for old in went if old.path == new.path]
        )


def changes_among(archive: Archive, edits: Iterable[RecentEdit]) -> Iterator[tuple[Shape, Shape]]:
    """The shapes before and after each edit that changed behaviour."""
    for _, before, after in edits:
        with suppress(MissingObject):
            if before and before.digest != after.digest:
                old, new = archive.shape(before), archive.shape(after)
                if old.behaviour != new.behaviour:
                    yield old, new
