"""Ordering the statements that the two sides added at one place."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from heapq import merge as merge_sorted
from itertools import takewhile

from stemma.merge.imports import sort_key
from stemma.merge.scope import Scope
from stemma.merge.statements import Item

_OUTERMOST = re.compile(r"\s*@(?:property|staticmethod|classmethod|\w+\.(?:setter|deleter))\b")
_MARKS = re.compile(r"\s*@(?:\w+\.)*(?:mark\.\w+|skip\w*|override|final|abstractmethod)\b")
_REPEATABLE = re.compile(r"[.@](?:parametrize|skip\w*|xfail|usefixtures|option|route|example)$")
_CODE = re.compile(r"(\s+|[A-Z]+_)[A-Z_0-9]+ *= *(\d\w*|1 << \d+)\s*(?:#.*)?\n")
_EXITS = ("return_statement", "raise_statement", "break_statement", "continue_statement")
_WORD = re.compile(r"[\w.]+")
_FILE_HEADER = re.compile(r"#!|#.*coding[:=]")


class _Place(IntEnum):
    """What comes first, of two runs of statements."""

    FILE_HEADER = auto()
    OPENING = auto()
    IMPORTS = auto()
    IMPORTS_AND_MORE = auto()
    FIELD_WITHOUT_DEFAULT = auto()
    OTHER = auto()
    DEFINITION = auto()
    MAIN = auto()
    COMMENT_ON_WHAT_FOLLOWS = auto()


def interleave(
    ours: Sequence[int],
    theirs: Sequence[int],
    item: Callable[[int], Item],
    gap_after: Callable[[int], str],
) -> list[int]:
    """The order in which people would write them."""
    if not ours or not theirs:
        return [*ours, *theirs]
    if all(item(number).kind == "import" for number in (*ours, *theirs)):
        keyed = []
        for side in (ours, theirs):
            groups = [sum(bool(item(n).gap) for n in side[: i + 1]) for i in range(len(side))]
            keys = [sort_key(item(n)) for n in side]
            keyed.append([(k[0], g, k, n) for g, k, n in zip(groups, keys, side, strict=True)])
        return [number for *_, number in merge_sorted(*keyed)]
    heads = [list(takewhile(lambda n: item(n).kind == "import", run)) for run in (ours, theirs)]
    if all(heads):
        rests = ours[len(heads[0]) :], theirs[len(heads[1]) :]
        return interleave(heads[0], heads[1], item, gap_after) + interleave(*rests, item, gap_after)
    runs = sorted((ours, theirs), key=lambda run: _rank([item(n) for n in run], gap_after(run[-1])))
    return [*runs[0], *runs[1]]


def commute(ours: Sequence[Item], theirs: Sequence[Item], scope: Scope) -> bool:
    """Whether the additions stand beside each other without a change of meaning."""
    runs = ours, theirs = [[i for i in run if i.kind != "comment"] for run in (ours, theirs)]
    if not ours or not theirs:
        return bool(ours or theirs)
    if ours[0].kind == "decorator":
        return _decorators_commute(ours, theirs)
    if ours[0].kind == theirs[0].kind == "string" or _codes(ours) & _codes(theirs):
        return False
    if _names(ours) & _mentions(theirs) or _names(theirs) & _mentions(ours):
        return False
    if any(item.kind in _EXITS for item in (*ours, *theirs)):
        return any(all(item.kind == "string" for item in run) for run in runs)
    if scope.in_record and _names(ours) and _names(theirs):
        return False  # One side's field would not be at the position where its callers put it.
    if all(_declares(item, scope.in_function) for item in (*ours, *theirs)):
        return True
    return any(
        all(item.kind in ("import", "string") or item.is_definition for item in run) for run in runs
    )


def _decorators_commute(ours: Sequence[Item], theirs: Sequence[Item]) -> bool:
    names = [{item.text.partition("(")[0].strip() for item in run} for run in (ours, theirs)]
    if shared := names[0] & names[1]:
        return names[0] == names[1] and all(map(_REPEATABLE.search, shared))
    if all(any(map(_OUTERMOST.match, each)) for each in names):
        return False
    return any(all(_MARKS.match(name) or _OUTERMOST.match(name) for name in each) for each in names)


def _rank(run: Sequence[Item], next_gap: str) -> _Place:
    first = next((item for item in run if item.kind != "comment"), run[0])
    if _FILE_HEADER.match(run[0].text):
        return _Place.FILE_HEADER
    if run[-1].kind == "comment" and not next_gap:
        return _Place.COMMENT_ON_WHAT_FOLLOWS
    if first.is_definition:
        return _Place.DEFINITION if run[0].gap else _Place.OTHER
    if first.kind in ("string", "comment") or _OUTERMOST.match(first.text):
        return _Place.OPENING
    if first.kind == "import":
        return _Place.IMPORTS if run[-1].kind == "import" else _Place.IMPORTS_AND_MORE
    if first.kind == "assignment" and "=" not in first.text.partition("#")[0]:
        return _Place.FIELD_WITHOUT_DEFAULT
    is_main = first.kind == "if_statement" and "__main__" in first.text
    return _Place.MAIN if is_main else _Place.OTHER


def _declares(item: Item, in_function: bool) -> bool:
    if item.kind == "assignment":
        return not in_function or item.name.startswith("self.")
    return item.kind in ("import", "string") or item.is_definition


def _names(run: Sequence[Item]) -> set[str]:
    return {item.name for item in run if item.kind == "assignment"}


def _mentions(run: Sequence[Item]) -> set[str]:
    return {word for item in run if not item.is_definition for word in _WORD.findall(item.text)}


def _codes(run: Sequence[Item]) -> set[tuple[str, ...]]:
    """Numbered constants of one class, or with one prefix, must not get one number."""
    return {code.groups() for item in run if (code := _CODE.fullmatch(item.text))}
