"""A warm worker for each version of the project."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple, Self

import msgspec

from stemma.core.job import Job
from stemma.syntax.outline import Symbol
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome
from stemma.verify.differential.shapes import Description
from stemma.verify.sandbox import Child, ChildDied, ChildTimedOut, Message, Overlay, Sandbox

CPU_SECONDS = 0.2

_BATCH = 8
_START_SECONDS = 10


class Imports(NamedTuple):
    """How one version gets at the names in an input."""

    path: str
    """The file of the function, which decides what is on `sys.path`."""
    own_lines: Mapping[str, str] = {}
    """By the line of an input that each replaces."""
    scrutiny: Message | None = None

    def lines(self, given: Input) -> list[str]:
        return [self.own_lines.get(line, line) for line in given.imports]


class Runners:
    def __init__(self, sandbox: Sandbox, overlays: Mapping[str, Overlay], job: Job) -> None:
        self.sandbox = sandbox
        self.overlays = dict(overlays)
        self.job = job
        self._runners = {name: _Runner(sandbox, overlay) for name, overlay in overlays.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()

    def add(self, name: str, overlay: Overlay) -> None:
        if name in self._runners:
            self._runners[name].close()
        self.overlays[name], self._runners[name] = overlay, _Runner(self.sandbox, overlay)

    def describe(
        self, symbols: Mapping[str, Symbol], deadline: float
    ) -> dict[str, Description | str]:
        """For each version, how to call its symbol, or why that cannot be done."""
        for name, runner in self._runners.items():
            runner.ask([{"describe": symbols[name]}])
        return {name: self._description(r, deadline) for name, r in self._runners.items()}

    def run(
        self,
        versions: Mapping[str, Imports],
        inputs: Sequence[Input],
        deadline: float,
        seed: int = 0,
        cpu_seconds: float = CPU_SECONDS,
    ) -> Iterator[dict[str, Outcome]]:
        """The outcomes of each input in turn, until the deadline."""
        # Waiting costs no CPU time, and on a busy machine neither does much else.
        limits = {"seed": seed, "cpu_seconds": cpu_seconds, "seconds": 2 + 8 * cpu_seconds}
        for start in range(0, len(inputs), _BATCH):
            batch = inputs[start : start + _BATCH]
            if time.monotonic() >= deadline:
                return
            for name, imports in versions.items():
                self._runners[name].ask([_request(given, imports) | limits for given in batch])
            for _ in batch:
                try:
                    outcomes = {n: self._runners[n].outcome(self.job, deadline) for n in versions}
                except ChildTimedOut:
                    return
                yield outcomes

    def _description(self, runner: "_Runner", deadline: float) -> Description | str:
        try:
            answer = runner.answer(self.job, deadline - time.monotonic())
        except ChildTimedOut:
            runner.close()
            return "importing it did not finish in time"
        except ChildDied as death:
            runner.close()
            return death.message
        return answer.get("problem") or msgspec.convert(answer, Description)


class _Runner:
    """Starts its worker when it is needed, and again if a call took the worker with it."""

    def __init__(self, sandbox: Sandbox, overlay: Overlay) -> None:
        self._sandbox = sandbox
        self._overlay = overlay
        self._child: Child | None = None
        self._ids = count()
        self._pending: list[Message] = []
        self._is_warm = False

    def ask(self, requests: Sequence[Message]) -> None:
        """Answers to earlier requests are no longer wanted."""
        self._child = self._child or self._sandbox.start("calls", self._overlay)
        self._pending = [{**request, "id": next(self._ids)} for request in requests]
        for request in self._pending:
            self._child.send(request)

    def answer(self, job: Job, timeout: float) -> Message:
        assert self._child
        while (message := self._child.receive(job, timeout))["id"] != self._pending[0]["id"]:
            pass
        del self._pending[0]
        self._is_warm = True
        return message

    def outcome(self, job: Job, deadline: float) -> Outcome:
        """Raises ChildTimedOut at the deadline. Only a worker that cannot fork is lost before."""
        patience = self._pending[0]["seconds"] + (1 if self._is_warm else _START_SECONDS)
        left = deadline - time.monotonic()
        try:
            return msgspec.convert(self.answer(job, min(patience, left)), Outcome)
        except ChildTimedOut:
            if left < patience:
                raise
            outcome = Outcome("timeout")
        except ChildDied:
            outcome = Outcome("crashed")
        self.close()
        self.ask(self._pending[1:])
        return outcome

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child, self._is_warm = None, False


def _request(given: Input, own: Imports) -> Message:
    return {
        "path": own.path,
        "imports": own.lines(given),
        "setup": given.setup,
        "call": given.call,
        "watched": given.watched,
        "scrutiny": own.scrutiny,
    }
