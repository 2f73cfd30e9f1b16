"""What came of an input in each version, field by field."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal, NamedTuple

from msgspec import Struct

from stemma.verify.differential.inputs import Input
from stemma.verify.worker.observe import HOLE

Route = tuple[str, ...]
"""A variable, then the keys of the parts that lead down from it."""

RESULT = "result"

_OPTIONAL = re.compile(rf"{HOLE}(\._|\()")
"""Parts that a version may lack: a private attribute, and a guessed call of a returned function."""


class Tree(Struct, frozen=True, array_like=True):
    kind: str
    """Two values are compared part by part only if they are of one kind."""
    text: str
    parts: dict[str, "Tree"] | None = None


class Frame(NamedTuple):
    path: str
    line: int
    function: str


class Outcome(Struct, frozen=True):
    kind: Literal["returned", "raised", "timeout", "crashed", "unfit"]
    """Unfit: the version lacks the function, or the input does not build or bind there."""
    result: Tree | None = None
    error: str = ""
    """Also of a generator that was returned, and then raised it."""
    error_module: str = ""
    detail: str = ""
    is_deliberate: bool = False
    """Whether the project wrote the error's message, which then counts."""
    trace: tuple[Frame, ...] = ()
    before: dict[str, Tree] = {}
    after: dict[str, Tree] = {}
    """The arguments, and under scrutiny the other effects of the call."""
    lines: tuple[tuple[str, int], ...] = ()
    """Under scrutiny, those that ran, with their paths."""
    is_unbound: bool = False
    """It is unfit because the function does not take the arguments."""
    is_random: bool = False
    seconds: float = 0
    """The CPU time of the call."""

    @property
    def is_exhausted(self) -> bool:
        """It ran out of time, stack or memory, so what it would have given is not known."""
        return self.kind == "timeout" or self.error in ("RecursionError", "MemoryError")

    @property
    def is_misuse(self) -> bool:
        """Python itself objected to the type of a value."""
        return self.error in ("TypeError", "AttributeError") and not self.is_deliberate

    @property
    def ending(self) -> Tree:
        return self.result or Tree(self.kind, str(self))

    def has_state(self, name: str) -> bool:
        return name in self.before and name in self.after

    def __str__(self) -> str:
        match self.kind:
            case "returned":
                return f"returns {self.ending.text}"
            case "raised":
                return f"raises {self.error}" + (f"({self.detail!r})" if self.is_deliberate else "")
            case "timeout":
                return "does not finish in time"
            case "crashed":
                return self.detail or "ends the process"
        return f"cannot be called ({': '.join(filter(None, [self.error, self.detail]))})"


class Field(NamedTuple):
    expression: str
    values: Mapping[str, str | None]
    """As text that tells types apart. None where a version has no such field."""

    def same(self, one: str, other: str) -> bool:
        return self.values[one] == self.values[other]


@dataclass(frozen=True)
class Row:
    input: Input
    outcomes: Mapping[str, Outcome]
    masked: frozenset[Route] = frozenset()
    """What differed between two runs of one version."""
    unsteady: frozenset[str] = frozenset()
    """The versions in which something did."""

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """Of the versions that the input fits: the result, and what any of them changed."""
        fit = {name: o for name, o in self.outcomes.items() if o.kind != "unfit"}
        return tuple(
            Field(expression(route), dict(zip(fit, texts(trees), strict=True)))
            for route, trees in compared(list(fit.values()))
            if not self.is_masked(route)
        )

    @property
    def differences(self) -> list[Field]:
        return [field for field in self.fields if len(set(field.values.values())) > 1]

    @property
    def agrees(self) -> bool:
        return not self.differences

    def same(self, one: str, other: str) -> bool:
        """An input that fits only one of the two tells them apart."""
        pair = {name: self.outcomes[name] for name in (one, other)}
        fits = {outcome.kind != "unfit" for outcome in pair.values()}
        return len(fits) == 1 and Row(self.input, pair, self.masked).agrees

    def is_masked(self, route: Route) -> bool:
        return any(route[: len(mask)] == mask[: len(route)] for mask in self.masked)


def unstable_routes(runs: Sequence[Outcome]) -> set[Route]:
    """Where several runs of one version on one input differ."""
    return {route for route, trees in compared(runs) if len(set(texts(trees))) > 1}


def compared(outcomes: Sequence[Outcome]) -> Iterator[tuple[Route, Sequence[Tree | None]]]:
    """The finest fields that the outcomes have in common, with each outcome's value."""
    if not outcomes:
        return
    yield from _split((RESULT,), [_ending(outcome, outcomes) for outcome in outcomes])
    if all(outcome.kind in ("returned", "raised") for outcome in outcomes):
        count = len(outcomes)
        for name in (n for n in outcomes[0].after if all(o.has_state(n) for o in outcomes)):
            states = [o.after[name] for o in outcomes] + [o.before[name] for o in outcomes]
            for route, trees in _split((name,), states):
                if texts(trees[:count]) != texts(trees[count:]):
                    yield route, trees[:count]


def texts(trees: Sequence[Tree | None]) -> list[str | None]:
    return [tree.text if tree else None for tree in trees]


def expression(route: Route) -> str:
    return reduce(lambda inner, key: key.replace(HOLE, inner), route)


def _ending(outcome: Outcome, outcomes: Sequence[Outcome]) -> Tree:
    """Python's own error is the same as one that the project raises with the same words."""
    words = "raised", outcome.error, outcome.detail
    alike = (o for o in outcomes if o.is_deliberate and (o.kind, o.error, o.detail) == words)
    return (next(alike, outcome) if outcome.kind == "raised" else outcome).ending


def _split(
    route: Route, trees: Sequence[Tree | None]
) -> Iterator[tuple[Route, Sequence[Tree | None]]]:
    parts = [tree.parts for tree in trees if tree and tree.parts is not None]
    if len(parts) < len(trees) or len({tree and tree.kind for tree in trees}) > 1 or not any(parts):
        yield route, trees
        return
    for key in dict.fromkeys(key for one in parts for key in one):
        inner = [one.get(key) for one in parts]
        if not (_OPTIONAL.match(key) and None in inner):
            yield from _split((*route, key), inner)
