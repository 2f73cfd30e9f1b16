"""Git's own merge of three files. Kept light, since the merge driver waits for it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stemma.git.run import GitError, start_git

_MOST_CONFLICTS = 127  # The exit status counts them up to here.


class LineMerge(NamedTuple):
    data: bytes
    is_clean: bool


def line_merge(
    files: Sequence[Path], marker_size: int, labels: Sequence[str], *, with_base: bool = False
) -> LineMerge:
    """Merge base, ours and theirs, in the marker style that the user has set for this folder."""
    base, ours, theirs = zip(labels, (str(file.absolute()) for file in files), strict=True)
    words = [word for label, _ in (ours, base, theirs) for word in ("-L", label)]
    words += [f"--marker-size={marker_size}", *(["--diff3"] if with_base else [])]
    with start_git(Path(), "merge-file", "-p", *words, "--", ours[1], base[1], theirs[1]) as git:
        output, errors = git.communicate()
    if not 0 <= git.returncode <= _MOST_CONFLICTS:
        raise GitError(f"`git merge-file` failed: {errors.decode(errors='replace').strip()}")
    return LineMerge(output, git.returncode == 0)
