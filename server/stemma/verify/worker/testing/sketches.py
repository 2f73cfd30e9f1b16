"""Values as text that is the same in every process, made without running the project's code."""

from __future__ import annotations

import math
import re
from collections import deque
from itertools import islice
from typing import Any

from .values import attributes_of

_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_SCALARS = (type(None), bool, int, float, str, bytes)
_ITEMS_KEPT = (30, 8, 3)
"""At each depth."""
_LONGEST_TEXT = 2000
_LONGEST_LITERAL = 300


def sketch(value: Any, depth: int = 0) -> str:
    cls = type(value)
    if cls is int and value.bit_length() > _LONGEST_TEXT:
        return f"an int of {value.bit_length()} bits"
    if cls in _SCALARS:
        return _ADDRESS.sub("0x", repr(value[:_LONGEST_TEXT] if cls in (str, bytes) else value))
    if depth == len(_ITEMS_KEPT):
        return "…"
    most, depth = _ITEMS_KEPT[depth], depth + 1
    if issubclass(cls, dict):
        pairs = islice(dict.items(value), most)
        return "{" + ", ".join(f"{sketch(k, depth)}: {sketch(v, depth)}" for k, v in pairs) + "}"
    for base, brackets in ((list, "[]"), (deque, "[]"), (tuple, "()"), (set, "{}")):
        if issubclass(cls, base):
            items = [sketch(item, depth) for item in islice(base.__iter__(value), most)]
            return brackets[0] + ", ".join(sorted(items) if base is set else items) + brackets[1]
    if issubclass(cls, str):
        return sketch(str.__str__(value))
    held = islice(attributes_of(value).items(), 0 if issubclass(cls, type) else most)
    return f"{cls.__name__}({', '.join(f'{name}={sketch(v, depth)}' for name, v in held)})"


def literal_of(value: Any) -> str | None:
    """If it is plain data, and short."""
    text = repr(value) if _is_plain(value, len(_ITEMS_KEPT)) else None
    return text if text and len(text) <= _LONGEST_LITERAL else None


def _is_plain(value: Any, depth: int) -> bool:
    cls = type(value)
    if cls in (int, float):
        return bool(abs(value) < 1e18) and not math.isnan(value)
    if cls in (list, tuple, dict) and depth and len(value) <= _ITEMS_KEPT[0]:
        items = [*value, *value.values()] if cls is dict else value
        return all(_is_plain(item, depth - 1) for item in items)
    return cls in _SCALARS
