"""Our side of a warm pytest process."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.syntax.files import read_source
from stemma.syntax.source import Source
from stemma.verify.sandbox import Child, ChildDied, ChildTimedOut, Message, Overlay, Sandbox
from stemma.verify.testing.outcomes import Outcome, Probe, Test, Trial, Watch, spliced
from stemma.verify.worker.testing.limits import patience


class Selection(NamedTuple):
    """Which tests to run, as the words after `pytest` in a folder of the workspace."""

    arguments: tuple[str, ...] = ()
    folder: str = "."


class OutOfTime(StemmaError):
    def __init__(self) -> None:
        super().__init__(
            "The budget ran out before the tests had run.",
            fix="Raise the budget, or name fewer tests.",
        )


class CannotCollect(StemmaError):
    """Pytest is there, but it found no tests or could not import them."""


class NoPytest(StemmaError):
    """The interpreter has no pytest, or too old a one."""


class Runner:
    """Collects the tests once, and runs each trial in a fork. Close it, or use it in a `with`.

    `deadline` is on the clock of `time.monotonic`. Once it has passed, calls raise OutOfTime.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        selection: Selection,
        job: Job,
        deadline: float,
        overlay: Overlay | None = None,
        *,
        may_fork: bool = True,
    ) -> None:
        self._sandbox, self._selection, self._job = sandbox, selection, job
        self._overlay, self._may_fork = overlay or {}, may_fork
        self.deadline = deadline
        self._child = sandbox.start("testing.serve", overlay)
        try:
            greeting = self._collect(self._child)
        except BaseException:
            self.close()
            raise
        self.tests = {test.id: test for test in msgspec.convert(greeting["tests"], list[Test])}
        self.collection_errors = {e["id"]: _last_lines(e["text"]) for e in greeting["errors"]}
        self.forks: bool = greeting["forks"]
        self._numbers = {id: number for number, id in enumerate(self.tests)}
        self._owed = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._child.close()

    def require_tests(self) -> None:
        """Raises unless there are tests, and all of them could be collected."""
        for id, text in self.collection_errors.items():
            raise CannotCollect(
                f"Pytest could not collect {id or 'the tests'}:\n{text}",
                fix="Mend that error first, or name only tests that can be imported.",
            )
        if not self.tests:
            raise CannotCollect(
                f"Pytest found no tests for `{' '.join(self._selection.arguments) or '.'}`.",
                fix="Check the paths and options given to it.",
            )

    def run(
        self, limit: float, tests: Sequence[str] | None = None, watch: Watch | Probe | None = None
    ) -> dict[str, Outcome]:
        """An outcome for each test, even if some hang or crash. `limit` is for each."""
        left = list(self.tests if tests is None else tests)
        outcomes: dict[str, Outcome] = {}
        while left:
            trial = Trial([(test, limit) for test in left], watch=watch, stops_early=False)
            (found,) = self.attempt([trial])
            outcomes.update(zip(left, found, strict=False))
            del left[: len(found)]
        return outcomes

    def attempt(self, trials: Sequence[Trial], *, share: bool = False) -> Iterator[list[Outcome]]:
        """For each trial, the outcomes of its steps as far as it got.

        With `share` they run in one fork, which is faster, but one may spoil the next.
        """
        while self._owed:  # An earlier caller stopped reading.
            self._receive(self._child, self.deadline)
            self._owed -= 1
        warm = [trial for trial in trials if self.forks and not trial.is_fresh]
        self._child.send({"trials": [self._encoded(trial) for trial in warm], "share": share})
        self._owed = len(warm)
        for trial in trials:
            if self.forks and not trial.is_fresh:
                answer = self._receive(self._child, self.deadline)
                self._owed -= 1
                yield _outcomes(answer)
            else:
                yield self._attempt_afresh(trial)

    def _attempt_afresh(self, trial: Trial) -> list[Outcome]:
        overlay = dict(self._overlay)
        try:
            for path in {splice.path for splice in trial.splices}:
                own = (splice for splice in trial.splices if splice.path == path)
                overlay[path] = spliced(self._source(path), own).encode()
            limit = sum(limit for _, limit in trial.steps)
            # An edit may hang the import itself.
            deadline = min(self.deadline, time.monotonic() + self._start_seconds * 5 + 4)
            fresh = Runner(
                self._sandbox,
                self._selection,
                self._job,
                deadline if trial.splices else self.deadline,
                overlay,
                may_fork=self._may_fork,
            )
        except (CannotCollect, ChildDied, UnicodeEncodeError, OutOfTime) as error:
            if time.monotonic() >= self.deadline:
                raise OutOfTime from None
            return [Outcome("invalid", message=str(error))]
        with fresh:
            fresh.deadline = self.deadline
            # Ids may hold an address or a time, and so differ from one process to the next.
            if len(fresh.tests) != len(self.tests):
                return [Outcome("invalid", message="it changes which tests there are")]
            fresh._numbers = self._numbers | fresh._numbers
            return fresh._attempt_once(trial._replace(splices=()), patience(limit))

    def _attempt_once(self, trial: Trial, seconds: float) -> list[Outcome]:
        self._child.send({"trials": [self._encoded(trial)], "share": False})
        deadline = min(self.deadline, time.monotonic() + seconds + 1)
        outcomes: list[Outcome] = []
        try:
            while True:
                answer = self._receive(self._child, deadline)
                outcomes += _outcomes(answer)
                if answer.get("is_last"):
                    return outcomes
        except ChildDied:
            has_said_why = outcomes and outcomes[-1].status == "timeout"
            return outcomes if has_said_why else [*outcomes, Outcome("crashed")]
        except OutOfTime:
            if time.monotonic() >= self.deadline:
                raise
            return [*outcomes, Outcome("timeout", seconds)]

    def _source(self, path: str) -> Source:
        data = {**self._sandbox.overlay, **self._overlay}.get(path)
        return Source.decode(data) if data else read_source(self._sandbox.root / path)

    def _encoded(self, trial: Trial) -> Message:
        return {
            "steps": [(self._numbers[test], limit) for test, limit in trial.steps],
            "splices": trial.splices,
            "watch": msgspec.to_builtins(trial.watch),
            "stops_early": trial.stops_early,
            "seconds": trial.seconds,
            "hang_seconds": trial.hang_seconds,
        }

    def _receive(self, child: Child, deadline: float) -> Message:
        try:
            if time.monotonic() < deadline:
                return child.receive(self._job, deadline - time.monotonic())
        except ChildTimedOut:
            pass
        raise OutOfTime

    def _collect(self, child: Child) -> Message:
        began = time.monotonic()
        arguments = [self._movable(word) for word in self._selection.arguments]
        child.send(
            {"arguments": arguments, "folder": self._selection.folder, "may_fork": self._may_fork}
        )
        greeting = self._receive(child, self.deadline)
        self._start_seconds = time.monotonic() - began
        python = self._sandbox.interpreter
        match greeting:
            case {"problem": "no-pytest"}:
                raise NoPytest(
                    f"{python} has no pytest.",
                    fix="Install pytest there, or name the project's interpreter with --python.",
                )
            case {"problem": "old-pytest", "detail": version}:
                raise NoPytest(
                    f"{python} has pytest {version}.", fix="Upgrade it to pytest 7 or newer."
                )
            case {"problem": _}:
                child.close()  # So that all it printed has arrived.
                raise CannotCollect(
                    f"Pytest did not start:\n{_last_lines(child.output)}",
                    fix="Check the arguments for pytest, and the project's conftest.py.",
                )
        return greeting

    def _movable(self, word: str) -> str:
        """An absolute path would lead out of a copy of the project."""
        root = self._sandbox.root
        path, separator, rest = word.partition("::")
        if not (os.path.isabs(path) and Path(path).resolve().is_relative_to(root)):
            return word
        relative = os.path.relpath(Path(path).resolve(), root / self._selection.folder)
        return relative + separator + rest


def _outcomes(answer: Message) -> list[Outcome]:
    return msgspec.convert(answer["outcomes"], list[Outcome], str_keys=True)


def _last_lines(text: str) -> str:
    return "\n".join([line for line in text.splitlines() if line.strip()][-8:])
