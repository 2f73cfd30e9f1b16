"""Texts that a regular expression matches, or nearly does. Chance would never find them."""

from __future__ import annotations

import importlib
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

_PARSER = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_SYNTAX = re.compile(r"\\[dswDSW]|[\])][*+?{]|\.[*+]|\[.-.|^\^|\$$")
_OF_CATEGORY = {"DIGIT": "17", "SPACE": " \t", "WORD": "aZ", "NOT_WORD": "-!"}
_LONGEST = 200


def looks_like_pattern(text: str) -> bool:
    return bool(_SYNTAX.search(text))


def samples(pattern: str, flags: int = 0) -> list[str]:
    """The shortest match, a fuller one, and the fuller one with more around it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = _PARSER.parse(pattern, flags)
    except (re.error, OverflowError, RecursionError):
        return []
    short, full = (_text(parsed, is_full) for is_full in (False, True))
    return [text for text in (full, short, f"{full}x", f"x{full}") if len(text) <= _LONGEST]


def _text(parsed: Any, is_full: bool) -> str:
    return "".join(_pieces(parsed, is_full))[: _LONGEST + 1]


def _pieces(parsed: Any, is_full: bool) -> Iterator[str]:
    for operation, value in parsed:
        name = str(operation)
        if name == "LITERAL":
            yield chr(value)
        elif name == "RANGE":
            yield chr(value[is_full])
        elif name == "CATEGORY":
            yield _OF_CATEGORY.get(str(value).partition("_")[2], "ab")[is_full]
        elif name == "IN" and str(value[0][0]) != "NEGATE":
            yield _text([value[-is_full]], is_full)
        elif name in ("IN", "ANY", "NOT_LITERAL"):
            yield "a"
        elif name == "BRANCH":
            yield _text(value[1][-is_full], is_full)
        elif name == "SUBPATTERN":
            yield _text(value[-1], is_full)
        elif name.endswith("_REPEAT"):
            least, most, inner = value
            yield _text(inner, is_full) * min(max(least, 2 * is_full), most, _LONGEST + 1)
