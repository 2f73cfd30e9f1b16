"""The whole pipeline on a snapshot. It changes no file of the project."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.features.conflicts import conflicts_in, safe_edit
from stemma.features.resolve.state import Merging, find_merging, whole_sides
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.git.merging import stages, unmerged_paths
from stemma.git.run import GitError
from stemma.graph.model import CallGraph
from stemma.merge.result import Merge
from stemma.resolve.checks.lab import Lab
from stemma.resolve.drafts import rules_applied
from stemma.resolve.pipeline import resolve
from stemma.resolve.result import Result, Settled
from stemma.resolve.sides import Sides
from stemma.resolve.static import Parents
from stemma.syntax.conventions import collected_files, conventions_of, paths_of_tests
from stemma.syntax.edits import FileEdit
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source
from stemma.synthesis.models import model_for
from stemma.verify.trust import Trust

BUDGET_SECONDS = 60
_RESERVE = 0.12
"""The share of the budget that is kept for ending the workers and for a last replay."""


class Request(NamedTuple):
    trust: Trust | None
    """Without it, nothing is run."""
    began: float
    """On the clock of `time.monotonic`."""
    tell: Callable[[str], None]
    seconds: float = BUDGET_SECONDS
    python: str | None = None


class Report(NamedTuple):
    merging: Merging
    subjects: Mapping[str, str]
    """Of its commits, by their ids."""
    sides: Sides
    result: Result
    lab: Lab | None

    @property
    def edits(self) -> list[FileEdit]:
        """A file that is to be deleted is emptied here."""
        files = self.sides.files
        return [
            FileEdit(one.path, files.read(one.path), one.source or Source(""))
            for one in self.result.settled
        ]

    @property
    def deletions(self) -> list[str]:
        return [one.path for one in self.result.settled if one.source is None]

    @property
    def title(self) -> str:
        return f"Resolve {counted(len(self.result.settled), 'file')} of the {self.merging.kind}"


def resolve_merge(snapshot: Snapshot, request: Request, job: Job) -> Report:
    job.report("Reading both sides")
    merging = find_merging(snapshot)
    sides = whole_sides(snapshot, merging)
    unmerged = dict(_unmerged(snapshot, job))
    merges = {path: merge for path, merge in unmerged.items() if not isinstance(merge, str)}
    obstacles = {path: why for path, why in unmerged.items() if isinstance(why, str)}
    lab = _lab(snapshot, sides, request, job)
    result = resolve(Parents(sides), merges, obstacles, lab, snapshot.settings.merge.disable, job)
    settled = [*result.settled, *_safe_parts(snapshot, result, job)]
    return Report(
        merging, _subjects(snapshot, merging), sides, replace(result, settled=settled), lab
    )


def _safe_parts(snapshot: Snapshot, result: Result, job: Job) -> Iterator[Settled]:
    """Of the files that stay in conflict, the conflicts that the structure settles."""
    for one in result.unsettled:
        if one.disputes and not one.is_refuted:
            conflicts = conflicts_in(snapshot, one.path, job)
            has_safe_site = any(site.is_safe for site in conflicts.sites)
            if has_safe_site and conflicts.merge and (edit := safe_edit(conflicts)):
                deeds = tuple(rules_applied(conflicts.merge))
                yield Settled(one.path, "partly merged", edit.after, deeds)


def _subjects(snapshot: Snapshot, merging: Merging) -> dict[str, str]:
    assert snapshot.repository
    commits = filter(None, (merging.ours, merging.theirs, merging.base))
    listing = snapshot.repository.run("log", "--no-walk", "--format=%H %s", "-z", *commits, "--")
    lines = (line.partition(" ") for line in listing.decode(errors="replace").split("\0"))
    return {id: subject for id, _, subject in lines}


def _lab(snapshot: Snapshot, sides: Sides, request: Request, job: Job) -> Lab | None:
    if request.trust is None:
        return None
    files, indexing = snapshot.files, snapshot.start_graph()

    def graph_of(merged: FileSet, deadline: float) -> CallGraph | None:
        is_ready = job.wait_until(indexing, deadline)
        return snapshot.graph(job).updated(merged, job) if is_ready else None

    return Lab(
        sandbox=sandbox_for(snapshot, request.trust, request.python),
        parents=sides.contents,
        graph_of=graph_of,
        test_files=collected_files(files, conventions_of(files)),
        test_code=paths_of_tests(files),
        job=job,
        model=model_for(snapshot.settings.model),
        tell=request.tell,
        deadline=request.began + request.seconds * (1 - _RESERVE),
    )


def _unmerged(snapshot: Snapshot, job: Job) -> Iterator[tuple[str, Merge | str | None]]:
    """What is still open: a merge, None for delete against edit, or why we cannot help."""
    repository = snapshot.repository
    assert repository
    for from_top in unmerged_paths(repository):
        path = repository.path_from_root(os.fsencode(from_top))
        try:
            staged = stages(repository, from_top)
        except GitError:
            yield path, "It is a submodule, or git lacks one of its versions."
            continue
        if path.startswith("../"):
            yield path, "It lies outside the workspace."
        elif staged and not (staged.ours is None or staged.theirs is None):
            yield from _both_changed(snapshot, path, job)
        elif staged and staged.base is None:
            yield path, "Git is not sure where it belongs: `git add` it, or move it."
        elif (snapshot.root / path).exists():
            is_source = path in snapshot.files and path.endswith(".py")
            yield path, None if is_source else "One side deleted it, and the other changed it."


def _both_changed(snapshot: Snapshot, path: str, job: Job) -> Iterator[tuple[str, Merge | str]]:
    """Nothing, if the user has resolved it and only `git add` is missing."""
    if path not in snapshot.files or not snapshot.files.read(path).data:
        yield path, "It is binary, a link, too large or excluded."
        return
    conflicts = conflicts_in(snapshot, path, job)
    if conflicts.sites and not path.endswith((".py", ".pyi")):
        yield path, "It is not Python."
    elif conflicts.sites:
        yield path, conflicts.merge or "The base of its conflicts is not known."
