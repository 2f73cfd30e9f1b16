"""Preparing a sandboxed process for the project's code."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys

from .channel import Channel
from .imports import point_at_project
from .keeper import stay_behind_as_keeper

_MEMORY_BYTES = 2 << 30
_FILE_BYTES = 256 << 20


def start() -> None:
    _, script, isolation = sys.argv
    del sys.argv[1:]
    if isolation == "copy":
        stay_behind_as_keeper()
    channel = Channel(isolation)
    setup = channel.receive()
    for path in setup["absent"]:
        with contextlib.suppress(OSError):
            os.remove(path)
    _limit_resources()
    # Before the project is on the path, where its modules could hide those that the script needs.
    main = importlib.import_module(f"{__package__}.{script}").main
    point_at_project(setup["root"])
    main(channel)


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    for kind, most in (
        (resource.RLIMIT_DATA, _MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, _FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError, OSError):  # The limit is lower already.
            resource.setrlimit(kind, (most, most))
