"""Where in the file a merge is, and which rules it may apply there."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from stemma.merge.disputes import with_candidates
from stemma.merge.indentation import merge_reindented
from stemma.merge.lines import merge_lines
from stemma.merge.result import Candidate, Conflict, Piece, Resolution, Texts, settled_text
from stemma.merge.rules import DOUBTFUL
from stemma.merge.statements import Item, has_positional_fields


class Scope(NamedTuple):
    disabled: Collection[str]
    in_use: Collection[str]
    """Names whose import must stay even if one side removed it."""
    checkpoint: Callable[[], None]
    by_git: str
    """What git merged cleanly, as `squeezed` gives it."""
    symbol: str = ""
    in_function: bool = False
    in_record: bool = False
    """Whether this is the body of a class that takes its fields by position."""

    def inside(self, item: Item) -> "Scope":
        if not item.is_definition:
            return self
        symbol = f"{self.symbol}.{item.name}".lstrip(".")
        in_function = item.kind == "function_definition"
        suite = None if in_function else item.suite()
        in_record = bool(suite and has_positional_fields(suite.decorators.text + suite.header.text))
        return self._replace(symbol=symbol, in_function=in_function, in_record=in_record)

    def settle(
        self, texts: Texts, pieces: Sequence[Piece], rules: Iterable[str], *, insist: bool = False
    ) -> list[Piece]:
        """The pieces if the rules may apply. Otherwise a conflict, with them as a candidate."""
        rules = sorted(rules)
        if barred := [rule for rule in rules if rule == DOUBTFUL or rule in self.disabled]:
            text = settled_text(pieces)
            proposal = None if text is None else Candidate(text, barred[0])
            return self.dispute(texts, proposal, insist=insist)
        return [*(Resolution(self.symbol, rule) for rule in rules), *pieces]

    def dispute(
        self, texts: Texts, proposal: Candidate | None = None, *, insist: bool = False
    ) -> list[Piece]:
        """Git's merge of a place, or conflicts. With `insist`, conflicts in any case."""
        pieces = merge_lines(*texts)
        if (text := settled_text(pieces)) is not None and texts.ours != texts.theirs:
            is_unvouched = texts.agreed() is None and not self.is_gits(text)
            pieces = [Conflict(*texts)] if insist or is_unvouched else pieces
        return list(with_candidates(pieces, self.symbol, proposal))

    def by_lines(self, texts: Texts, proposal: Candidate | None = None) -> list[Piece]:
        """For a place where the trees do not correspond."""
        pieces = self.dispute(texts, proposal)
        if settled_text(pieces) is None and (text := merge_reindented(texts)) is not None:
            return self.settle(texts, [text], {"reindented"})
        return pieces

    def is_gits(self, text: str) -> bool:
        """Our line merge pairs lines in its own way, and may settle what git's does not."""
        return squeezed([text]) in self.by_git


def squeezed(lines: Iterable[str | Conflict]) -> str:
    """Without white space, and with a null character for each conflict."""
    return "".join("".join(piece.split()) if isinstance(piece, str) else "\0" for piece in lines)
