"""Line ends, indentation and module paths, which one side may have changed throughout the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stemma.merge.lines import indent_of, split_lines
from stemma.merge.phrases import descendants
from stemma.merge.result import Candidate, Conflict, Piece, Resolution, Texts
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

_FIRST_INDENT = re.compile(r"^(?:def|class|if|for|try|with)\b.*:\n+([ \t]+)", re.MULTILINE)
_IMPORTED_MODULE = re.compile(r"^([ \t]*from )([\w.]+)(?= import\b)", re.MULTILINE)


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


def with_one_module_path(texts: Texts) -> Texts:
    """If a side spells a module anew, as `..config` for `.config`, all texts in that spelling."""
    spellings = {old: new for old, new, _ in _respellings(texts)}
    return Texts(
        *(_IMPORTED_MODULE.sub(lambda m: m[1] + spellings.get(m[2], m[2]), text) for text in texts)
    )


def stranded_modules(texts: Texts) -> set[str]:
    """New relative imports that count from where the other side seems to have moved the file."""
    return {
        module
        for old, new, added in _respellings(texts)
        for module in added
        if module[0] == old[0] == new[0] == "." and old.lstrip(".") == new.lstrip(".")
    }


def _respellings(texts: Texts) -> Iterator[tuple[str, str, set[str]]]:
    """A module's old and new spelling, and the modules that only the other side added."""
    base, ours, theirs = ({m[2] for m in _IMPORTED_MODULE.finditer(text)} for text in texts)
    for own, other in ((ours, theirs), (theirs, ours)):
        for old in (base & other) - own:
            found = [new for new in own - base - other if _is_respelled(old, new)]
            if len(found) == 1:
                yield old, found[0], other - base - own


def _is_respelled(old: str, new: str) -> bool:
    """Whether one is relative, and names the end of the other."""
    return any(
        relative[0] == "." and relative.strip(".") and other.endswith("." + relative.lstrip("."))
        for relative, other in ((old, new), (new, old))
    )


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
