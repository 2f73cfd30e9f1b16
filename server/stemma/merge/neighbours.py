"""Judging the places where an edit of ours meets one of theirs without overlapping it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stemma.merge.lines import split_lines
from stemma.merge.matching import token_counts
from stemma.merge.names import words_of
from stemma.merge.result import Piece, Texts, settled_text
from stemma.merge.rules import DOUBTFUL
from stemma.merge.scope import Scope

_DECLARATIONS = {"import", "comment", "string", "function_definition", "class_definition"}
_TARGETS = re.compile(
    r"^[ \t]*(?:for ([\w, ]+?) in |([\w., ]+?) *(?::[^=\n]+|[-+*/|&]?)=(?!=))", re.MULTILINE
)


class Part(NamedTuple):
    """Consecutive lines of the three versions, and their merge."""

    texts: Texts
    pieces: list[Piece]
    kinds: frozenset[str] = frozenset()
    """Of its statements."""
    is_reshaped: bool = False
    """Whether a side added or removed some."""


def joined(parts: Sequence[Part], scope: Scope) -> list[Piece]:
    """The parts in a row, with the rule for each place where git would see a conflict."""
    parts = [part for part in parts if any(part.texts) or part.pieces]
    runs: list[tuple[list[Part], set[str]]] = []
    for above, part in zip([None, *parts], parts, strict=False):
        if above and _meet(above.texts, part.texts):
            runs[-1][0].append(part)
            runs[-1][1].update(_rules(above, part, scope))
        else:
            runs.append(([part], set()))
    merged: list[Piece] = []
    for run, rules in runs:
        pieces = [piece for part in run for piece in part.pieces]
        if rules and (DOUBTFUL in rules or settled_text(pieces) is not None):
            texts = Texts(*("".join(part.texts[side] for part in run) for side in range(3)))
            is_linked = any(part.is_reshaped and part.texts.agreed() != _text(part) for part in run)
            pieces = scope.settle(texts, pieces, rules, insist=is_linked)
        merged += pieces
    return merged


def _text(part: Part) -> str | None:
    return settled_text(part.pieces)


def _meet(above: Texts, below: Texts) -> bool:
    if len(set(above)) == 1 or len(set(below)) == 1:
        return False
    end = [text[text.rfind("\n", 0, -1) + 1 :] for text in above]
    start = [text[: text.find("\n") + 1] for text in below]
    differ = end[1] != end[2] or start[1] != start[2]
    return differ and any(end[a] != end[0] and start[b] != start[0] for a, b in ((1, 2), (2, 1)))


def _rules(above: Part, below: Part, scope: Scope) -> list[str]:
    if "import" in above.kinds & below.kinds:
        return ["imports"]
    is_code = above.kinds - _DECLARATIONS and below.kinds - _DECLARATIONS
    if is_code and scope.in_function and (_disturbs(above, below) or _disturbs(below, above)):
        return [DOUBTFUL]
    if _DECLARATIONS.isdisjoint(above.kinds | below.kinds) and _fixed_twice(
        above.texts, below.texts
    ):
        return [DOUBTFUL]
    return [] if above.texts.agreed() is below.texts.agreed() is None else ["adjacent-edits"]


def _disturbs(part: Part, neighbour: Part) -> bool:
    """Whether statements that one side added rely on the neighbour that the other changed."""
    for side, other in ((1, 2), (2, 1)):
        if not part.is_reshaped or not (added := _new_lines(part.texts[0], part.texts[side])):
            continue
        before, after = neighbour.texts[0], neighbour.texts[other]
        if after == neighbour.texts[side] or words_of(before) == words_of(after):
            continue
        changed = _new_lines(before, after) + _new_lines(after, before)
        if neighbour.is_reshaped or _feeds(added, changed) or _feeds(changed, added):
            return True
    return False


def _fixed_twice(above: Texts, below: Texts) -> bool:
    """Whether one side adjusts a value where it is made, and the other alike where it is used."""
    for side, other in ((1, 2), (2, 1)):
        made, used = _new_lines(above.base, above[side]), _new_lines(below.base, below[other])
        if above[other] == above.base and below[side] == below.base and _feeds(made, used):
            first, second = (
                token_counts(texts[editor]) - token_counts(texts.base)
                for texts, editor in ((above, side), (below, other))
            )
            if first.keys() & second.keys() - {"=", ":", ".", "self", *_written(made)}:
                return True
    return False


def _new_lines(old: str, new: str) -> str:
    known = {line.strip() for line in split_lines(old)}
    return "".join(line for line in split_lines(new) if line.strip() not in known)


def _feeds(writer: str, reader: str) -> bool:
    read = re.findall(r"[\w.]+", reader) + re.findall(r"\w+", reader)
    return not _written(writer).isdisjoint(read)


def _written(lines: str) -> set[str]:
    found = (targets for groups in _TARGETS.findall(lines) for targets in groups if targets)
    return {name.strip() for targets in found for name in targets.split(",")}
