"""Static interference in one file, as findings with their repairs. No code is run."""

from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.findings import Finding, Fix, Note
from stemma.features.resolve.state import merging_if_any, python_sides
from stemma.features.snapshot import Snapshot
from stemma.resolve.static import Interference, Parents, interference
from stemma.syntax.edits import FileEdit


class Broken(NamedTuple):
    finding: Finding
    fix: Fix | None


def interference_in(snapshot: Snapshot, path: str, job: Job) -> list[Broken]:
    """Empty outside a merge."""
    known = snapshot.derived(_known, job)
    if path not in known:
        parents = snapshot.derived(_parents, job)
        is_involved = parents and path in parents.sides.python_paths
        found = (
            interference(parents, snapshot.files, [path], job) if parents and is_involved else []
        )
        known[path] = [_broken(snapshot, one) for one in found]
    return known[path]


def _known(_snapshot: Snapshot, _job: Job) -> dict[str, list[Broken]]:
    return {}


def _parents(snapshot: Snapshot, job: Job) -> Parents | None:
    merging = snapshot.derived(merging_if_any, job)
    return Parents(python_sides(snapshot, merging)) if merging else None


def _broken(snapshot: Snapshot, one: Interference) -> Broken:
    notes = (Note(*one.cause, "What the other side wrote."),) if one.cause else ()
    finding = Finding(one.rule, one.path, one.span, "error", one.message, notes)
    if one.repair is None:
        return Broken(finding, None)
    source = snapshot.files.read(one.path)
    edit = FileEdit(one.path, source, one.repair.applied_to(source))
    return Broken(finding, Fix(one.repair.title, (edit,)))
