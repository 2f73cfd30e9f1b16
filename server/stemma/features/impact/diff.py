"""The files that differ between a commit and the workspace, or between two commits."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import matches
from stemma.core.job import Job
from stemma.features.impact.changes import Edit
from stemma.features.snapshot import Snapshot
from stemma.git.objects import BlobReader, blobs_at, is_blob
from stemma.git.repository import Repository
from stemma.syntax.files import is_python
from stemma.syntax.source import Source

_STORED_ELSEWHERE = b"version https://git-lfs"


class Diff(NamedTuple):
    base: str
    """The id of the commit that it starts from."""
    edits: dict[str, Edit]
    """Of Python files."""
    others: list[str]


def diff_of(snapshot: Snapshot, revisions: str, job: Job) -> Diff:
    """From where HEAD left a revision up to the files as they are now. Or `A..B`, or `A...B`."""
    return diff_between(snapshot, *_ends(snapshot.require_history().repository, revisions), job)


def diff_between(snapshot: Snapshot, base: str, end: str | None, job: Job) -> Diff:
    """From exactly one commit up to another, or up to the files as they are now."""
    repository = snapshot.require_history().repository
    old = _blobs(snapshot, repository, base)
    with closing(BlobReader(repository)) as reader:
        if end:
            new = _blobs(snapshot, repository, end)
            paths = {path for path, _ in old.items() ^ new.items()}
            now = {path: reader.read(new[path]) if path in new else b"" for path in paths}
        else:
            now = dict(_differing(snapshot, old, job))
        diff = Diff(base, {}, [])
        for path, after in sorted(now.items()):
            job.checkpoint()
            before = reader.read(old[path]) if path in old else b""
            if is_python(path):
                edited = None if end else snapshot.files.buffers.get(path)
                diff.edits[path] = Edit(Source.decode(before), edited or Source.decode(after))
            elif _lf(before) != _lf(after) and not before.startswith(_STORED_ELSEWHERE):
                diff.others.append(path)
    return diff


def _ends(repository: Repository, revisions: str) -> tuple[str, str | None]:
    first, dots, last = [*re.split(r"(\.\.\.?)", revisions, maxsplit=1), "", ""][:3]
    start, end = _commit(repository, first or "HEAD"), _commit(repository, last or "HEAD")
    if dots != "..":
        start = repository.merge_base(start, end) or start
    return start, end if dots else None


def _commit(repository: Repository, revision: str) -> str:
    if commit_id := repository.commit_id(revision):
        return commit_id
    raise StemmaError(
        f"There is no revision `{revision}`.",
        fix="Give a commit, tag or branch of this clone. A shallow clone may have to fetch it.",
    )


def _blobs(snapshot: Snapshot, repository: Repository, commit_id: str) -> dict[str, str]:
    blobs = blobs_at(repository, commit_id, ".").items()
    return {path: blob for path, blob in blobs if not matches(path, snapshot.settings.exclude)}


def _differing(snapshot: Snapshot, old: Mapping[str, str], job: Job) -> Iterator[tuple[str, bytes]]:
    files, sparse = snapshot.files, snapshot.require_history().repository.left_out_of_checkout()
    for path in {*old, *files.paths}:
        job.checkpoint()
        file = files.root / path
        if path in files.buffers:
            yield path, files.buffers[path].data
        elif file.is_symlink() or (path in sparse and path not in files):
            continue
        elif not file.exists():
            yield path, b""
        elif path in files and not is_blob(data := file.read_bytes(), old.get(path, "")):
            yield path, data


def _lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
