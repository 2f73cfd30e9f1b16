"""Visiting every feasible path of a computation by running it again for each."""

import time
from collections.abc import Iterator
from typing import Any

import z3

from stemma.core.job import Job

Term = Any
"""A Z3 expression."""

_CHECK_SECONDS = 2


class GaveUp(Exception):
    """The message says why, for the user."""


def paths(context: Any, job: Job, deadline: float) -> Iterator["Path"]:
    """Run the computation on each path as it comes: its branches bring the next ones."""
    waiting: list[list[bool]] = [[]]
    while waiting:
        yield Path(context, waiting.pop(), waiting, job, deadline)


class Path:
    def __init__(
        self, context: Any, given: list[bool], waiting: list[list[bool]], job: Job, deadline: float
    ) -> None:
        self.context = context
        self._solver = z3.SimpleSolver(ctx=context)
        self._given = given
        self._taken: list[bool] = []
        self._waiting = waiting
        self._job = job
        self._deadline = deadline

    def branch(self, condition: Term) -> bool:
        """Which way this path goes. If both are possible, another path will go the other way."""
        self._seconds_left()
        condition = z3.simplify(condition)
        if z3.is_true(condition) or z3.is_false(condition):
            return bool(z3.is_true(condition))
        if len(self._taken) < len(self._given):
            holds = self._given[len(self._taken)]
        else:
            # Where the solver cannot tell, the way counts as open, so no path is ever lost.
            holds = self._check(condition) != z3.unsat
            if holds and self._check(z3.Not(condition)) != z3.unsat:
                self._waiting.append([*self._taken, False])
        self._taken.append(holds)
        self._solver.add(condition if holds else z3.Not(condition))
        return holds

    def example(self) -> Any | None:
        """A model of values that take this path. None if it turns out that none do."""
        if (answer := self._check()) == z3.unknown:
            raise GaveUp("its arithmetic is too hard for the solver")
        return self._solver.model() if answer == z3.sat else None

    def _check(self, *assumptions: Term) -> Any:
        self._solver.set("timeout", int(1000 * min(self._seconds_left(), _CHECK_SECONDS)) + 1)
        self._solver.push()
        self._solver.add(*assumptions)
        answer = self._solver.check()
        if assumptions:
            self._solver.pop()
        return answer

    def _seconds_left(self) -> float:
        self._job.checkpoint()
        if (left := self._deadline - time.monotonic()) <= 0:
            raise GaveUp("it has more paths than there was time for")
        return left
