"""Showing a job's progress in the editor, where the user can cancel it."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from stemma.core.job import Job
from stemma.core.text import one_line

_REPORT_SECONDS = 0.1


class Status:
    """The latest report. Any thread writes it, and the loop sends it at its own pace."""

    def __init__(self) -> None:
        self.latest: tuple[str, int | None] = ("", None)

    def __call__(self, message: str, done: int | None, total: int | None) -> None:
        self.latest = message, (min(100 * (done or 0) // total, 100) if total else None)


@asynccontextmanager
async def progress(
    server: LanguageServer, title: str, status: Status, job: Job | None = None, delay: float = 0
) -> AsyncIterator[None]:
    """Show the status while the block runs, if that is longer than `delay`."""
    finished = asyncio.Event()
    window = server.client_capabilities.window
    shown = window and window.work_done_progress
    task = (
        asyncio.create_task(_show(server, title, status, job, delay, finished)) if shown else None
    )
    try:
        yield
    finally:
        finished.set()
        if task:
            await asyncio.wait([task], timeout=1)


async def _show(
    server: LanguageServer,
    title: str,
    status: Status,
    job: Job | None,
    delay: float,
    finished: asyncio.Event,
) -> None:
    if delay and await _is_set_within(finished, delay):
        return
    bars, token = server.work_done_progress, str(uuid.uuid4())
    try:
        await bars.create_async(token)
    except JsonRpcException:
        return
    bars.begin(token, lsp.WorkDoneProgressBegin(title=title, cancellable=bool(job), percentage=0))
    if job:
        bars.tokens[token].add_done_callback(lambda _: job.cancel())
    sent = None
    while not await _is_set_within(finished, _REPORT_SECONDS):
        if status.latest != sent:
            message, percentage = sent = status.latest
            report = lsp.WorkDoneProgressReport(message=one_line(message), percentage=percentage)
            bars.report(token, report)
    bars.end(token, lsp.WorkDoneProgressEnd())


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
