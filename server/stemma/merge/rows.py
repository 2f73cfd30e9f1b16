"""Merging one row of statements: which of them stay, and in what order."""

from collections.abc import Callable, Sequence
from functools import cached_property

from stemma.merge.additions import commute, interleave
from stemma.merge.diff import common, edits
from stemma.merge.disputes import dispute_twins
from stemma.merge.imports import Imports, read_import
from stemma.merge.layout import Clash
from stemma.merge.matching import Alignment, Look
from stemma.merge.neighbours import Part, joined
from stemma.merge.result import Candidate, Piece, Texts, settled_text
from stemma.merge.rules import DOUBTFUL
from stemma.merge.scope import Scope
from stemma.merge.spacing import Spacing
from stemma.merge.statements import Block, Item

MergeItems = Callable[[Item, Item, Item, Scope], list[Piece]]

_RECURRING = ("import", "comment", "string")
"""Imports are merged as sets, and the others do no harm twice."""


class RowMerge:
    def __init__(self, blocks: Sequence[Block], scope: Scope, merge_items: MergeItems) -> None:
        self._blocks, self._scope, self._merge_items = blocks, scope, merge_items
        rows = [block.items for block in blocks]
        self._aligned = Alignment(rows, [[self._look(item) for item in row] for row in rows])
        self._stretches = list(self._aligned.stretches())
        self._spacing = Spacing(blocks, self._aligned)
        imports = ([item.text for item in row if item.kind == "import"] for row in rows)
        self._have_same_imports = len(set(map(tuple, imports))) == 1
        self._placed: set[int] = set()
        self._previous: int | None = None

    def pieces(self) -> list[Piece]:
        parts = [self._part(stretch) for stretch in self._stretches]
        tail = Texts(*(block.tail for block in self._blocks)).preferring_ours()
        return [*joined(parts, self._scope), tail]

    @cached_property
    def _imports(self) -> Imports:
        return Imports(self._blocks, self._scope.in_use)

    @cached_property
    def _doubled(self) -> set[int]:
        """New elements that the other side added at another place, or made by a rename."""
        aligned = self._aligned
        new_names = {
            item.name
            for number in aligned.rows[0]
            for base, *sides in [aligned[number]]
            for item in sides
            if base and item and all(sides) and item.is_definition and item.name != base.name
        }
        new = (n for row in aligned.rows[1:] for n in row if n >= aligned.size)
        added = [n for n in new if not all(aligned[n][1:])]
        ours, theirs = (
            {i.text.strip() for n in added if (i := aligned[n][side]) and i.kind not in _RECURRING}
            for side in (1, 2)
        )
        return {
            number
            for number in added
            for item in [aligned.latest(number)]
            if item.name in new_names or item.text.strip() in ours & theirs
        }

    def _look(self, item: Item) -> Look:
        if item.is_definition:
            return Look(item.kind, item.name, item.text)
        if item.kind == "import":
            statement = read_import(item.phrase)
            return Look(f"import {statement.module or statement.names.text}", "", item.text, "same")
        is_named = item.name.isidentifier() and not self._scope.in_function
        hint = item.kind if item.kind in ("string", "else_clause") else item.name
        if item.kind.endswith(("_statement", "_clause")) and not hint:
            hint = header if (header := item.text.partition("\n")[0].strip()).endswith(":") else ""
        return Look(item.kind, item.name if is_named else "", item.text, hint)

    def _part(self, rows: list[list[int]]) -> Part:
        texts = Texts(*(self._written(side, row) for side, row in enumerate(rows)))
        kinds = frozenset(self._aligned.latest(number).kind for row in rows for number in row)
        return Part(texts, self._stretch(rows, texts), kinds, not rows[0] == rows[1] == rows[2])

    def _stretch(self, rows: list[list[int]], texts: Texts) -> list[Piece]:
        aligned, scope, (base, ours, theirs) = self._aligned, self._scope, rows
        scope.checkpoint()
        if base == ours == theirs and len(set(texts)) == 1 and self._is_settled(base[0]):
            gap, self._previous = self._spacing.between(self._previous, base[0]), base[0]
            return [gap, aligned.latest(base[0]).text]
        rules: set[str] = set()
        pieces: list[Piece] = []
        try:
            for number in self._order(base, ours, theirs, rules):
                if body := self._body(number, rows, rules):
                    pieces += [self._spacing.between(self._previous, number), *body]
                    self._previous = number
            for number in base:
                self._check_removal(number, rules)
        except Clash:
            rules, pieces = {DOUBTFUL}, []
        if DOUBTFUL not in rules:
            is_line_merge = texts.agreed() is not None and settled_text(pieces) == texts.agreed()
            return scope.settle(texts, pieces, () if is_line_merge else rules, insist=True)
        self._previous = next((row[-1] for row in (ours, theirs) if row), self._previous)
        text = settled_text(pieces) if pieces else None
        proposal = None if text is None else Candidate(text, DOUBTFUL)
        # Lines alone cannot see that an element of this stretch also stands elsewhere.
        is_linked = any(
            aligned[n][side] and n not in rows[side]
            for row in rows
            for n in row
            for side in range(3)
        )
        if is_linked or self._is_contested(ours + theirs):
            return scope.dispute(texts, proposal, insist=True)
        return scope.by_lines(texts, proposal)

    def _is_settled(self, number: int) -> bool:
        """Whether an element that nobody changed is sure to stay as it is."""
        return self._aligned.latest(number).kind != "import" or self._have_same_imports

    def _is_contested(self, numbers: list[int]) -> bool:
        if not self._doubled.isdisjoint(numbers):
            return True
        items = (item for n in numbers for item in self._aligned[n][1:] if item)
        return any(item.kind == "import" and self._imports.is_contested(item) for item in items)

    def _written(self, side: int, numbers: list[int]) -> str:
        items = (self._aligned[number][side] for number in numbers)
        return "".join(item.gap + item.text for item in items if item)

    def _order(
        self, base: list[int], ours: list[int], theirs: list[int], rules: set[str]
    ) -> list[int]:
        """Which elements stand here. An import is listed if either side has it."""
        if ours == theirs:
            return ours
        aligned, item = self._aligned, self._aligned.latest
        is_two_sided = base not in (ours, theirs)
        if is_two_sided:
            self._check_overlap(base, ours, theirs, rules)
        gone = {
            number
            for number in base
            if not (number in ours and number in theirs)
            and (item(number).kind != "import" or all(aligned[number]))
        }
        ours, theirs = ([n for n in side if n not in gone] for side in (ours, theirs))
        merged, done = [], 0
        for edit in edits(common(ours, theirs), len(ours), len(theirs)):
            our, their = ours[edit.start : edit.end], theirs[edit.new_start : edit.new_end]
            runs = [[item(n) for n in run if n not in base] for run in (our, their)]
            if all(runs):
                are_imports = all(each.kind == "import" for run in runs for each in run)
                safe = commute(runs[0], runs[1], self._scope) and not self._prepares(our + their)
                rules.add("imports" if are_imports else "both-added" if safe else DOUBTFUL)
            merged += ours[done : edit.start] + interleave(our, their, item, self._spacing.after)
            done = edit.end
        return merged + ours[done:]

    def _prepares(self, numbers: list[int]) -> bool:
        """Whether one is a call above an import, which may be there to set up what is imported."""
        item = self._aligned.latest
        return any(
            item(later).kind == "import"
            for row in self._aligned.rows[1:]
            for number in numbers
            if number in row and item(number).kind == "expression_statement"
            for later in row[row.index(number) :]
        )

    def _check_overlap(
        self, base: list[int], ours: list[int], theirs: list[int], rules: set[str]
    ) -> None:
        """Judge a stretch in which both sides added or removed something."""
        item = self._aligned.latest
        old, our, their = (
            {n for n in row if item(n).kind not in ("import", "comment", "pass_statement")}
            for row in (base, ours, theirs)
        )
        only_new = (our ^ their) - old
        if not only_new:
            is_shared = set(ours) & set(theirs) - set(base)
            rules.add("both-deleted" if old else "added-twice" if is_shared else "imports")
        elif not old:
            is_rewritten = any(not any(self._aligned[n][1:]) and item(n).node for n in base)
            is_wrapper = any(item(n).kind.endswith("_statement") for n in only_new)
            # Additions that are partly the same are two versions of one change.
            are_rivals = self._scope.in_function and our & their and our - their and their - our
            rules.add(DOUBTFUL if are_rivals or (is_rewritten and is_wrapper) else "both-added")
        elif any(not any(self._aligned[n][1:]) for n in old) and (
            (our - old and their - old) or not all(item(n).is_definition for n in only_new | old)
        ):
            rules.add(DOUBTFUL)  # One side rewrote what the other rewrote or removed.
        else:
            is_declared = all(item(n).name for n in only_new) and not self._scope.in_function
            rules.add("both-added" if is_declared else DOUBTFUL)

    def _check_removal(self, number: int, rules: set[str]) -> None:
        base, ours, theirs = self._aligned[number]
        kept = ours or theirs
        if base and kept and not (ours and theirs) and kept.text != base.text:
            if kept.kind == "import":
                rules.add("imports")
            elif kept.node and kept.phrase.only_reformats(base.phrase):
                rules.add("reformatted")
            else:
                rules.add(DOUBTFUL)

    def _body(self, number: int, rows: Sequence[list[int]], rules: set[str]) -> list[Piece]:
        base, ours, theirs = versions = self._aligned[number]
        item, is_here_twice = self._aligned.latest(number), number in rows[1] and number in rows[2]
        if number in self._placed:
            rules.add("moved" if base else "added-twice")
            if base and not (item.is_definition or item.kind == "import"):
                raise Clash  # Each side moved it to another place.
            if not base and ours and theirs and ours.phrase.meaning != theirs.phrase.meaning:
                raise Clash
            return []
        self._placed.add(number)
        if self._is_contested([number]):
            rules.add(DOUBTFUL)
        if item.kind == "import":
            text = self._imports.write(versions)
            if text != Texts(*(each.text if each else "" for each in versions)).agreed():
                rules.add("imports")
            return [text] if text else []
        if base and ours and theirs:
            if not is_here_twice and (theirs if number in rows[1] else ours).text != base.text:
                rules.add("moved")
            return self._merge_items(base, ours, theirs, self._scope)
        if base:
            self._check_removal(number, rules)
            rules.add("moved" if ours or theirs else "both-deleted")
            return []
        if ours and theirs and ours.text != theirs.text and is_here_twice:
            texts, scope = Texts("", ours.text, theirs.text), self._scope.inside(ours)
            if ours.phrase.only_reformats(theirs.phrase):
                return scope.settle(texts, [ours.text], {"added-twice"})
            return list(dispute_twins(ours.text, theirs.text, scope.symbol))
        return [ours.text if ours and number in rows[1] else (theirs or item).text]
