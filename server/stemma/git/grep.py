"""Searching the files of a commit."""

import os
import re
from collections.abc import Iterator

from stemma.git.repository import Repository


def python_lines(repository: Repository, commit: str, pattern: str) -> Iterator[tuple[str, bytes]]:
    """The path and the line of each match of an extended regular expression."""
    return _grep(repository, commit, "-E", "-e", pattern, commit, "--", "*.py")


def lines_with(repository: Repository, commit: str, text: str) -> Iterator[tuple[str, bytes]]:
    """The path and the line of each place, in any file, that has this text."""
    return _grep(repository, commit, "-F", "-e", text, commit, "--")


def _grep(repository: Repository, commit: str, *args: str) -> Iterator[tuple[str, bytes]]:
    options = "-z", "-I", "--no-line-number", "--no-column", "--no-full-name", "--no-color"
    output = repository.run_in_root("grep", *options, *args, ok=(0, 1), globs=True)
    for path, line in re.findall(rb"%b:([^\0]*)\0(.*)\n" % commit.encode(), output):
        yield from ((os.fsdecode(path), part) for part in line.splitlines())
