"""What is worth knowing about a test's failure."""

from __future__ import annotations

import ast
import contextlib
import math
import traceback
from typing import Any

from ..channel import Message
from .places import Places

_FRAMES_KEPT = 12
_CAUSES_KEPT = 3
_LONGEST_TEXT = 400


def describe_failure(error: BaseException, places: Places) -> Message:
    error = _first_of_many(error)
    if type(error).__name__ == "UnexpectedException":  # In a doctest.
        error = getattr(error, "exc_info", (None, error))[1]
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and len(chain) < _CAUSES_KEPT:
        chain.append(cause)
    frames = [
        (path, line)
        for link in chain
        for frame, line in traceback.walk_tb(link.__traceback__)
        if line and (path := places.inside(frame.f_code.co_filename))
    ]
    distinct = list(dict.fromkeys(frames))
    try:
        message = str(error)[:_LONGEST_TEXT]
    except Exception:
        message = ""
    return {
        "error": type(error).__name__,
        "message": message,
        "frames": distinct[:1] + distinct[1:][-_FRAMES_KEPT:],
        **_comparison_in(error, message),
    }


def _first_of_many(error: Any) -> BaseException:
    found: BaseException = (
        error.failures[0] if type(error).__name__ == "MultipleDoctestFailures" else error
    )
    return found


def _comparison_in(error: Any, message: str) -> Message:
    """That of a doctest or of `assertEqual`, which pytest does not see."""
    if type(error).__name__ == "DocTestFailure":
        sides, example = [error.got.strip(), error.example.want.strip()], error.example.source
        words = f"{example.strip()} gave {sides[0] or 'nothing'}, not {sides[1] or 'nothing'}"
        found = {"error": "AssertionError", "message": words[:_LONGEST_TEXT]}
    else:
        sides, found = message.partition("\n")[0].split(" != "), {}
    with contextlib.suppress(Exception):
        return {**found, **describe_difference(*map(ast.literal_eval, sides))}
    return found


def describe_difference(left: Any, right: Any) -> Message:
    """How two numbers or strings differ, or the first such that differ in two collections."""
    with contextlib.suppress(Exception):
        left, right = (x.expected if _is_approximate(x) else x for x in (left, right))
        if type(left) is type(right) is dict:
            left, right = list(left.values()), [right[key] for key in left]
        if isinstance(left, (list, tuple)):
            return next(describe_difference(a, b) for a, b in zip(left, right) if a != b)
        if isinstance(left, str) and isinstance(right, str):
            return {"texts": [left[:_LONGEST_TEXT], right[:_LONGEST_TEXT]]}
        if math.isfinite(gap := float(left - right)):
            return {"gap": gap}
    return {}


def _is_approximate(value: object) -> bool:
    return type(value).__name__.startswith("Approx")
