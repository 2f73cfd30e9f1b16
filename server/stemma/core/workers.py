"""How lower packages ask for parallel work without knowing where it runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import TypeVar

from stemma.core.job import POLL_SECONDS, Job

A = TypeVar("A")
R = TypeVar("R")


class Workers:
    """Runs work in the calling thread. The workspace has a subclass that uses processes.

    So functions must be importable, and their arguments and results must pickle. Starting
    a process takes about 0.1 s: send batches, and do small work yourself.
    """

    count = 1

    def submit(self, function: Callable[[A], R], argument: A) -> Future[R]:
        future: Future[R] = Future()
        try:
            future.set_result(function(argument))
        except Exception as error:
            future.set_exception(error)
        return future

    def rest(self) -> None:
        """Give back the memory of idle workers now, after work that took a lot of it."""

    def map(self, function: Callable[[A], R], arguments: Iterable[A], job: Job) -> Iterator[R]:
        """The results, in order. No queue builds up, so that urgent work need not wait for all."""
        waiting, begun = iter(arguments), deque[Future[R]]()
        try:
            while True:
                job.checkpoint()
                busy = [future for future in begun if not future.done()]
                more = [self.submit(function, a) for a in islice(waiting, self.count - len(busy))]
                begun += more
                if not begun:
                    return
                if begun[0].done():
                    yield job.wait(begun.popleft())
                else:
                    wait([*busy, *more], POLL_SECONDS, FIRST_COMPLETED)
        finally:
            for future in begun:
                future.cancel()


def batched(items: Sequence[A], size: int) -> list[Sequence[A]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
