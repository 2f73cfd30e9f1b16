"""Where in the file a merge is, and which rules it may apply there."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from stemma.merge.disputes import dispute
from stemma.merge.result import Candidate, Piece, Resolution, Texts, settled_text
from stemma.merge.rules import DOUBTFUL
from stemma.merge.statements import Item


class Scope(NamedTuple):
    disabled: Collection[str]
    in_use: Collection[str]
    """Names whose import must stay even if one side removed it."""
    checkpoint: Callable[[], None]
    symbol: str = ""
    in_function: bool = False

    def inside(self, item: Item) -> "Scope":
        if not item.is_definition:
            return self
        symbol = f"{self.symbol}.{item.name}".lstrip(".")
        return self._replace(symbol=symbol, in_function=item.kind == "function_definition")

    def settle(
        self, texts: Texts, pieces: Sequence[Piece], rules: Iterable[str], *, insist: bool = False
    ) -> list[Piece]:
        """The pieces if the rules may apply. Otherwise a conflict, with them as a candidate."""
        rules = sorted(rules)
        if barred := [rule for rule in rules if rule == DOUBTFUL or rule in self.disabled]:
            text = settled_text(pieces)
            proposal = None if text is None else Candidate(text, barred[0])
            return list(dispute(texts, self.symbol, proposal, insist=insist))
        return [*(Resolution(self.symbol, rule) for rule in rules), *pieces]
