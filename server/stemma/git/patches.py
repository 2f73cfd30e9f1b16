"""Reading many commits' lines at once, without loading whole files."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from stemma.git.repository import Repository

_SECTION = re.compile(rb"^(?:diff --git |([0-9a-f]{40,64})(?: [0-9a-f]+)?$)", re.MULTILINE)
_OLD_PATH = re.compile(rb'^--- (?:a/(.*?)|"a/(.*)")\t?$', re.MULTILINE)
_REMOVED, _ADDED = re.compile(rb"\n-(.*)"), re.compile(rb"\n\+(.*)")


class Step(NamedTuple):
    """From one commit or tree to another."""

    before: str
    after: str


class Patch(NamedTuple):
    after: str
    """The id of the commit."""
    path: str
    """As it was before, from the workspace root."""
    removed: bytes
    added: bytes


def mainline(repository: Repository, head: str) -> list[Step]:
    """The steps along first parents, newest first."""
    ids = repository.run("rev-list", "--first-parent", head, "--").decode().split()
    return [Step(before, after) for after, before in pairwise(ids)]


def python_patches(repository: Repository, steps: Sequence[Step]) -> Iterator[Patch]:
    """What each step did to the Python files that were there before it."""
    options = "--stdin", "-r", "-p", "-U0", "-M", "--relative", "--diff-filter=DMR"
    pairs = "".join(f"{step.after} {step.before}\n" for step in steps).encode()
    output = repository.run_in_root("diff-tree", *options, "--", "*.py", stdin=pairs, globs=True)
    sections, commit = _SECTION.split(output), ""
    for header, lines in zip(sections[1::2], sections[2::2], strict=True):
        if header:
            commit = header.decode()
        elif old := _OLD_PATH.search(lines):
            path = old[1] or codecs.escape_decode(old[2])[0]
            hunks = lines[old.end() :]
            removed, added = (b"\n".join(side.findall(hunks)) for side in (_REMOVED, _ADDED))
            yield Patch(commit, os.fsdecode(path), removed, added)
