"""A rebase or cherry-pick that has just ended. Without a conflict, git never stops in one."""

import re
from itertools import takewhile

from stemma.git.merging import Operation
from stemma.git.repository import Repository

_MOST_STEPS = 500
_STEP = re.compile(r"[^:]*\((?:pick|continue|finish)\):")
_START = re.compile(r"[^:]*\(start\):")


def just_finished(repository: Repository, head: str) -> Operation | None:
    """None unless it is the last thing that moved HEAD."""
    log = _lines(repository, "--walk-reflogs", f"-{_MOST_STEPS}", "--format=%H %gs", "HEAD")
    moves = [(id, message) for id, _, message in (line.partition(" ") for line in log)]
    if not moves or moves[0][0] != head:
        return None
    if moves[0][1].startswith(("cherry-pick:", "commit (cherry-pick):")):
        return _cherry_pick(repository, head)
    steps = len(list(takewhile(lambda move: _STEP.match(move[1]), moves)))
    if steps and len(moves) > steps + 1 and _START.match(moves[steps][1]):
        return _rebase(repository, head, onto=moves[steps][0], old=moves[steps + 1][0])
    return None


def _rebase(repository: Repository, head: str, onto: str, old: str) -> Operation | None:
    """Only if it made the same commits again. One that was dropped would look like a lost edit."""
    before, after = (_lines(repository, "--format=%at %s", f"{onto}..{tip}") for tip in (old, head))
    if not before or before != after:
        return None
    return Operation("rebase", repository.merge_base(onto, old), onto, old)


def _cherry_pick(repository: Repository, head: str) -> Operation | None:
    """Git does not note the original, but keeps its author, time and subject."""
    form = "--format=%H %at %ae %s"
    mark = _lines(repository, "-1", form, head)[0].partition(" ")[2]
    others = _lines(repository, form, f"--since=@{mark.split()[0]}", "--all", "--not", head)
    twins = [id for id, _, rest in (line.partition(" ") for line in others) if rest == mark]
    if not twins or (ours := repository.commit_id(f"{head}^")) is None:
        return None
    return Operation("cherry-pick", repository.commit_id(f"{twins[-1]}^"), ours, twins[-1])


def _lines(repository: Repository, *arguments: str) -> list[str]:
    listing = repository.run("log", "-z", *arguments, "--").decode(errors="replace")
    return [line for line in listing.split("\0") if line]
