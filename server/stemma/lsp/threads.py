"""Running features off the event loop."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from stemma.core.errors import explain
from stemma.core.job import Cancelled, Job

T = TypeVar("T")

_MOST_THREADS = 32
_GRACE_SECONDS = 3

log = logging.getLogger(__name__)


class Threads:
    """Owns all work that outlives a turn of the loop, so that closing can stop it."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_MOST_THREADS, "feature")
        self._jobs: dict[Future[Any], Job] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def run(self, work: Callable[[Job], T], job: Job | None = None) -> T:
        """The result of `work(job)`. Cancelling the caller cancels the job."""
        job = job or Job()
        try:
            return await asyncio.wrap_future(self.start(work, job))
        except asyncio.CancelledError:
            job.cancel()
            raise

    def start(self, work: Callable[[Job], T], job: Job) -> Future[T]:
        """From any thread, begin work that may outlive the request that wanted it."""
        future = self._pool.submit(work, job)
        self._jobs[future] = job
        future.add_done_callback(self._jobs.pop)
        return future

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Go on in the background. A failure reaches the user."""
        self._loop = asyncio.get_running_loop()
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def on_loop(self, callback: Callable[[], object]) -> None:
        """From any thread, have the loop call back, if it still runs."""
        if self._loop:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(callback)

    def close(self) -> None:
        """Give the jobs a moment to end their child processes and remove their copies."""
        running = self._jobs.copy()
        for job in running.values():
            job.cancel()
        self._pool.shutdown(wait=False, cancel_futures=True)
        wait([future for future in running if not future.done()], _GRACE_SECONDS)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            report_failure(error)


def report_failure(error: BaseException) -> None:
    """Tell the user of a failure that no request is waiting for."""
    if not isinstance(error, Cancelled):
        log.warning(str(explain(error)), exc_info=error if os.getenv("STEMMA_DEBUG") else None)


@contextlib.contextmanager
def reporting_failure() -> Iterator[None]:
    """Go on after the block even if it fails, unless the job was cancelled."""
    try:
        yield
    except Cancelled:
        raise
    except Exception as error:
        report_failure(error)
