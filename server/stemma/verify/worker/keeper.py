"""Ending every process that project code starts, where no PID namespace does that for us."""

from __future__ import annotations

import contextlib
import glob
import os
import signal
import sys
import time

_POLL_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


def stay_behind_as_keeper() -> None:
    """Returns in a child. The keeper clears up when that ends, Stemma dies, or SIGTERM comes."""
    if sys.platform == "win32":
        return
    stemma = os.getppid()
    _adopt_orphans()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    worker = os.fork()
    if not worker:
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        return
    ended = status = 0
    while not ended and os.getppid() == stemma and signal.SIGTERM not in signal.sigpending():
        time.sleep(_POLL_SECONDS)
        ended, status = os.waitpid(worker, os.WNOHANG)
    with contextlib.suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    while children := _children():
        for child in children:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)


def _adopt_orphans() -> None:
    """So that a daemon which leaves the process group is still ours to end."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _children() -> list[int]:
    children = []
    for name in glob.glob("/proc/[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError), open(name, "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name.split("/")[2]))
    return children
