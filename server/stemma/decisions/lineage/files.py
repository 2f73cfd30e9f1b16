"""Which file continues which, when a commit renames one."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from stemma.decisions.lineage.archive import Archive
from stemma.git.commit import FileChange

_ALIKE = 0.5
_ALIKE_WITH_SAME_NAME = 0.3
_MOST_COMPARED = 200


def renamed_from(
    archive: Archive, added: FileChange, changes: Sequence[FileChange]
) -> FileChange | None:
    """The file that a new one replaces: one that went, or that lost most of the new one's lines."""
    gone = {c: c.before for c in changes if c.before and not c.after}
    if found := _likest(archive, added.path, added.after, gone):
        return found
    changed = {c: c.before for c in changes if c.before and c.after}
    if found := _likest(archive, added.path, added.after, changed):
        lines = _lines(archive, added.after)
        if len(lines & _lines(archive, found.after)) < _ALIKE * len(lines):
            return found
    return None


def renamed_to(
    archive: Archive, gone: FileChange, changes: Sequence[FileChange]
) -> FileChange | None:
    added = {c: c.after for c in changes if c.after and not c.before}
    return _likest(archive, gone.path, gone.before, added)


def path_likeness(one: str, other: str) -> float:
    """From 0 to 1; the end of a path counts most."""
    parts, others = one.split("/"), other.split("/")
    shared = len(set(parts) & set(others)) / max(len(parts), len(others))
    return (shared + (parts[-1] == others[-1])) / 2


def _likest(
    archive: Archive, path: str, blob: str | None, candidates: dict[FileChange, str]
) -> FileChange | None:
    file = PurePosixPath(path)
    nearest = sorted(candidates, key=lambda change: -path_likeness(path, change.path))
    lines = _lines(archive, blob) if nearest else set()
    for change in nearest:
        if candidates[change] == blob and (lines or PurePosixPath(change.path).name == file.name):
            return change
    best, best_margin = None, 0.0
    for change in nearest[:_MOST_COMPARED] if lines else ():
        other = PurePosixPath(change.path)
        if other.suffix == file.suffix or other.stem == file.stem:
            others = _lines(archive, candidates[change])
            likeness = 2 * len(lines & others) / (len(lines) + len(others))
            margin = likeness - (_ALIKE_WITH_SAME_NAME if other.stem == file.stem else _ALIKE)
            if margin > best_margin:
                best, best_margin = change, margin
    return best


def _lines(archive: Archive, blob: str | None) -> set[bytes]:
    lines = map(bytes.strip, archive.source(blob).data.splitlines())
    return {line for line in lines if len(line) > 3}
