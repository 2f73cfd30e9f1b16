"""The commits that people name: by revision, by date, or in the list that blame ignores."""

import re
from datetime import UTC, datetime, timedelta

from stemma.core.errors import StemmaError
from stemma.git.clone import shallow_boundary
from stemma.git.repository import Repository


def commit_at(repository: Repository, head: str, when: str) -> str:
    """A revision's commit, or where `head`'s branch stood at the end of a day, month or year."""
    end = _end_of(when)
    # A year is also an abbreviated commit id, but nobody means that.
    if end and not repository.commit_id(f"refs/tags/{when}"):
        options = "-1", "--first-parent", f"--min-age={max(int(end.timestamp()), 0)}"
        if found := repository.run("rev-list", *options, head, "--").decode().strip():
            return found
        deepen = ", or run `git fetch --unshallow`" if shallow_boundary(repository) else ""
        raise StemmaError(
            f"This history has no commit as old as {when}.", fix=f"Give a later date{deepen}."
        )
    if commit_id := repository.commit_id(when):
        return commit_id
    raise StemmaError(
        f"`{when}` is neither a revision nor a date.",
        fix="Give a commit, tag or branch, or a date as 2021, 2021-03 or 2021-03-31.",
    )


def ignored_revisions(repository: Repository) -> frozenset[str]:
    """The commits that the project declares to be mere reformatting."""
    file = repository.top / ".git-blame-ignore-revs"
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    return frozenset(re.findall(r"^\s*([0-9a-f]{40,64})\b", text.lower(), re.MULTILINE))


def _end_of(when: str) -> datetime | None:
    try:
        if re.fullmatch(r"(19|20)\d\d", when):
            following = datetime(int(when) + 1, 1, 1, tzinfo=UTC)
        elif re.fullmatch(r"\d{4}-\d\d", when):
            first = datetime.fromisoformat(f"{when}-01T00:00Z")
            following = (first + timedelta(days=31)).replace(day=1)
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", when):
            following = datetime.fromisoformat(f"{when}T00:00Z") + timedelta(days=1)
        elif re.match(r"\d{4}-\d\d-\d\d[T ]", when):
            moment = datetime.fromisoformat(when)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    return following - timedelta(seconds=1)
