"""The values at which behaviour tends to change, and few rows that hold every pair of them."""

import ast
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product, zip_longest
from typing import TypeVar

from stemma.verify.differential.inputs import call_source
from stemma.verify.differential.shapes import Parameter, Shape

T = TypeVar("T")

_MOST_VALUES = 16
_VARIED_OPTIONS = 5
_LENGTHS = range(7, 1100)
"""Shorter texts and lists come up by chance."""
_LONGEST_LIST = 130


class Constants:
    """What the code under study compares with, looks up, or was given by tests."""

    def __init__(self, sources: Iterable[str]) -> None:
        nodes = [node for source in sources for node in ast.walk(ast.parse(source, mode="eval"))]
        values = [_value(node) for node in nodes]
        numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
        numbers = [number for number in numbers if abs(number) < 1e30]
        self.ints = _unique(int(n) + step for n in numbers for step in (0, 1, -1))
        self.floats = _unique(float(n) + step for n in numbers for step in (0, 0.5, -0.5))
        # A sentence is a message, which nothing is compared with.
        self.strings = _unique(v for v in values if isinstance(v, str) and len(v.split()) <= 3)
        self.blobs = _unique(v for v in values if isinstance(v, bytes))
        lengths = [n for n in self.ints if n in _LENGTHS]
        self.long_texts = [f"'a' * {n}" for n in lengths[:6]]
        self.list_lengths = [n for n in lengths if n <= _LONGEST_LIST][:3]


@lru_cache(maxsize=256)
def boundaries(shape: Shape, constants: Constants) -> list[str]:
    """The plainest first."""
    most = _MOST_VALUES if shape.kind == "call" else 2 * _MOST_VALUES
    return _unique(islice(_boundaries(shape, constants), most))[:_MOST_VALUES]


def column(parameter: Parameter, constants: Constants) -> list[str | None]:
    values = boundaries(parameter.shape, constants)
    return [None, *values] if parameter.is_optional else [*values]


def pairwise(columns: Sequence[Sequence[T]]) -> Iterator[tuple[T, ...]]:
    """Rows in which each value meets each value of every other column. Each value comes early."""
    sizes = [len(values) for values in columns]
    places = range(len(sizes))
    longest = max(sizes, default=1)
    yield from (tuple(values[n % len(values)] for values in columns) for n in range(longest))
    wanted = {
        (i, a, j, b)
        for i, j in combinations(places, 2)
        for a, b in set(product(range(sizes[i]), range(sizes[j]))).difference(
            (n % sizes[i], n % sizes[j]) for n in range(longest)
        )
    }
    dice = random.Random(0)
    starts = sorted(wanted)
    dice.shuffle(starts)

    def completed(i: int, a: int, j: int, b: int) -> list[int]:
        row = {i: a, j: b}
        for k in (k for k in places if k not in row):
            row[k] = max(
                dice.sample(range(sizes[k]), sizes[k]),
                key=lambda c: sum(
                    ((m, v, k, c) if m < k else (k, c, m, v)) in wanted for m, v in row.items()
                ),
            )
        return [row[k] for k in places]

    for row in (completed(*pair) for pair in starts if pair in wanted):
        wanted.difference_update((i, row[i], j, row[j]) for i, j in combinations(places, 2))
        yield tuple(values[index] for values, index in zip(columns, row, strict=True))


def interleaved(*streams: Iterable[T]) -> Iterator[T]:
    rounds = zip_longest(*(([item] for item in stream) for stream in streams), fillvalue=[])
    return (item for boxes in rounds for box in boxes for item in box)


def constructor_columns(shape: Shape, constants: Constants) -> list[list[str | None]]:
    """A constructor with many options would hardly ever accept all of them at once."""
    optional = [p for p in shape.parameters if p.is_optional]
    left_out = optional[_VARIED_OPTIONS:]
    return [[None] if p in left_out else column(p, constants) for p in shape.parameters]


def _boundaries(shape: Shape, constants: Constants) -> Iterable[str]:
    inner = [boundaries(part, constants) for part in shape.of]
    match shape.kind:
        case "bool":
            return "False", "True"
        case "int":
            return map(repr, [0, 1, -1, *constants.ints[:15], 2, 7, -7, 100])
        case "float":
            return map(repr, [0.0, 1.0, -1.0, *constants.floats[:12], 0.1, 2.5, -2.5, 1e6])
        case "str":
            usual = ["", "a", *constants.strings[:10], "Ab c", " a ", "12", "é\n"]
            return *map(repr, usual), *constants.long_texts
        case "bytes":
            return map(repr, [b"", b"a", *constants.blobs[:10], b"Ab c", b"\xff\x00"])
        case "union":
            return interleaved(*inner)
        case "tuple":
            return (collection_source("tuple", row) for row in pairwise(inner))
        case "list" | "set":
            short = [collection_source(shape.kind, items) for items in _groups(inner[0])]
            lengths = constants.list_lengths if shape.kind == "list" and inner[0] else []
            return *short[:10], *(f"[{inner[0][:2][-1]}] * {n}" for n in lengths), *short[10:]
        case "dict":
            entries = [f"{key}: {value}" for key, value in islice(pairwise(inner), _MOST_VALUES)]
            return (collection_source("dict", items) for items in _groups(entries))
        case "call":
            rows = pairwise(constructor_columns(shape, constants))
            return (call_source(shape.name, zip(shape.parameters, r, strict=True)) for r in rows)
    return shape.options


def collection_source(kind: str, items: Sequence[str]) -> str:
    if kind in ("set", "dict"):
        items = _unique(items)
    text = ", ".join(items)
    if kind == "tuple":
        return f"({text},)" if len(items) == 1 else f"({text})"
    if kind == "set" and not items:
        return "set()"
    return f"[{text}]" if kind == "list" else f"{{{text}}}"


def _groups(items: list[str]) -> Iterator[list[str]]:
    """Empty, single, repeated, in order and out of it."""
    one = items[1:2] or items
    yield from ([], one, items[:2], one * 2, items[:3][::-1], items[:6], items[::-1])
    yield from ([item] for item in items)


def _value(node: ast.AST) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
    return None


def _unique(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
