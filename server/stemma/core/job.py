"""Cancellation and progress for one piece of work."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

Reporter = Callable[[str, int | None, int | None], None]
"""Takes what is going on and, where they are known, the steps done and their total."""

POLL_SECONDS = 0.05


class Cancelled(Exception):
    """Nobody wants the result any more."""


class Job:
    """Passed to all long work. Cancellation strikes only in the methods of this class."""

    def __init__(self, reporter: Reporter | None = None) -> None:
        self._reporter = reporter
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def checkpoint(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def report(self, message: str, done: int | None = None, total: int | None = None) -> None:
        """Tell the user how far the work is. Cheap to call often, and also a checkpoint."""
        self.checkpoint()
        if self._reporter:
            self._reporter(message, done, total)

    def wait_until(self, future: Future[T], deadline: float) -> bool:
        """Whether shared work is done by a time on the clock of `time.monotonic`."""
        while not wait([future], POLL_SECONDS).done:
            self.checkpoint()
            if time.monotonic() > deadline:
                return False
        return True

    def wait(self, future: Future[T]) -> T:
        """The result of shared work, which goes on even if this job is cancelled."""
        while not future.done():
            self.checkpoint()
            wait([future], POLL_SECONDS)
        if future.cancelled():
            raise Cancelled
        return future.result()
