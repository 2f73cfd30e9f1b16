"""The workspace as inference sees it, and a memo that records what each answer has read.

An answer never depends on what was asked before it. That is what lets files be resolved in any
order, in any process, and again after an edit, with the result of a fresh build.
"""

from array import array
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

from stemma.graph.facts.keys import name_key
from stemma.graph.facts.model import AnyNode, Facts, Ref
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.values import MOST_VALUES, NONE, UNKNOWN, Values
from stemma.graph.postings import code_of

Question = TypeVarTuple("Question")
T = TypeVar("T")

FUEL = 8
"""How deeply questions may nest. Cycles need no other care: they run out of it."""


class Flows(Protocol):
    """What all files together contribute under each key."""

    def files(self, code: int) -> list[str]: ...

    def of(self, path: str, key: str) -> Values: ...


class _Answer(Struct, eq=False, gc=False):
    value: Any
    codes: "array[int]"
    """Of the keys that it has read itself."""
    sources: "tuple[_Answer, ...]"
    fuel_used: int = 0


_CODES, _SOURCES = attrgetter("codes"), attrgetter("sources")
_NO_CODES = array("I")


class Answers(dict[tuple[Any, ...], _Answer]):
    """Each comes after those that it was made from."""

    def forget(self, keys: set[str]) -> None:
        """Drop whatever depends on any of the keys."""
        codes = set(map(code_of, keys))
        stale: set[_Answer] = set()
        for question, answer in list(self.items()) if keys else ():
            if not (codes.isdisjoint(answer.codes) and stale.isdisjoint(answer.sources)):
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
        self.has_flows = flows is not None
        self._codes: list[int] = []
        self._sources: set[_Answer] = set()
        self._facts, self._flows, self._evaluate = facts, flows, evaluate
        self._answers = answers
        self._fuel = self._least_fuel = FUEL

    def note(self, key: str) -> None:
        self._codes.append(code_of(key))

    def about(self, path: str, qualname: str) -> Facts:
        """A file's facts, of which the caller may use what concerns that one name."""
        self._codes.append(code_of(name_key(path, qualname)))
        return self._facts(path)

    def nodes(self, path: str) -> list[AnyNode]:
        """For following a reference that came from `about`."""
        return self._facts(path).nodes

    def evaluate(self, path: str, ref: Ref) -> Values:
        return self._evaluate(self, path, ref) if ref else NONE

    def contributed(self, key: str) -> Values:
        if self._flows is None:
            return NONE
        self._codes.append(code := code_of(key))
        paths = self._flows.files(code)
        return NONE.union(*[self._flows.of(path, key) for path in paths]) if paths else NONE

    def take_reads(self) -> bytes:
        """The packed keys behind every answer since the last call."""
        seen, latest = set(self._sources), self._sources
        while latest:
            latest = set().union(*map(_SOURCES, latest)) - seen
            seen |= latest
        codes = {*self._codes, *memoryview(b"".join(map(_CODES, seen))).cast("I")}
        self._codes, self._sources = [], set()
        return array("I", codes).tobytes()

    def _answer(self, value: Any, fuel_used: int = 0) -> _Answer:
        codes = array("I", self._codes) if self._codes else _NO_CODES
        return _Answer(value, codes, tuple(self._sources), fuel_used)


def lookup(compute: Callable[[Program, *Question], T]) -> Callable[[Program, *Question], T]:
    """Remember a function that evaluates no expression, and so cannot come back to itself."""

    def ask(program: Program, /, *question: *Question) -> T:
        answer = program._answers.get(key := (compute, question))
        if answer is None:
            codes, sources = program._codes, program._sources
            program._codes, program._sources = [], set()
            answer = program._answers[key] = program._answer(compute(program, *question))
            program._codes, program._sources = codes, sources
        program._sources.add(answer)
        result: T = answer.value
        return result

    return ask


def inference(
    compute: Callable[[Program, *Question], Values],
) -> Callable[[Program, *Question], Values]:
    """Remember a function that may come back to itself.

    An answer that had fuel to spare is good for anyone who has as much as it used. One that ran
    out is good only for those who come with the same amount.
    """

    def ask(program: Program, /, *question: *Question) -> Values:
        fuel, answers = program._fuel, program._answers
        answer = answers.get(key := (compute, question))
        if answer is None or answer.fuel_used > fuel:
            answer = answers.get((fuel, key))
        if answer is None:
            if not fuel:
                program._least_fuel = -1
                return UNKNOWN
            codes, sources, least = program._codes, program._sources, program._least_fuel
            program._codes, program._sources = [], set()
            program._fuel = program._least_fuel = fuel - 1
            values = compute(program, *question)
            values = values if len(values) <= MOST_VALUES else UNKNOWN
            answer = program._answer(values, fuel - program._least_fuel)
            answers[key if program._least_fuel >= 0 else (fuel, key)] = answer
            program._codes, program._sources = codes, sources
            program._least_fuel, program._fuel = least, fuel
        program._sources.add(answer)
        if fuel - answer.fuel_used < program._least_fuel:
            program._least_fuel = fuel - answer.fuel_used
        result: Values = answer.value
        return result

    return ask
