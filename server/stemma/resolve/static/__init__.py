"""Interference that shows without running anything.

Every check reports only what is broken in the merge and sound on the side that wrote it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from stemma.core.job import Job
from stemma.resolve.sides import with_sources
from stemma.resolve.static.accessors import broken_accesses
from stemma.resolve.static.calls import broken_calls
from stemma.resolve.static.classes import broken_subclasses
from stemma.resolve.static.duplicates import duplicates
from stemma.resolve.static.meeting import Interference, Meeting, Parents
from stemma.resolve.static.missing import missing_names
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source

__all__ = ["Interference", "Parents", "Repaired", "interference", "repaired"]

_CHECKS = (missing_names, broken_subclasses, broken_calls, broken_accesses, duplicates)
_MOST_REPAIRS = 200


class Repaired(NamedTuple):
    sources: dict[str, Source]
    done: list[Interference]
    left: list[Interference]
    """At their places in the repaired files."""


def interference(
    parents: Parents, merged: FileSet, paths: Iterable[str], job: Job
) -> list[Interference]:
    meeting = Meeting(parents, merged)
    found: list[Interference] = []
    for module in filter(None, map(meeting.merged.module, paths)):
        for check in _CHECKS:
            job.checkpoint()
            found += check(meeting, module)
    return sorted(found, key=lambda one: (one.path, one.span))


def repaired(parents: Parents, merged: FileSet, job: Job) -> Repaired:
    """Make every mechanical repair, one at a time, since one may settle or uncover another."""
    sources: dict[str, Source] = {}
    done: list[Interference] = []
    left = interference(parents, merged, parents.sides.python_paths, job)
    while len(done) < _MOST_REPAIRS and (one := next((one for one in left if one.repair), None)):
        assert one.repair
        sources[one.path] = one.repair.applied_to(merged.read(one.path))
        merged = with_sources(merged, sources)
        done.append(one)
        elsewhere = [other for other in left if other.path != one.path]
        left = [*interference(parents, merged, [one.path], job), *elsewhere]
    return Repaired(sources, done, left)
