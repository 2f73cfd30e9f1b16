"""Worker processes, for work that would hold the GIL."""

import _thread
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from stemma.core.job import Cancelled
from stemma.core.workers import Workers

A = TypeVar("A")
R = TypeVar("R")

_IDLE_SECONDS = 2.0
_MOST_PROCESSES = 32


class ProcessWorkers(Workers):
    """Processes that start on demand, and exit when they are idle or their parent dies."""

    def __init__(self) -> None:
        usable = getattr(os, "sched_getaffinity", None)
        self.count = min(len(usable(0)) if usable else os.cpu_count() or 1, _MOST_PROCESSES)
        self._lock = threading.RLock()
        self._pool: ProcessPoolExecutor | None = None
        self._running = 0
        self._idle_timer: threading.Timer | None = None
        self._closed = False
        self._lifeline: tuple[Connection, Connection] | None = None
        """Closing our end interrupts what the workers are doing."""

    def submit(self, function: Callable[[A], R], argument: A) -> Future[R]:
        with self._lock:
            if self._closed:
                raise Cancelled
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                future = self._started_pool().submit(_run, function, argument)
            except BrokenProcessPool:
                self._pool = None
                future = self._started_pool().submit(_run, function, argument)
            self._running += 1
        future.add_done_callback(self._finished)
        return future

    def rest(self) -> None:
        threading.Thread(target=self._retire, daemon=True).start()

    def close(self) -> None:
        """Interrupts the work, since a batch of history can take longer than anyone waits."""
        with self._lock:
            self._closed = True
            if self._lifeline:
                self._lifeline[1].close()
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)

    def _started_pool(self) -> ProcessPoolExecutor:
        if self._pool is None:
            # A spawned interpreter would otherwise import from its working folder: the project.
            os.environ["PYTHONSAFEPATH"] = "1"
            context = multiprocessing.get_context("spawn")
            self._lifeline = self._lifeline or context.Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(
                self.count, context, _follow_parent, self._lifeline[:1]
            )
        return self._pool

    def _finished(self, _future: Future[Any]) -> None:
        with self._lock:
            self._running -= 1
            if not self._running:
                self._idle_timer = threading.Timer(_IDLE_SECONDS, self._retire)
                self._idle_timer.daemon = True
                self._idle_timer.start()

    def _retire(self) -> None:
        with self._lock:
            if self._running or not self._pool:
                return
            pool, self._pool = self._pool, None
        pool.shutdown()


# The rest runs in a worker. Killing one could cut a result short, and the pool would wait for ever.

_is_working = threading.Event()
_is_unwanted = threading.Event()


def _run(function: Callable[[A], R], argument: A) -> R:
    try:
        _is_working.set()
        if not _is_unwanted.is_set():
            return function(argument)
    except KeyboardInterrupt:
        pass
    finally:
        _is_working.clear()
    raise Cancelled


def _follow_parent(lifeline: Connection) -> None:
    def interrupt(*_: object) -> None:
        # Ctrl-C reaches us too, but it is the parent's to handle.
        if _is_working.is_set() and _is_unwanted.is_set():
            raise KeyboardInterrupt

    def follow() -> None:
        wait([lifeline])
        _is_unwanted.set()
        _thread.interrupt_main()
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # The parent meets a broken cache too, and says so once.
    logging.getLogger("stemma").addHandler(logging.NullHandler())
    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=follow, daemon=True).start()
