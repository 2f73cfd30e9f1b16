"""The walk back through history. Definitions that share a file share each of its steps."""

import heapq
from collections.abc import Mapping

from stemma.decisions.lineage.archive import Archive, Edit, Piece
from stemma.decisions.lineage.matching import resemblance
from stemma.decisions.lineage.moves import Moves, Place
from stemma.decisions.lineage.steps import Step, Trace, step_between
from stemma.git.commit import FileChange
from stemma.git.log import Touch
from stemma.git.run import MissingObject
from stemma.syntax.outline import Symbol

SHALLOW = "History is cut: this is a shallow clone. Run `git fetch --unshallow` to see the rest."
_SURE_IN_A_MERGE = 0.6

Followed = dict[str, frozenset[Symbol]]
"""By their name at some point of history, the symbols of today that descend from it."""


def trace(archive: Archive, pieces: Mapping[Symbol, Piece]) -> dict[Symbol, Trace]:
    """The history of definitions that are in the newest commit of the log."""
    return _Walk(archive, pieces).run()


class _Walk:
    def __init__(self, archive: Archive, pieces: Mapping[Symbol, Piece]) -> None:
        self._archive = archive
        self._log = archive.log
        self._moves = Moves(archive)
        self._queue: list[Touch] = []
        self._waiting: dict[Touch, Followed] = {}
        self._steps: dict[Symbol, dict[str, Step]] = {symbol: {} for symbol in pieces}
        self._cuts: dict[Symbol, str] = {}
        self._today = {symbol: archive.shape(p).code_pairs for symbol, p in pieces.items()}
        self._unexplained = dict(self._today)
        for symbol, piece in pieces.items():
            self._follow_piece(Place(piece, 0), frozenset([symbol]))

    def run(self) -> dict[Symbol, Trace]:
        while self._queue:
            self._archive.job.checkpoint()
            touch = heapq.heappop(self._queue)
            followed = self._waiting.pop(touch)
            try:
                if self._log.ids[touch.position] in self._log.boundary:
                    self._cut(followed, SHALLOW)
                elif len(touch.befores) == 1:
                    self._pass_commit(touch, followed)
                else:
                    self._pass_merge(touch, followed)
            except MissingObject as error:
                self._cut(followed, str(error))
        return {
            symbol: Trace(tuple(steps.values()), self._cuts.get(symbol))
            for symbol, steps in self._steps.items()
        }

    def _pass_commit(self, touch: Touch, followed: Followed) -> None:
        (before,), parents = touch.befores, self._log.parents[touch.position]
        change = FileChange(touch.path, before, touch.after)
        for qualname, (old, new) in self._archive.edits(change, followed).items():
            assert new
            symbols = followed[qualname]
            if old is None:
                place = self._moves.former_place(new, touch.position, *parents) if parents else None
                if place:
                    old = place.piece
                    self._follow_piece(place, symbols)
                del followed[qualname]
            self._note(touch, old, new, symbols)
        if before and followed:
            self._follow(touch.path, before, parents[0], followed)

    def _pass_merge(self, touch: Touch, followed: Followed) -> None:
        """A definition goes on in the parent that has its text, else in all that have it at all."""
        edits: dict[str, list[Edit]] = {qualname: [] for qualname in followed}
        parents = self._log.parents[touch.position]
        for parent, before in zip(parents, touch.befores, strict=True):
            differing = self._archive.edits(FileChange(touch.path, before, touch.after), followed)
            if before and (same := {q: s for q, s in followed.items() if q not in differing}):
                self._follow(touch.path, before, parent, same)
            followed = {qualname: followed[qualname] for qualname in differing}
            for qualname, edit in differing.items():
                edits[qualname].append(edit)
        shape = self._archive.shape
        for qualname, symbols in followed.items():
            new = edits[qualname][0].after
            assert new
            found = (
                Place(old, parent) if old else self._moves.former_place(new, touch.position, parent)
                for parent, (old, _) in zip(parents, edits[qualname], strict=True)
            )
            places = [place for place in found if place]
            if any(place.piece.name == new.name for place in places):
                # A merge spans many commits, among which something else may well look alike.
                places = [place for place in places if self._is_surely(place.piece, new)]
            for place in places:
                self._follow_piece(place, symbols)
            # Only what no parent brings is the merge's own doing.
            behaviours = {shape(place.piece).behaviour for place in places}
            if len(behaviours) <= 1 and shape(new).behaviour not in behaviours:
                self._note(touch, places[0].piece if places else None, new, symbols)

    def _is_surely(self, old: Piece, new: Piece) -> bool:
        shape = self._archive.shape
        return old.name == new.name or resemblance(shape(old), shape(new)) >= _SURE_IN_A_MERGE

    def _follow_piece(self, place: Place, symbols: frozenset[Symbol]) -> None:
        piece = place.piece
        self._follow(piece.path, piece.blob, place.position, {piece.qualname: symbols})

    def _follow(self, path: str, blob: str, position: int, followed: Followed) -> None:
        if (touch := self._log.producer(path, blob, position)) is None:
            self._cut(followed, str(MissingObject()))
        elif (waiting := self._waiting.get(touch)) is None:
            self._waiting[touch] = followed
            heapq.heappush(self._queue, touch)
        else:
            for qualname, symbols in followed.items():
                waiting[qualname] = waiting.get(qualname, symbols) | symbols

    def _note(
        self, touch: Touch, old: Piece | None, new: Piece, symbols: frozenset[Symbol]
    ) -> None:
        commit_id = self._log.ids[touch.position]
        before, after = old and self._archive.shape(old), self._archive.shape(new)
        former = old and Symbol(old.path, old.qualname)
        step = step_between(commit_id, former, before, Symbol(new.path, new.qualname), after)
        if not old and len(parents := self._log.parents[touch.position]) == 1:
            step = self._with_source(step, new, touch.position, parents[0])
        brought = after.code_pairs - before.code_pairs if before else after.code_pairs
        for symbol in symbols:
            surviving = self._unexplained[symbol] & brought
            if step.change == "behaviour":
                self._unexplained[symbol] -= surviving
            share = len(surviving) / (len(self._today[symbol]) or 1)
            self._steps[symbol].setdefault(commit_id, step._replace(share=share, digest=new.digest))

    def _with_source(self, step: Step, new: Piece, position: int, parent: int) -> Step:
        source = self._moves.extracted_from(new, position, parent)
        return step._replace(details=(f"taken from `{source.qualname}`",)) if source else step

    def _cut(self, followed: Followed, reason: str) -> None:
        for symbols in followed.values():
            self._cuts.update(dict.fromkeys(symbols, reason))
