"""A git repository, as seen from a workspace root in it."""

import os
import posixpath
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from stemma.git.run import GitError, run_git

PATIENCE_SECONDS = 20.0
"""For git's quickest question, on which everything else waits."""


class Repository(NamedTuple):
    top: Path
    """The top of the work tree. Commands run here, so git's paths start here."""
    prefix: str
    """From `top` to the workspace root: empty, or ending in a slash."""
    git_dir: Path
    """This work tree's own git directory."""
    common_dir: Path
    """The git directory that all work trees share."""

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        return run_git(self.top, *args, stdin=stdin, ok=ok)

    def run_in_root(
        self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,), globs: bool = False
    ) -> bytes:
        """For a command whose paths should run from the workspace root."""
        return run_git(self.top / self.prefix, *args, stdin=stdin, ok=ok, globs=globs)

    def merge_base(self, one: str, other: str) -> str | None:
        return self.run("merge-base", one, other, ok=(0, 1)).decode().strip() or None

    def commit_id(self, revision: str) -> str | None:
        """The full id of a commit, or None if there is no such commit."""
        words = "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        return self.run("rev-parse", *words, ok=(0, 1, 128)).decode().strip() or None

    def own_address(self) -> str:
        """The user's email address as the log shows it, in lower case. Empty if git has none."""
        identity = self.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).rpartition(b">")[0]
        mapped = identity and self.run("check-mailmap", "--stdin", stdin=identity + b">\n")
        return mapped.decode(errors="replace").rpartition("<")[2].strip(">\n").lower()

    def path_from_root(self, path: bytes) -> str:
        """One of git's paths, as it is reached from the workspace root."""
        text = os.fsdecode(path)
        if text.startswith(self.prefix):
            return text.removeprefix(self.prefix)
        return "../" * self.prefix.count("/") + text

    def path_from_top(self, path: str) -> str:
        return posixpath.normpath(self.prefix + path)

    def files(self) -> list[str]:
        """The tracked and the not ignored paths, from the workspace root."""
        words = "-z", "--cached", "--others", "--exclude-standard"
        return os.fsdecode(self.run_in_root("ls-files", *words)).split("\0")[:-1]

    def is_ignored(self, path: str) -> bool:
        return bool(self.run_in_root("check-ignore", "--", path, ok=(0, 1), globs=True))

    def left_out_of_checkout(self) -> frozenset[str]:
        """The files that a sparse checkout does not have on disk."""
        rows = self.run_in_root("ls-files", "-t", "-z").split(b"\0")
        return frozenset(os.fsdecode(row[2:]) for row in rows if row[:1] == b"S")


def find_repository(folder: Path) -> Repository:
    """The repository around a folder. If there is none, a GitError says why."""
    words = "--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir"
    try:
        output = run_git(folder, "rev-parse", *words, seconds=PATIENCE_SECONDS)
    except GitError as error:
        if "not a git repository" in error.message:
            raise _no_repository(folder) from None
        raise
    top, prefix, git_dir, common_dir = os.fsdecode(output).split("\n")[:4]
    # An ignored folder, such as an unpacked archive, is no part of the repository around it.
    if prefix and b"\0" not in run_git(
        folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--directory"
    ):
        raise _no_repository(folder)
    return Repository(Path(top), prefix, Path(git_dir), (folder / common_dir).resolve())


def _no_repository(folder: Path) -> GitError:
    return GitError(
        f"{folder} is not in a git repository, so it has no history.",
        fix="Work in a clone, or run `git init` and commit.",
    )
