"""Ending a test that runs too long, and surviving one that ends its process."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import threading
from collections.abc import Callable

from ..channel import Message

Emit = Callable[[Message], None]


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
        try:
            found = self._last_words() if self._last_words else {}
            self._emit({"status": "timeout", "seconds": self._limit, **found})
        finally:
            os._exit(0)


def run_forked(work: Callable[[Emit], None], limits: list[float]) -> list[Message]:
    """What the work emits in a fork, an outcome for each limit, up to the one that ends it."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        status = 1
        try:
            os.setpgid(0, 0)
            os.close(reading)
            with open(writing, "w") as stream:
                work(lambda outcome: print(json.dumps(outcome), file=stream, flush=True))
                print("null", file=stream, flush=True)
            status = 0
        finally:
            os._exit(status)
    os.close(writing)
    lines, is_stuck = _read_lines(reading, limits)
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    outcomes = [json.loads(line) for line in lines]
    if outcomes and outcomes[-1] is None:
        return outcomes[:-1]
    if len(outcomes) >= len(limits) or (outcomes and outcomes[-1]["status"] == "timeout"):
        return outcomes
    if is_stuck or code == -signal.SIGPROF:
        return [*outcomes, {"status": "timeout", "seconds": limits[len(outcomes)]}]
    return [*outcomes, {"status": "crashed", "message": f"its process ended with status {code}"}]


def _read_lines(pipe: int, limits: list[float]) -> tuple[list[bytes], bool]:
    """The whole lines up to the closing `null`, and whether the next one was overdue."""
    lines: list[bytes] = []
    rest = b""
    with open(pipe, "rb", buffering=0) as stream:
        while lines[-1:] != [b"null"]:
            limit = limits[len(lines)] if len(lines) < len(limits) else 0
            if not select.select([stream], [], [], patience(limit))[0]:
                return lines, True
            if not (chunk := stream.read(1 << 16)):
                break
            *whole, rest = (rest + chunk).split(b"\n")
            lines += whole
    return lines, False
