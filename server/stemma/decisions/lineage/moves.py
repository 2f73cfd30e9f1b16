"""Where a definition came from, when it appears under a new name or in a new place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from stemma.decisions.lineage.archive import Archive, Piece
from stemma.decisions.lineage.files import path_likeness, renamed_from
from stemma.decisions.lineage.matching import Evidence, is_telling, match_score, resemblance
from stemma.git.commit import FileChange
from stemma.git.objects import blobs_at, changes_between
from stemma.syntax.files import is_python
from stemma.syntax.shapes import likeness

_SAME = 0.8
_SAME_IF_NAMESAKE = 0.6
_EXTRACTED = 0.5
_NEARBY_COMMITS = 10
_NEARBY_FILES = 30
_RESTORED_WITHIN = 40
"""Commits to the file."""


class Place(NamedTuple):
    """A definition in the tree of one commit."""

    piece: Piece
    position: int


class Turnover:
    """The definitions that came, went and changed between a commit and a parent."""

    def __init__(self, archive: Archive, changes: Sequence[FileChange]) -> None:
        edits = list(archive.all_edits(changes))
        self.came = [new for old, new in edits if new and new.qualname and not old]
        self.went = [old for old, new in edits if old and old.qualname and not new]
        self.changed = [(old, new) for old, new in edits if old and new and new.qualname]
        self.namesakes = Counter(piece.name for piece in (*self.came, *self.went))
        self._archive = archive

    def swaps(self, old: Piece, new: Piece) -> bool:
        """Whether a function in the same file stopped using one name and began to use the other."""
        shape = self._archive.shape
        return any(
            old.name in shape(before).names - shape(after).names
            and new.name in shape(after).names - shape(before).names
            for before, after in self.changed
            if after.path == new.path and not after.is_container
        )


class Moves:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._log = archive.log
        self._changes: dict[tuple[int, int], list[FileChange]] = {}
        self._turnovers: dict[tuple[int, int], Turnover] = {}

    def former_place(self, piece: Piece, position: int, parent: int) -> Place | None:
        """Of a definition that a commit has and its parent has not. None if it is new."""
        ids = self._log.ids

        def search() -> tuple[Piece, str] | None:
            if found := self._in_same_commit(piece, position, parent):
                return found, ids[parent]
            if piece.qualname and len(self._log.parents[position]) == 1:
                place = self._removed_earlier(piece, position) or self._removed_later(
                    piece, position
                )
                return place and (place.piece, ids[place.position])
            return None

        key = f"{ids[position]} {ids[parent]} {piece.path}::{piece.qualname}"
        found = self._archive.remembered("moves", key, search)
        if found and found[1] in self._log:
            return Place(found[0], self._log.positions[found[1]])
        return None

    def extracted_from(self, piece: Piece, position: int, parent: int) -> Piece | None:
        """The function in the same file that lost most of a new one's code in this commit."""
        shape = self._archive.shape
        if piece.is_container or not is_telling(shape(piece)):
            return None
        change = next(c for c in self._changes_of(position, parent) if c.path == piece.path)
        code, best, most = shape(piece).code_pairs, None, _EXTRACTED
        for old, new in self._archive.edits(change).values():
            if old and not old.is_container:
                lost = shape(old).code_pairs - (shape(new).code_pairs if new else frozenset())
                if (share := len(lost & code) / (len(code) or 1)) > most:
                    best, most = old, share
        return best

    def turnover(self, position: int, parent: int) -> Turnover:
        if (position, parent) not in self._turnovers:
            changes = self._changes_of(position, parent)
            self._turnovers[position, parent] = Turnover(self._archive, changes)
        return self._turnovers[position, parent]

    def nearby(self, position: int, step: int) -> Iterator[int]:
        """The small commits that the same author made just before (step 1) or after (step -1)."""
        log = self._log
        author = log.commit(log.ids[position]).email
        for other in range(position + step, position + step * (_NEARBY_COMMITS + 1), step):
            if (
                0 <= other < len(log.ids)
                and len(log.parents[other]) == 1
                and log.commit(log.ids[other]).email == author
                and log.breadth(log.ids[other]) <= _NEARBY_FILES
                and log.reaches(min(position, other), max(position, other))
            ):
                yield other

    def _changes_of(self, position: int, parent: int) -> list[FileChange]:
        if (position, parent) not in self._changes:
            log, repository = self._log, self._archive.repository
            self._changes[position, parent] = (
                log.changes(log.ids[position])
                if len(log.parents[position]) == 1
                else changes_between(repository, log.ids[parent], log.ids[position])
            )
        return self._changes[position, parent]

    def _in_same_commit(self, piece: Piece, position: int, parent: int) -> Piece | None:
        archive, changes = self._archive, self._changes_of(position, parent)
        own = next((change for change in changes if change.path == piece.path), None)
        former_path = piece.path
        # Most moves are of whole files, which need no look at the rest of a large commit.
        if own and not own.before and (former := self._former_file(own, position, parent)):
            former_path = former.path
            edit = archive.edits(former, [piece.qualname]).get(piece.qualname)
            if edit and edit.before and not (edit.after and piece.qualname):
                return edit.before
        if not piece.qualname:
            return None
        turnover = self.turnover(position, parent)
        owner = self._former_owner(piece, position, parent)

        def score(old: Piece, new: Piece = piece) -> float:
            if old.is_container != new.is_container:
                return 0
            is_special = old.name.startswith("__") and old.name.endswith("__")
            evidence = Evidence(
                qualnames=(old.qualname, new.qualname),
                same_owner=(old.path, old.owner) == owner and new.owner == piece.owner,
                same_file=old.path in (former_path, new.path),
                is_only_namesake=turnover.namesakes[old.name] == 2 and not is_special,
                takes_calls=old.path == new.path and turnover.swaps(old, new),
            )
            found = match_score(archive.shape(old), archive.shape(new), evidence)
            return found and found + 0.05 * path_likeness(old.path, new.path)

        namesakes = [old for old in turnover.went if old.name == piece.name]
        # A function that is little more than the one inside it resembles that.
        inner = {new.name for new in turnover.came if new.owner == piece.qualname}
        for candidates in (namesakes, [old for old in turnover.went if old.name not in inner]):
            for best, old in sorted(((score(old), old) for old in candidates), reverse=True):
                if not best:
                    break
                # A definition may be split in two, but a mere likeness counts only for the likest.
                is_split = old.name == piece.name or self._is_same(old, piece)
                rivals = () if is_split else turnover.came
                if not any(score(old, new) > best for new in rivals if new != piece):
                    return old
        return self._left_as_stub(piece, turnover)

    def _former_file(self, added: FileChange, position: int, parent: int) -> FileChange | None:
        changes = [c for c in self._changes_of(position, parent) if is_python(c.path)]
        key = f"{self._log.ids[position]} {self._log.ids[parent]} {added.path}"
        return self._archive.remembered(
            "renames", key, lambda: renamed_from(self._archive, added, changes)
        )

    def _former_owner(self, piece: Piece, position: int, parent: int) -> tuple[str, str] | None:
        if not piece.owner:
            return None
        for new in self.turnover(position, parent).came:
            if (new.path, new.qualname) == (piece.path, piece.owner):
                place = self.former_place(new, position, parent)
                return place and (place.piece.path, place.piece.qualname)
        return piece.path, piece.owner

    def _left_as_stub(self, piece: Piece, turnover: Turnover) -> Piece | None:
        """What moved here whole while a wrapper stayed behind: a namesake, or a neighbour."""
        shape = self._archive.shape
        for old, stub in turnover.changed:
            is_near = old.path == piece.path and old.is_container == piece.is_container
            if (
                (is_near or old.name.strip("_") == piece.name.strip("_"))
                and is_telling(shape(piece))
                and likeness(shape(old).code_pairs, shape(piece).code_pairs) >= _SAME
                and likeness(shape(old).code_pairs, shape(stub).code_pairs) < _EXTRACTED
            ):
                return old
        return None

    def _removed_earlier(self, piece: Piece, position: int) -> Place | None:
        """Removed by one commit and put back by another: soon and anywhere, or in the same file.

        Or written on another branch, from which this commit copied it.
        """
        log = self._log
        for other in self.nearby(position, 1):
            if old := self._removed_namesake(piece, other):
                return Place(old, log.parents[other][0])
        earlier = (touch for touch in log.touches(piece.path) if touch.position > position)
        for touch in islice(earlier, _RESTORED_WITHIN):
            if len(touch.befores) == 1:
                change = FileChange(piece.path, touch.befores[0], touch.after)
                edit = self._archive.edits(change, [piece.qualname]).get(piece.qualname)
                old, new = edit or (None, None)
                if old and not new and self._is_same(old, piece):
                    is_ours = log.reaches(position, touch.position)
                    return Place(old, log.parents[touch.position][0]) if is_ours else None
                if new and self._is_same(new, piece) and not log.reaches(position, touch.position):
                    return Place(new, touch.position)
        return None

    def _removed_later(self, piece: Piece, position: int) -> Place | None:
        """Copied by one commit, while one soon after it removes the original."""
        archive, parent = self._archive, self._log.parents[position][0]
        for other in self.nearby(position, -1):
            if old := self._removed_namesake(piece, other):
                blob = blobs_at(archive.repository, self._log.ids[parent], old.path).get(old.path)
                if blob and (original := archive.piece(old.path, blob, old.qualname)):
                    return Place(original, parent)
        return None

    def _removed_namesake(self, piece: Piece, position: int) -> Piece | None:
        turnover = self.turnover(position, self._log.parents[position][0])
        if not any(new.name == piece.name for new in turnover.came):
            for old in turnover.went:
                if old.name == piece.name and self._is_same(old, piece, _SAME_IF_NAMESAKE):
                    return old
        return None

    def _is_same(self, old: Piece, new: Piece, enough: float = _SAME) -> bool:
        before, after = self._archive.shape(old), self._archive.shape(new)
        is_told_apart = is_telling(after) or old.qualname == new.qualname
        return is_told_apart and resemblance(before, after) >= enough
