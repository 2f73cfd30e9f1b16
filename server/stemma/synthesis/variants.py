"""Plain values that are like a given one, and so likely to be valid in its place."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

_ITEMS_VARIED = 3


def variants_of(value: object) -> list[str]:
    """As literals. The bounds of its type come first."""
    found = dict.fromkeys(map(repr, _like(value)))
    return [literal for literal in found if literal != repr(value)]


def _like(value: Any) -> Iterator[object]:
    match value:
        case bool():
            yield not value
        case int():
            yield from (0, 1, value + 1, value - 1, 2, value // 2, value + 3)
        case float():
            yield from (0.0, 1.0, value / 2, -value, value + 0.5)
        case str() | bytes() | list() | tuple():
            yield from _like_a_sequence(value)
        case dict():
            yield {}
            for key in islice(value, _ITEMS_VARIED):
                yield {other: item for other, item in value.items() if other != key}
                yield from (
                    value | {key: item} for item in islice(_like(value[key]), _ITEMS_VARIED)
                )


def _like_a_sequence(value: Any) -> Iterator[object]:
    half = len(value) // 2
    yield from (value[:0], value[:1], value[1:], value[:-1], value[::-1])
    yield from (value + value[:1], value[half:] + value[:half], value[:2], value[::2])
    if isinstance(value, str):
        yield from (value.swapcase(), f" {value} ")
    elif value and not isinstance(value, bytes):
        for index in (0, half, len(value) - 1):
            for item in islice(_like(value[index]), _ITEMS_VARIED):
                yield value[:index] + type(value)([item]) + value[index + 1 :]
