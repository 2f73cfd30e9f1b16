"""The blank lines between merged statements."""

from collections.abc import Sequence
from itertools import pairwise

from stemma.merge.matching import Alignment
from stemma.merge.result import Texts
from stemma.merge.statements import Block, Item


class Spacing:
    def __init__(self, blocks: Sequence[Block], aligned: Alignment[Item]) -> None:
        self._aligned = aligned
        self._gaps = [
            dict(zip(pairwise([None, *row]), (item.gap for item in block.items), strict=True))
            for row, block in zip(aligned.rows, blocks, strict=True)
        ]
        self._after = {above: gap for side in self._gaps[:0:-1] for (above, _), gap in side.items()}
        self._first = Texts(*(block.items[0].gap if block.items else "" for block in blocks))

    def between(self, previous: int | None, number: int) -> str:
        """As the sides have them, if one has these two in a row."""
        base, *sides = (gaps.get((previous, number)) for gaps in self._gaps)
        if known := [gap for gap in sides if gap is not None]:
            return known[-1] if known[0] == base else known[0]
        if base is not None:
            return base
        if previous is None:
            return self._first.preferring_ours()
        item, above = self._aligned.latest(number), self._aligned.latest(previous)
        after = self.after(previous)
        if above.kind == "comment":
            return after
        if item.kind == above.kind == "import":
            return min(item.gap, after or item.gap, key=len)
        if above.is_definition or item.is_definition or above.kind in ("import", "string"):
            usual = "\n" if item.text[0] in " \t" else "\n\n"
            is_apart = above.is_definition or item.is_definition
            return max(item.gap, after, key=len) or (usual if is_apart else "")
        return item.gap

    def after(self, number: int) -> str:
        return self._after.get(number, "")
