"""The hover on a definition or a call: why it is as it is."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from stemma.core.job import Cancelled, Job
from stemma.features.snapshot import Snapshot
from stemma.graph.model import CallGraph
from stemma.lsp.document import Document
from stemma.lsp.providers import HoverText
from stemma.lsp.server import Server
from stemma.lsp.threads import Threads, reporting_failure
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Position, Source, Span

if TYPE_CHECKING:
    from stemma.features.why import Why

T = TypeVar("T")

_PATIENCE_SECONDS = 0.2
_FALLBACK_SECONDS = 0.1
_EXTRAS_SECONDS = 0.02
_MOST_AT_ONCE = 3
_WORD = re.compile(rb"[\w\x80-\xff]+")
_STILL_READING = "Still reading its history. Hover again in a moment."
_STILL_INDEXING = "Stemma is still indexing the calls. Hover again in a moment."


def register(server: Server) -> None:
    hovers = Hovers(server.threads)
    server.providers.hovers.append(hovers.hover)
    server.providers.openings.append(hovers.read_ahead)


def _surely_called(graph: CallGraph, path: str, position: Position) -> Symbol | None:
    """The history of a method that merely has the right name would mislead."""
    for callee in graph.called_at(path, position)[:1]:
        for edge in graph.callers(callee):
            is_here = edge.caller.path == path and any(s.touches(position) for s in edge.sites)
            if is_here and edge.kind != "guess":
                return callee
    return None


class Hovers:
    """A hover answers in time with what is known, and the reading that it began goes on."""

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._lock = threading.Lock()
        self._running: dict[Hashable, dict[Hashable, tuple[Future[Any], Job]]] = defaultdict(dict)
        self._read: dict[tuple[Path, str], object] = {}
        """For each file, the history in which it was read ahead."""
        self._waiting: list[Document] = []
        self._reader: Future[None] | None = None

    def read_ahead(self, document: Document) -> None:
        """One file at a time, the latest first, so that a process stays free for urgent work."""
        snapshot = document.snapshot
        with self._lock:
            if self._read.get((snapshot.root, document.path)) is not snapshot.history:
                self._read[snapshot.root, document.path] = snapshot.history
                self._waiting.append(document)
                self._reader = self._reader or self._threads.start(self._read_waiting, Job())

    def hover(self, document: Document, position: Position, job: Job) -> HoverText | None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        if definition := document.named_at(position):
            symbol, span = Symbol(document.path, definition.qualname), definition.name_span
        elif is_python(document.path) and (word := _word_at(document.source, position)):
            graph, span = _by(deadline, document.snapshot.start_graph()), word
            if graph is None:
                is_call = document.source.data.startswith(b"(", document.source.offset(span.end))
                return HoverText(span, _STILL_INDEXING) if is_call else None
            if not (reached := _surely_called(graph, document.path, position)):
                return None
            symbol = reached
        else:
            return None
        job.checkpoint()
        text = self._text(document.snapshot, symbol, deadline)
        self.read_ahead(document)  # Again, if HEAD has moved.
        return HoverText(span, text) if text else None

    def _text(self, snapshot: Snapshot, symbol: Symbol, deadline: float) -> str | None:
        asked = self._started(_ask, snapshot, symbol)
        if (answer := _by(deadline - _FALLBACK_SECONDS, asked)) is None:
            known = self._started(_text_without_history, snapshot, symbol)
            if (answer := _by(deadline, asked)) is None:
                return _by(deadline, known) or _STILL_READING
        from stemma.features.decisions import glance

        if not (answer.lineage.versions or answer.lineage.cut or answer.links):
            return None
        deadline = min(deadline, time.monotonic() + _EXTRAS_SECONDS)
        callers = nearby = None
        if graph := _by(deadline, snapshot.start_graph()):
            callers = glance.count_callers(graph, symbol)
            nearby = _by(deadline, self._started(glance.nearby_decision, snapshot, symbol))
        return glance.glance_text(answer, callers, nearby)

    def _read_waiting(self, job: Job) -> None:
        from stemma.features.lineage import read_ahead

        while True:
            with self._lock:
                if not self._waiting:
                    self._reader = None
                    return
                document = self._waiting.pop()
            with reporting_failure():
                read_ahead(document.snapshot, document.path, job)

    def _started(
        self, work: Callable[[Snapshot, Symbol, Job], T], snapshot: Snapshot, symbol: Symbol
    ) -> Future[T]:
        """Hovering again joins the work that is under way. Hovering on and on drops the oldest."""
        with self._lock:
            running = {k: task for k, task in self._running[work].items() if not task[0].done()}
            if (snapshot, symbol) not in running:
                job = Job()
                future = self._threads.start(partial(work, snapshot, symbol), job)
                running[snapshot, symbol] = future, job
            if len(running) > _MOST_AT_ONCE:
                running.pop(next(iter(running)))[1].cancel()
            self._running[work] = running
            return running[snapshot, symbol][0]


def _ask(snapshot: Snapshot, symbol: Symbol, job: Job) -> "Why":
    from stemma.features.why import why

    return why(snapshot, symbol, job)


def _text_without_history(snapshot: Snapshot, symbol: Symbol, job: Job) -> str:
    from stemma.features.decisions.glance import glance_text
    from stemma.features.why import why_without_history

    return glance_text(why_without_history(snapshot, symbol, job, _STILL_READING))


def _by(deadline: float, future: Future[T]) -> T | None:
    with suppress(TimeoutError, CancelledError, Cancelled):
        return future.result(max(deadline - time.monotonic(), 0))
    return None


def _word_at(source: Source, position: Position) -> Span | None:
    for word in _WORD.finditer(source.line(position.line).encode()):
        if word.start() <= position.column <= word.end():
            return Span(position.line, word.start(), position.line, word.end())
    return None
