"""Reading many commits' lines at once, without loading whole files."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from stemma.git.repository import Repository
from stemma.git.run import run_git

_SECTION = re.compile(rb"^(?:diff --git |([0-9a-f]{40,64})(?: [0-9a-f]+)?$)", re.MULTILINE)
_OLD_PATH = re.compile(rb'^--- (?:a/(.*?)|"a/(.*)")\t?$', re.MULTILINE)
_LONE_CR = re.compile(rb"\r(?!\n)")


class Step(NamedTuple):
    """From one commit or tree to another."""

    before: str
    after: str


class Patch(NamedTuple):
    after: str
    """The id of the commit."""
    path: str
    """As it was before, from the workspace root."""
    lines: bytes


def mainline(repository: Repository, head: str) -> list[Step]:
    """The steps along first parents, newest first."""
    ids = repository.run("rev-list", "--first-parent", head, "--").decode().split()
    return [Step(before, after) for after, before in pairwise(ids)]


def python_patches(repository: Repository, steps: Sequence[Step]) -> Iterator[Patch]:
    """What each step did to the Python files that were there before it."""
    options = "--stdin", "-r", "-p", "-U0", "-M", "--relative", "--diff-filter=DMR"
    pairs = "".join(f"{step.after} {step.before}\n" for step in steps).encode()
    folder = repository.top / repository.prefix
    output = run_git(folder, "diff-tree", *options, "--", "*.py", stdin=pairs, globs=True)
    sections, commit = _SECTION.split(output), ""
    for header, lines in zip(sections[1::2], sections[2::2], strict=True):
        if header:
            commit = header.decode()
        elif old := _OLD_PATH.search(lines):
            path = old[1] or codecs.escape_decode(old[2])[0]
            yield Patch(commit, os.fsdecode(path), _split_at_lone_cr(lines[old.end() :]))


def _split_at_lone_cr(patch: bytes) -> bytes:
    """Python ends a line there too, and git does not."""
    if not _LONE_CR.search(patch):
        return patch
    return b"\n".join(line.replace(b"\r", b"\n" + line[:1]) for line in patch.split(b"\n"))


def python_lines(repository: Repository, commit: str, pattern: str) -> Iterator[tuple[str, bytes]]:
    """The path and the line of each match of an extended regular expression."""
    return _grep(repository, commit, "-E", "-e", pattern, commit, "--", "*.py")


def lines_with(repository: Repository, commit: str, text: str) -> Iterator[tuple[str, bytes]]:
    """The path and the line of each place, in any file, that has this text."""
    return _grep(repository, commit, "-F", "-e", text, commit, "--")


def blob_ids(repository: Repository, commit: str) -> dict[str, str]:
    """The id of each file's content, by its path from the workspace root."""
    listing = run_git(repository.top / repository.prefix, "ls-tree", "-r", "-z", commit)
    rows = re.findall(rb"\d+ blob (\w+)\t([^\0]*)\0", listing)
    return {os.fsdecode(path): blob.decode() for blob, path in rows}


def is_ignored(repository: Repository, path: str) -> bool:
    folder = repository.top / repository.prefix
    return bool(run_git(folder, "check-ignore", "--", path, ok=(0, 1), globs=True))


def left_out_of_checkout(repository: Repository) -> frozenset[str]:
    """The files that a sparse checkout does not have on disk."""
    listing = run_git(repository.top / repository.prefix, "ls-files", "-t", "-z")
    return frozenset(os.fsdecode(row[2:]) for row in listing.split(b"\0") if row[:1] == b"S")


def _grep(repository: Repository, commit: str, *args: str) -> Iterator[tuple[str, bytes]]:
    options = "-z", "-I", "--no-line-number", "--no-column", "--no-full-name", "--no-color"
    folder = repository.top / repository.prefix
    output = run_git(folder, "grep", *options, *args, ok=(0, 1), globs=True)
    for path, line in re.findall(rb"%b:([^\0]*)\0(.*)\n" % commit.encode(), output):
        yield from ((os.fsdecode(path), part) for part in line.splitlines())
