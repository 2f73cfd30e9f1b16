"""The merge, rebase, cherry-pick, revert or stash pop that is in progress."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from stemma.git.commit import Commit
from stemma.git.repository import Repository

Kind = Literal["merge", "rebase", "cherry-pick", "revert", "stash"]

_MOST_COMMITS = 200


class Operation(NamedTuple):
    kind: Kind
    base: str | None
    """A commit id. None where the sides share no history."""
    ours: str
    theirs: str


class Stages(NamedTuple):
    """An unmerged file in the index. None where a version has no such file."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


class Patch(NamedTuple):
    commit: Commit
    lines: frozenset[str]
    """Those that it added to one file or removed from it, stripped."""


def operation(repository: Repository) -> Operation | None:
    """Also of a merge that has no conflicts and is not committed yet."""
    if (head := repository.commit_id("HEAD")) is None:
        return None
    if theirs := repository.commit_id("MERGE_HEAD"):
        return Operation("merge", repository.merge_base(head, theirs), head, theirs)
    if reverted := repository.commit_id("REVERT_HEAD"):
        return Operation("revert", reverted, head, repository.commit_id(f"{reverted}^") or head)
    # Git leaves REBASE_HEAD behind, so only its folder says that a rebase is under way.
    is_rebasing = any((repository.git_dir / f"rebase-{way}").is_dir() for way in ("merge", "apply"))
    kind: Kind = "rebase"
    if not (picked := is_rebasing and repository.commit_id("REBASE_HEAD")):
        kind, picked = "cherry-pick", repository.commit_id("CHERRY_PICK_HEAD")
    if not picked:
        kind, picked = "stash", _popped_stash(repository)
    return Operation(kind, repository.commit_id(f"{picked}^"), head, picked) if picked else None


def unmerged_paths(repository: Repository) -> list[str]:
    """From the top of the work tree."""
    return sorted({path for path, _, _ in _unmerged(repository)})


def stages(repository: Repository, path: str) -> Stages | None:
    """None unless the path, from the top of the work tree, is unmerged."""
    blobs = {stage: blob for _, stage, blob in _unmerged(repository, path)}
    if not blobs:
        return None
    return Stages(
        *(repository.run("cat-file", "blob", blobs[n]) if n in blobs else None for n in (1, 2, 3))
    )


def written_by_git(repository: Repository, path: str) -> bytes:
    """A file with its markers as the merge left it. Empty if git kept no copy."""
    return repository.run("cat-file", "blob", f"AUTO_MERGE:{path}", ok=(0, 128))


def patches(repository: Repository, path: str, *revisions: str) -> Iterator[Patch]:
    """What the commits did to a file, newest first."""
    form = "--format=%x00%H %P%n%aN%n%aE%n%at%n%B%x00", "--encoding=UTF-8", "--no-notes"
    options = f"-{_MOST_COMMITS}", "--follow", "--patch", "--unified=0"
    fields = repository.run("log", *form, *options, *revisions, "--", path).split(b"\0")[1:]
    for header, diff in zip(fields[::2], fields[1::2], strict=False):
        ids, author, email, time, message = header.decode(errors="replace").split("\n", 4)
        first, *parents = ids.split()
        lines = diff.decode(errors="replace").partition("\n@@")[2].split("\n")
        yield Patch(
            Commit(first, tuple(parents), author, email, int(time or 0), message.strip()),
            frozenset(line[1:].strip() for line in lines if line.startswith(("+", "-"))),
        )


def _unmerged(repository: Repository, *paths: str) -> Iterator[tuple[str, int, str]]:
    listing = repository.run("ls-files", "-z", "--unmerged", "--", *paths)
    for entry in os.fsdecode(listing).split("\0")[:-1]:
        header, _, path = entry.partition("\t")
        _, blob, stage = header.split()
        yield path, int(stage), blob


def _popped_stash(repository: Repository) -> str | None:
    """Git notes nowhere which stash it applies, but the index holds that stash's files."""
    entry = next((entry for entry in _unmerged(repository) if entry[1] == 3), None)
    if entry is None or not repository.commit_id("refs/stash"):
        return None
    path, _, blob = entry
    for stash in repository.run("rev-list", "--walk-reflogs", "refs/stash", "--").decode().split():
        if blob.encode() in repository.run("ls-tree", "-z", stash, "--", path):
            return stash
    return None
