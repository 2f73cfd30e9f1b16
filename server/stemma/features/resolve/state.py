"""The merge that git is in, or has just committed, and the files of its three parents."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.resolve.finished import just_finished
from stemma.features.snapshot import Snapshot
from stemma.git.merging import operation
from stemma.git.objects import BlobReader, blobs_at, is_blob
from stemma.git.repository import Repository
from stemma.resolve.sides import Contents, Sides
from stemma.syntax.files import is_python

_SIGNS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")


class Merging(NamedTuple):
    kind: str
    """An operation of git, or "merge commit"."""
    base: str | None
    ours: str
    theirs: str


def find_merging(snapshot: Snapshot) -> Merging:
    history = snapshot.require_history()
    repository = history.repository
    merge_head = repository.git_dir / "MERGE_HEAD"
    if merge_head.is_file() and len(merge_head.read_bytes().split()) > 1:
        raise _octopus()
    if found := operation(repository):
        return Merging(*found)
    if len(_parents(repository, history.head)) > 2:
        raise _octopus()
    if finished := just_finished(repository, history.head):
        return Merging(*finished)
    if committed := _merge_commit(repository, history.head):
        return committed
    raise StemmaError(
        "No merge, rebase or cherry-pick is in progress, or has just ended.",
        fix="Start one, as with `git merge --no-commit BRANCH`, and run this again. "
        "A cherry-pick or squash that is only staged leaves no record of its sides.",
    )


def merging_if_any(snapshot: Snapshot, _job: Job) -> Merging | None:
    """Cheap enough for every keystroke: outside a merge it runs no git."""
    if isinstance(history := snapshot.history, StemmaError):
        return None
    repository = history.repository
    has_sign = any((repository.git_dir / sign).exists() for sign in _SIGNS)
    found = operation(repository) if has_sign else None
    return Merging(*found) if found else _merge_commit(repository, history.head)


def python_sides(snapshot: Snapshot, merging: Merging) -> Sides:
    """Enough to read the versions."""
    assert snapshot.repository
    return Sides(snapshot.files, _python_contents(snapshot.repository, merging))


def whole_sides(snapshot: Snapshot, merging: Merging) -> Sides:
    """Enough to run them: data files too, and without what the user has typed since."""
    assert snapshot.repository
    blobs = _blobs(snapshot.repository, merging)
    typed = {p for p in snapshot.files.python_paths if _was_edited(snapshot, p, blobs["ours"])}
    return Sides(snapshot.files, _read(snapshot.repository, blobs, {*_differing(blobs), *typed}))


def _octopus() -> StemmaError:
    return StemmaError(
        "This merge has more than two sides.", fix="Merge the branches one at a time."
    )


def _parents(repository: Repository, head: str) -> list[str]:
    return repository.run("rev-list", "--parents", "-1", head, "--").decode().split()[1:]


@lru_cache(maxsize=8)
def _merge_commit(repository: Repository, head: str) -> Merging | None:
    if len(parents := _parents(repository, head)) != 2:
        return None
    return Merging("merge commit", repository.merge_base(*parents), *parents)


@lru_cache(maxsize=2)
def _python_contents(repository: Repository, merging: Merging) -> Mapping[str, Contents]:
    blobs = _blobs(repository, merging)
    # Where one side changed no Python, nothing can interfere.
    is_one_sided = any(
        not any(map(is_python, _differing({"base": blobs["base"], side: blobs[side]})))
        for side in ("ours", "theirs")
    )
    paths = set() if is_one_sided else set(filter(is_python, _differing(blobs)))
    return _read(repository, blobs, paths)


def _blobs(repository: Repository, merging: Merging) -> dict[str, dict[str, str]]:
    commits = {"base": merging.base, "ours": merging.ours, "theirs": merging.theirs}
    return {name: blobs_at(repository, id, ".") if id else {} for name, id in commits.items()}


def _differing(blobs: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    for path in set[str]().union(*blobs.values()):
        if len({files.get(path) for files in blobs.values()}) > 1:
            yield path


def _read(
    repository: Repository, blobs: Mapping[str, Mapping[str, str]], paths: set[str]
) -> dict[str, Contents]:
    with contextlib.closing(BlobReader(repository)) as reader:
        wanted = {files[path] for files in blobs.values() for path in paths if path in files}
        data = {blob: reader.read(blob) for blob in wanted}
    return {
        name: {path: data.get(files.get(path, "")) for path in sorted(paths)}
        for name, files in blobs.items()
    }


def _was_edited(snapshot: Snapshot, path: str, blobs: Mapping[str, str]) -> bool:
    return path in blobs and not is_blob(snapshot.files.read(path).saved(), blobs[path])
