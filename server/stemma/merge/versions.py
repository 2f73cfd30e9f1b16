"""Comparing the version numbers that two sides gave to one name."""

import re

from stemma.merge.result import Texts

_NAMES_A_VERSION = re.compile(r"(?<!con)version|release|^_*(?:ver|build)_*$", re.IGNORECASE)
_NAMES_A_LIMIT = re.compile(r"min|max|oldest|newest|require|support", re.IGNORECASE)
_STAGES = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "c": 3, "rc": 3, "pre": 3}
_STAGES |= {"candidate": 3, "final": 4, "": 4, "post": 5, "+": 5}
_STAGE = "|".join(sorted(map(re.escape, filter(None, _STAGES)), key=len, reverse=True))
_VERSION = re.compile(rf"v?(\d+(?:\.\d+)+)((?:[-._]?(?:{_STAGE})[-._]?\d*)*)")
_STRING = re.compile(r"""[uU]?(['"])(.*)\1""")
_TUPLE = re.compile(r"""(?:\w*Version\(['"][^'"]*['"],|[(\[]?)([\w,'"]+?),?[)\]]?""")

_Rank = tuple[list[int], list[tuple[int, int]]]


def higher_version(name: str, texts: Texts) -> str | None:
    """The side with the higher version, if the name and the values say that they are versions."""
    if not _NAMES_A_VERSION.search(name):
        return None
    ours, theirs = _rank(texts.ours), _rank(texts.theirs)
    if ours is None or theirs is None or ours == theirs:
        return None
    base = _rank(texts.base)
    if base and _NAMES_A_LIMIT.search(name) and min(ours, theirs) < base:
        return None  # Whoever lowers a limit needs it lower.
    return texts.ours if ours > theirs else texts.theirs


def _rank(literal: str) -> _Rank | None:
    if re.fullmatch(r"0x[0-9a-fA-F]{6,8}", literal):
        return [int(literal, 16)], []
    if string := _STRING.fullmatch(literal):
        spelled = string[2]
    elif "," in literal and (row := _TUPLE.fullmatch("".join(literal.split()))):
        spelled = re.sub("['\"]", "", row[1]).replace(",", ".")
    else:
        return None
    if not (version := _VERSION.fullmatch(spelled.lower())):
        return None
    release = [int(number) for number in re.sub(r"(\.0+)+$", "", version[1]).split(".")]
    stages = re.findall(rf"({_STAGE})[-._]?(\d*)", version[2])
    return release, [(_STAGES[stage], int(number or 0)) for stage, number in [*stages, ("", "")]]
