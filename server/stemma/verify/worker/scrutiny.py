"""What a call does besides returning and changing its arguments, and which lines it runs."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any

from .channel import Message
from .loading import ROOT, project_path
from .observe import Tree, observe

ERROR, PRINTED, WARNED = "error.value", "printed", "warned"
"""An effect is named by the expression that a pytest test would reach it with."""
WRITTEN = "open("

_MUTABLE = list, dict, set, bytearray
_WRITING = os.O_WRONLY | os.O_RDWR
_MOST_FILES = 5
_MOST_BYTES = 100_000
_listeners: list[Scrutiny] = []


class Scrutiny:
    """For one call. Without a request it notices nothing, and costs nothing."""

    def __init__(self, request: Message | None, arguments: dict[str, Any]) -> None:
        self._request = request
        self._arguments = arguments
        self._streams = {"out": _text_stream(), "err": _text_stream()} if request else {}
        self._warnings: list[str] = []
        self._written: list[str] = []
        self._is_traced: dict[CodeType, bool] = {}
        self.lines: set[tuple[str | None, int]] = set()
        self.before = self._state()
        self.after: dict[str, Tree] = {}

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        if not self._request:
            yield
            return
        logging.lastResort = logging.NullHandler()  # A log is no output.
        with contextlib.ExitStack() as stack:
            stack.enter_context(contextlib.redirect_stdout(self._streams["out"]))
            stack.enter_context(contextlib.redirect_stderr(self._streams["err"]))
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("always")
            warnings.showwarning = self._note_warning
            _hear_of_opened_files()
            _listeners.append(self)
            stack.callback(_listeners.clear)
            stack.callback(sys.settrace, None)
            sys.settrace(self._enter)
            yield
        self.after |= self._state()
        for path in sorted(set(self._written))[:_MOST_FILES]:
            with contextlib.suppress(OSError), open(os.path.join(ROOT, path), "rb") as file:
                self._note(f"{WRITTEN}{path!r}, 'rb').read()", None, file.read(_MOST_BYTES))

    def note_opening(self, file: object, flags: int) -> None:
        if isinstance(file, (str, os.PathLike)) and flags & _WRITING:
            path = project_path(os.path.abspath(os.fsdecode(file)))
            if path and "__pycache__" not in path:
                self._written.append(path)

    def note_result(self, result: Any) -> None:
        """A caller can tell a copy from the collection that was passed in, and so for its items."""
        for name, argument in self._arguments.items():
            if isinstance(argument, _MUTABLE):
                self._note(f"(result is {name})", False, result is argument)
            if _holds_collections(result) and _holds_collections(argument):
                self._note(f"(result[0] is {name}[0])", False, result[0] is argument[0])
        if _holds_collections(result) and len(result) > 1:
            self._note("(result[0] is result[1])", False, result[0] is result[1])

    def note_error(self, error: BaseException) -> None:
        for name, value in vars(error).items():
            if not name.startswith("_"):
                self._note(f"{ERROR}.{name}", None, value)

    def _note(self, expression: str, before: object, after: object) -> None:
        if self._request:
            self.before[expression] = observe(before)
            self.after[expression] = observe(after, consume=False)

    def _state(self) -> dict[str, Tree]:
        if not self._request:
            return {}
        state: dict[str, object] = {WARNED: self._warnings}
        for name, stream in self._streams.items():
            with contextlib.suppress(ValueError):  # The project closed it.
                state[f"{PRINTED}.{name}"] = stream.buffer.getvalue().decode(errors="replace")
        for dotted in self._request["globals"]:
            module, _, name = dotted.rpartition(".")
            if name in (known := getattr(sys.modules.get(module), "__dict__", {})):
                state[dotted] = known[name]
        return {name: observe(value, consume=False) for name, value in state.items()}

    def _note_warning(self, message: object, *_: object, **__: object) -> None:
        """Only the project's own. That a library no longer warns of it is no change."""
        frame: FrameType | None = sys._getframe(1)
        while frame and "warnings" in frame.f_globals.get("__name__", "").split("_"):
            frame = frame.f_back
        if frame and "warn" in frame.f_code.co_names and project_path(frame.f_code.co_filename):
            self._warnings.append(f"{type(message).__name__}: {message}")

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if (code := frame.f_code) not in self._is_traced:
            path, line = project_path(code.co_filename), code.co_firstlineno
            spans = self._request["traced"] if self._request else ()
            self._is_traced[code] = any(path == p and a <= line <= b for p, a, b in spans)
        return self._step if self._is_traced[code] else None

    def _step(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            self.lines.add((project_path(frame.f_code.co_filename), frame.f_lineno))
        return self._step


def _holds_collections(value: Any) -> bool:
    return type(value) is list and bool(value) and isinstance(value[0], _MUTABLE)


@cache
def _hear_of_opened_files() -> None:
    """Once, since an audit hook cannot be taken away."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _listeners:
            _listeners[0].note_opening(arguments[0], arguments[2])

    sys.addaudithook(hear)


def _text_stream() -> io.TextIOWrapper[io.BytesIO]:
    return io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", newline="", write_through=True)
