"""Noticing that the editor has died, where another of its children keeps our input open."""

import contextlib
import threading
import time
from collections.abc import Callable

import psutil

_LOOK_SECONDS = 1


def when_gone(pid: int, callback: Callable[[], object]) -> None:
    """Never, if we cannot see the process: the editor may be outside our container."""
    try:
        process = psutil.Process(pid)
    except (psutil.Error, ValueError):
        return

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_LOOK_SECONDS)
        callback()

    threading.Thread(target=watch, name="parent", daemon=True).start()
