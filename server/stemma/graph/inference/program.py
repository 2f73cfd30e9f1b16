"""The workspace as inference sees it, and a memo that records what each answer has read.

An answer never depends on what was asked before it. That is what lets files be resolved in any
order, in any process, and again after an edit, with the result of a fresh build.
"""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from stemma.graph.facts.keys import name_key
from stemma.graph.facts.model import AnyNode, Facts, Ref
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.values import NONE, UNKNOWN, Values

P = ParamSpec("P")
T = TypeVar("T")

FUEL = 12
"""How deeply questions may nest. Cycles need no other care: they run out of it."""
_MOST_VALUES = 400


class Flows(Protocol):
    """What all files together contribute under each key."""

    def files(self, key: str) -> list[str]: ...

    def of(self, path: str, key: str) -> Values: ...


class _Answer:
    __slots__ = ("fuel_used", "keys", "sources", "value")

    def __init__(self, value: Any, reads: "Collection[str | _Answer]", fuel_used: int) -> None:
        self.value, self.fuel_used = value, fuel_used
        self.keys = [read for read in reads if type(read) is str]
        self.sources = [read for read in reads if type(read) is _Answer]


class Answers(dict[tuple[Any, ...], _Answer]):
    """Each comes after those that it was made from."""

    def forget(self, keys: set[str]) -> None:
        """Drop whatever depends on any of the keys."""
        stale: set[_Answer] = set()
        for question, answer in list(self.items()) if keys else ():
            if not (keys.isdisjoint(answer.keys) and stale.isdisjoint(answer.sources)):
                stale.add(self.pop(question))


class Program:
    """Belongs to one thread. Without `flows` it knows no callers and no subclasses."""

    def __init__(
        self,
        facts: Callable[[str], Facts],
        layout: Layout,
        flows: Flows | None,
        evaluate: Callable[["Program", str, Ref], Values],
        answers: Answers,
    ) -> None:
        self.layout = layout
        self.reads: set[str | _Answer] = set()
        self._facts, self._flows, self._evaluate = facts, flows, evaluate
        self._answers = answers
        self._fuel = self._least_fuel = FUEL

    def about(self, path: str, qualname: str) -> Facts:
        """A file's facts, of which the caller may use what concerns that one name."""
        self.reads.add(name_key(path, qualname))
        return self._facts(path)

    def nodes(self, path: str) -> list[AnyNode]:
        """For following a reference that came from `about`."""
        return self._facts(path).nodes

    def evaluate(self, path: str, ref: Ref) -> Values:
        return self._evaluate(self, path, ref) if ref else NONE

    def contributors(self, key: str) -> list[str]:
        if self._flows is None:
            return []
        self.reads.add(key)
        return self._flows.files(key)

    def contributed(self, key: str, paths: Collection[str] | None = None) -> Values:
        found = NONE
        if self._flows is not None:
            for path in self.contributors(key):
                if paths is None or path in paths:
                    found |= self._flows.of(path, key)
        return found

    def take_reads(self) -> set[str]:
        """The keys behind every answer since the last call."""
        latest, self.reads = {_Answer(None, self.reads, 0)}, set()
        seen: set[_Answer] = set()
        while latest:
            seen |= latest
            latest = set().union(*[answer.sources for answer in latest]) - seen
        return set().union(*[answer.keys for answer in seen])


def lookup(compute: Callable[Concatenate[Program, P], T]) -> Callable[Concatenate[Program, P], T]:
    """Remember a function that evaluates no expression, and so cannot come back to itself."""

    @wraps(compute)
    def ask(program: Program, /, *arguments: P.args, **none: P.kwargs) -> T:
        key = (compute, *arguments)
        answer = program._answers.get(key)
        if answer is None:
            outer, program.reads = program.reads, set()
            value = compute(program, *arguments, **none)
            answer = program._answers[key] = _Answer(value, program.reads, 0)
            program.reads = outer
        program.reads.add(answer)
        result: T = answer.value
        return result

    return ask


def inference(
    compute: Callable[Concatenate[Program, P], Values],
) -> Callable[Concatenate[Program, P], Values]:
    """Remember a function that may come back to itself.

    An answer that had fuel to spare is good for anyone who has as much as it used. One that ran
    out is good only for those who come with the same amount.
    """

    @wraps(compute)
    def ask(program: Program, /, *arguments: P.args, **none: P.kwargs) -> Values:
        fuel, key = program._fuel, (compute, *arguments)
        answer = program._answers.get(key)
        if answer is None or answer.fuel_used > fuel:
            answer = program._answers.get((fuel, key))
        if answer is None:
            if not fuel:
                program._least_fuel = -1
                return UNKNOWN
            outer = program.reads, program._least_fuel
            program.reads, program._fuel, program._least_fuel = set(), fuel - 1, fuel - 1
            values = compute(program, *arguments, **none)
            values = values if len(values) <= _MOST_VALUES else UNKNOWN
            answer = _Answer(values, program.reads, fuel - program._least_fuel)
            program._answers[key if program._least_fuel >= 0 else (fuel, key)] = answer
            (program.reads, program._least_fuel), program._fuel = outer, fuel
        program.reads.add(answer)
        if fuel - answer.fuel_used < program._least_fuel:
            program._least_fuel = fuel - answer.fuel_used
        result: Values = answer.value
        return result

    return ask
