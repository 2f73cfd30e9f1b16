"""Ending a test that runs too long, and surviving one that ends its process."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from ..channel import Message

Emit = Callable[[Message], None]


class Work(NamedTuple):
    run: Callable[[Emit], None]
    limits: list[float]
    """The processor seconds for each outcome that it may emit."""
    waits: list[float]
    """The seconds by the clock for each."""


def patience(limit: float) -> float:
    """The wall time for a limit in processor time: a test may wait, and the machine be busy."""
    return 2 + 8 * limit


class Limiter:
    """Ends this process when the block has used `limit` seconds of processor time."""

    def __init__(
        self, limit: float, is_fork: bool, emit: Emit, last_words: Callable[[], Message] | None
    ) -> None:
        self._limit, self._emit, self._last_words = limit, emit, last_words
        self._timer = None if is_fork else threading.Timer(0.5 + 2 * limit, self._give_up)

    def __enter__(self) -> None:
        if self._timer:
            self._timer.start()
            return
        # Only the default action ends a long computation inside C.
        signal.signal(signal.SIGPROF, self._give_up if self._last_words else signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, self._limit)

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
        else:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _give_up(self, *_: object) -> None:
        self.end()

    def end(self, **details: object) -> None:
        try:
            found = self._last_words() if self._last_words else {}
            self._emit({"status": "timeout", "seconds": self._limit, **found, **details})
        finally:
            os._exit(0)


def run_forked(works: Sequence[Work]) -> list[list[Message]]:
    """What each work emits in one fork, up to the work that ends the fork."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        os.close(reading)
        _work_and_exit(works, writing)
    os.close(writing)
    done, last, is_overdue = _read_outcomes(reading, works)
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if len(done) == len(works):
        return done
    _, limits, waits = works[len(done)]
    if len(last) >= len(limits) or (last and last[-1]["status"] == "timeout"):
        return [*done, last]
    if is_overdue:
        seconds = limits[len(last)]
        message = f"gave no answer in {waits[len(last)]:.2g} s by the clock"
        return [*done, [*last, {"status": "timeout", "seconds": seconds, "message": message}]]
    if code == -signal.SIGPROF:
        return [*done, [*last, {"status": "timeout", "seconds": limits[len(last)]}]]
    crash = {"status": "crashed", "message": f"its process ended with status {code}"}
    return [*done, [*last, crash]]


def _work_and_exit(works: Sequence[Work], pipe: int) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)  # So that whatever it starts can be ended with it.
        me = os.getpid()
        with open(pipe, "w") as stream:

            def emit(outcome: Message | None) -> None:
                if os.getpid() != me:  # The code under test forked, and both came back.
                    os._exit(0)
                stream.write(json.dumps(outcome) + "\n")
                stream.flush()

            for work in works:
                work.run(emit)
                emit(None)
        status = 0
    finally:
        os._exit(status)


def _read_outcomes(
    pipe: int, works: Sequence[Work]
) -> tuple[list[list[Message]], list[Message], bool]:
    """Those of the finished works, those of the next, and whether that one was overdue."""
    done: list[list[Message]] = []
    last: list[Message] = []
    rest = b""
    with open(pipe, "rb", buffering=0) as stream:
        while len(done) < len(works):
            waits = works[len(done)].waits
            if not select.select([stream], [], [], waits[min(len(last), len(waits) - 1)])[0]:
                return done, last, True
            if not (chunk := stream.read(1 << 16)):
                break
            *lines, rest = (rest + chunk).split(b"\n")
            for outcome in map(json.loads, lines):
                if outcome is None:
                    done.append(last)
                    last = []
                else:
                    last.append(outcome)
    return done, last, False
