"""Line ends and indentation, which one side may have changed throughout the file."""

import re
from typing import NamedTuple

from stemma.merge.lines import indent_of, split_lines
from stemma.merge.phrases import descendants
from stemma.merge.result import Candidate, Conflict, Piece, Resolution, Texts
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

_FIRST_INDENT = re.compile(r"^(?:def|class|if|for|try|with)\b.*:\n+([ \t]+)", re.MULTILINE)


class LineEnds(NamedTuple):
    """Those that the merge is to have."""

    newline: str
    ends_last_line: bool

    def restore(self, pieces: list[Piece]) -> list[Piece]:
        pieces = [piece for piece in pieces if piece]
        texts = [i for i, piece in enumerate(pieces) if not isinstance(piece, Resolution)]
        if not self.ends_last_line and texts and isinstance(last := pieces[texts[-1]], str):
            pieces[texts[-1]] = last.removesuffix("\n")
        return [self._piece(piece) for piece in pieces]

    def _piece(self, piece: Piece) -> Piece:
        if isinstance(piece, Conflict):
            base, ours, theirs = map(self._text, piece.texts)
            candidates = tuple(Candidate(self._text(text), rule) for text, rule in piece.candidates)
            return Conflict(base, ours, theirs, piece.symbol, candidates)
        return self._text(piece) if isinstance(piece, str) else piece

    def _text(self, text: str) -> str:
        return text.replace("\n", self.newline)


def with_plain_line_ends(texts: Texts) -> tuple[Texts, LineEnds]:
    """The texts with every line ended by a line feed. Mixed line ends stay as they are."""
    kinds = [set(re.findall(r"\r\n|\r|\n", text)) for text in texts]
    newline = "\n"
    if all(len(kind) <= 1 for kind in kinds):
        ends = Texts(*(min(kind or set().union(*kinds) or "\n") for kind in kinds))
        newline = ends.preferring_ours()
        texts = Texts(*(text.replace(end, "\n") for text, end in zip(texts, ends, strict=True)))
    missing = Texts(*("\n" if text[-1:] not in "\n" else "" for text in texts))
    ended = Texts(*(text + end for text, end in zip(texts, missing, strict=True)))
    return ended, LineEnds(newline, not missing.preferring_ours())


def with_one_indentation(texts: Texts) -> Texts:
    """If a side changed the unit of indentation, all three texts in the new unit."""
    units = Texts(*(found[1] if (found := _FIRST_INDENT.search(text)) else "" for text in texts))
    if len(set(units)) == 1 or not all(units) or (new := units.agreed()) is None:
        return texts
    converted = [_in_unit(text, old, new) for text, old in zip(texts, units, strict=True)]
    return texts if None in converted else Texts(*map(str, converted))


def _in_unit(text: str, old: str, new: str) -> str | None:
    """None unless every block is indented by the old unit."""
    lines, in_strings = split_lines(text), set[int]()
    for node in descendants([parse(Source(text))]):
        (first, _), (last, _) = node.start_point, node.end_point
        if node.type == "string":
            in_strings.update(range(first + 1, last + 1))
        elif node.type == "block" and node.parent and first > node.parent.start_point[0]:
            outer = indent_of(lines[node.parent.start_point[0]])
            if indent_of(lines[first]) not in (outer, outer + old):
                return None
    units = re.compile(f"^(?:{old})+")
    return "".join(
        line if number in in_strings else units.sub(lambda m: m[0].replace(old, new), line)
        for number, line in enumerate(lines)
    )
