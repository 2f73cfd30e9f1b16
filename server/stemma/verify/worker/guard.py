"""Keeping made-up arguments from doing harm where no bubblewrap does.

A test was written to be run, but nobody chose to call `remove_folder("..")`. This stops
accidents in Python code. It is no defence against code that means harm.
"""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from .channel import Channel
from .loading import ROOT

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# The positions of the paths among each event's arguments.
_CHANGES_FILES = {
    **dict.fromkeys(("os.chflags", "os.chmod", "os.chown", "os.mkdir", "os.remove"), (0,)),
    **dict.fromkeys(("os.rmdir", "os.truncate", "os.utime", "shutil.rmtree"), (0,)),
    **dict.fromkeys(("os.link", "os.rename", "shutil.move"), (0, 1)),
    "os.symlink": (1,),
    "sqlite3.connect": (0,),
}
_FORBIDDEN = {
    **dict.fromkeys(("os.exec", "os.posix_spawn", "os.spawn", "os.startfile"), "starts a program"),
    **dict.fromkeys(("os.system", "subprocess.Popen", "webbrowser.open"), "starts a program"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signals a process"),
    **dict.fromkeys(("socket.bind", "socket.connect", "socket.sendto"), "uses the network"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname"), "uses the network"),
}


class Forbidden(BaseException):
    """Not an Exception, so that the project's handlers let it pass."""


def guard_for(channel: Channel) -> Any:
    return Guard() if channel.isolation == "copy" else contextlib.nullcontext()


class Guard:
    """Acts only inside `with`, since an audit hook cannot be taken away."""

    def __init__(self) -> None:
        self._is_on = False
        self._allowed = (ROOT, os.path.join(os.path.realpath(os.environ["HOME"]), ""))
        sys.dont_write_bytecode = True  # Or importing a library would count as a change.
        sys.addaudithook(self._check)

    def __enter__(self) -> None:
        self._is_on = True

    def __exit__(self, *_: object) -> None:
        self._is_on = False

    def _check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event in _FORBIDDEN:
            raise Forbidden(_FORBIDDEN[event])
        is_write = event == "open" and arguments[2] & _WRITING
        for position in (0,) if is_write else _CHANGES_FILES.get(event, ()):
            if not isinstance(path := arguments[position], int) and path != os.devnull:
                real = os.path.join(os.path.realpath(os.fsdecode(path)), "")
                if not real.startswith(self._allowed):
                    raise Forbidden("changes a file outside the project")
