"""The workspace as inference sees it, and a memo that records what each answer has read.

An answer never depends on what was asked before it. That is what lets files be resolved in any
order, in any process, and again after an edit, with the result of a fresh build.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

from stemma.graph.facts.keys import name_key
from stemma.graph.facts.model import AnyNode, Facts, Ref
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.values import MOST_VALUES, NONE, UNKNOWN, Values

Question = TypeVarTuple("Question")
T = TypeVar("T")

FUEL = 8
"""How deeply questions may nest. Cycles need no other care: they run out of it."""


class Flows(Protocol):
    """What all files together contribute under each key."""

    def files(self, key: str) -> list[str]: ...

    def of(self, path: str, key: str) -> Values: ...


class _Answer(Struct, eq=False, gc=False):
    value: Any
    reads: "tuple[str | _Answer, ...]"
    """The keys and the other answers that it was made from."""
    fuel_used: int = 0


class Answers(dict[tuple[Any, ...], _Answer]):
    """Each comes after those that it was made from."""

    def forget(self, keys: set[str]) -> None:
        """Drop whatever depends on any of the keys."""
        stale: set[str | _Answer] = set(keys)
        for question, answer in list(self.items()) if keys else ():
            if not stale.isdisjoint(answer.reads):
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

    def contributed(self, key: str) -> Values:
        if self._flows is None:
            return NONE
        self.reads.add(key)
        paths = self._flows.files(key)
        return NONE.union(*[self._flows.of(path, key) for path in paths]) if paths else NONE

    def take_reads(self) -> list[str]:
        """The keys behind every answer since the last call."""
        seen, latest, self.reads = set(self.reads), self.reads, set()
        while latest:
            latest = set().union(*[read.reads for read in latest if type(read) is _Answer]) - seen
            seen |= latest
        return [read for read in seen if type(read) is str]


def lookup(compute: Callable[[Program, *Question], T]) -> Callable[[Program, *Question], T]:
    """Remember a function that evaluates no expression, and so cannot come back to itself."""

    def ask(program: Program, /, *question: *Question) -> T:
        answer = program._answers.get(key := (compute, question))
        if answer is None:
            outer, program.reads = program.reads, set()
            value = compute(program, *question)
            answer = program._answers[key] = _Answer(value, tuple(program.reads))
            program.reads = outer
        program.reads.add(answer)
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
            outer, least = program.reads, program._least_fuel
            program.reads = set()
            program._fuel = program._least_fuel = fuel - 1
            values = compute(program, *question)
            values = values if len(values) <= MOST_VALUES else UNKNOWN
            answer = _Answer(values, tuple(program.reads), fuel - program._least_fuel)
            answers[key if program._least_fuel >= 0 else (fuel, key)] = answer
            program.reads, program._least_fuel, program._fuel = outer, least, fuel
        program.reads.add(answer)
        if fuel - answer.fuel_used < program._least_fuel:
            program._least_fuel = fuel - answer.fuel_used
        result: Values = answer.value
        return result

    return ask
