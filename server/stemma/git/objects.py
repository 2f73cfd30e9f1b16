"""Reading files and trees as they were at a commit."""

import contextlib
import hashlib
import os
import subprocess

from stemma.git.commit import FileChange
from stemma.git.log import RAW_DIFF, file_changes
from stemma.git.repository import Repository
from stemma.git.run import MissingObject, start_git


class BlobReader:
    """One git process for many reads, from one thread. It starts at the first."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        git = self._git = self._git or start_git(self._repository.top, "cat-file", "--batch")
        assert git.stdin and git.stdout
        git.stdin.write(f"{blob}\n".encode())
        git.stdin.flush()
        header = git.stdout.readline().split()
        if len(header) != 3:
            self.close()  # Some versions of git exit rather than answer.
            raise MissingObject
        return git.stdout.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        git, self._git = self._git, None
        if git:
            with contextlib.suppress(OSError), git:
                git.kill()


def blobs_at(repository: Repository, commit_id: str, *paths: str) -> dict[str, str]:
    """The blob of each file at a commit: of all, or of those at or under the paths."""
    under = [repository.path_from_top(path) for path in paths]
    listing = repository.run("ls-tree", "-r", "-z", commit_id, "--", *under)
    entries = (line.partition(b"\t") for line in listing.split(b"\0")[:-1])
    return {
        repository.path_from_root(path): header.split()[2].decode()
        for header, _, path in entries
        if b" blob " in header
    }


def is_blob(data: bytes, blob: str) -> bool:
    """Whether a blob has this content, but for the line ends that `autocrlf` changes.

    Git's own comparison with the work tree would run the repository's filters.
    """
    algorithm = "sha256" if len(blob) == 64 else "sha1"
    objects = (b"blob %d\0%b" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n")))
    return any(
        hashlib.new(algorithm, one, usedforsecurity=False).hexdigest() == blob for one in objects
    )


def changes_between(repository: Repository, older_id: str, newer_id: str) -> list[FileChange]:
    raw = repository.run("diff-tree", "-r", "-z", *RAW_DIFF, older_id, newer_id, "--")
    return file_changes(repository, b"\0" + raw)


def blame(repository: Repository, commit_id: str, path: str) -> list[str]:
    """For each line of a file at a commit, the commit that last changed more than its spacing."""
    # With a commit, blame never reads the work tree. The configured list may name a missing file.
    options = "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"
    output = repository.run("blame", *options, commit_id, "--", repository.path_from_top(path))
    commits: dict[int, str] = {}
    for entry in output.split(b"\nfilename ")[:-1]:
        header = entry.split(b"\n")[1 if commits else 0]
        author, _, start, count = os.fsdecode(header).split()
        commits.update(dict.fromkeys(range(int(start), int(start) + int(count)), author))
    return [commits[line] for line in sorted(commits)]
