"""Starting git so that a repository's configuration cannot run a program or use the network."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.core.programs import find_program

_SAFE_CONFIG = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "protocol.allow=never",
)
_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # Stops lazy fetches on a git that is too old for the next one.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_SHOWS_DIFFS = frozenset({"diff", "diff-index", "diff-tree", "log", "show"})


class GitError(StemmaError):
    """Git has no answer for us."""


class GitUnusable(GitError):
    """Git is missing, or does not answer."""


class MissingObject(GitError):
    """A partial clone has not fetched it, and we never do."""

    def __init__(self) -> None:
        super().__init__(
            "History is cut: this partial clone lacks the older contents of files.",
            fix="Run `git fetch --refetch --no-filter` to get them.",
        )


def run_git(
    cwd: Path,
    *args: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    globs: bool = False,
    seconds: float | None = None,
) -> bytes:
    """The output of one git command. Pass `-z` where it has one, and `--` before paths.

    Paths are taken literally, unless `globs` is set.

    Avoid commands that compare the work tree (`status`, `diff` with fewer than two commits,
    `blame`): they run the repository's clean filters.
    """
    with start_git(cwd, *args, globs=globs) as process:
        try:
            output, errors = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitUnusable(
                f"Git gave no answer in {seconds:g} s, so Stemma goes on without history.",
                fix=f"Find out why `git {args[0]}` is slow here, as on a network drive.",
            ) from None
    if process.returncode not in ok:
        reason = errors.decode(errors="replace").strip() or f"exit status {process.returncode}"
        if "from promisor remote" in reason:
            raise MissingObject
        raise GitError(f"`git {args[0]}` failed: {reason}")
    return output


def start_git(
    cwd: Path, command: str, *args: str, globs: bool = False
) -> "subprocess.Popen[bytes]":
    """A running git with all three streams piped, for output that is read as it comes."""
    config = [word for setting in _SAFE_CONFIG for word in ("-c", setting)]
    guards = ["--no-ext-diff", "--no-textconv"] if command in _SHOWS_DIFFS else []
    if (git := find_program("git")) is None:
        raise GitUnusable("Git was not found.", fix="Install git and put it on the PATH.")
    environment = os.environ | _SAFE_ENVIRONMENT | ({"GIT_LITERAL_PATHSPECS": "0"} if globs else {})
    if "GIT_WORK_TREE" not in environment:
        # A hook may have it set, and git would then take any folder for the top of the work tree.
        environment.pop("GIT_DIR", None)
    return subprocess.Popen(
        [git, "-C", str(cwd), "--no-pager", *config, command, *guards, *args],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
