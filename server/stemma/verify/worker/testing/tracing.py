"""Which lines of the project a test runs, and what the variables hold there."""

from __future__ import annotations

import dis
import sys
import threading
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from ..channel import Message
from .places import Places
from .values import Summariser

_VISITS_KEPT = 16
_FEW_VISITS = 2
_MOST_VALUES = 2500


class Tracer:
    """`watch` holds `paths`, or None for all, and the `statements` whose values are wanted."""

    def __init__(self, places: Places, watch: Message) -> None:
        self._places, self._paths = places, watch["paths"]
        self._statements = {
            line: first for first, last in watch["statements"] for line in range(first, last + 1)
        }
        self._lines: dict[str, set[int]] = {}
        self._tracers: dict[str, Any] = {}
        self._visits: dict[int, list[Message]] = {}
        self._counts: Counter[tuple[int, bool]] = Counter()
        self._raised: dict[int, Message] = {}
        self._is_watched: dict[CodeType, bool] = {}
        self._values = 0
        self._summariser = Summariser()
        self._has_noted_globals: set[CodeType] = set()

    def __enter__(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]

    def findings(self) -> Message:
        sys.settrace(None)
        visits = {line: list(seen) for line, seen in self._visits.items()}
        for line, visit in self._raised.items():
            visits[line].append(visit)
        return {
            "lines": {path: list(lines - {None}) for path, lines in self._lines.items()},
            "visits": visits,
            "members": self._summariser.members,
        }

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        filename = frame.f_code.co_filename
        if filename not in self._tracers:
            self._tracers[filename] = self._line_tracer(self._places.inside(filename))
        tracer = self._tracers[filename]
        if not (tracer and self._statements):
            return tracer
        if (code := frame.f_code) not in self._is_watched:
            lines = (line for _, line in dis.findlinestarts(code))
            self._is_watched[code] = any(line in self._statements for line in lines)
        return self._value_tracer(frame) if self._is_watched[code] else None

    def _line_tracer(self, path: str | None) -> Any:
        if path is None or (self._paths is not None and path not in self._paths):
            return None
        add = self._lines.setdefault(path, set()).add

        def trace(frame: FrameType, event: str, _argument: object) -> Any:
            if event == "line":
                add(frame.f_lineno)
            return trace

        return trace

    def _value_tracer(self, called: FrameType) -> Any:
        is_inner = called.f_code.co_name.startswith("<")  # A comprehension or a lambda.
        current: int | None = None
        visit: Message = {}

        def trace(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal current, visit
            statement = self._statements.get(frame.f_lineno)
            if event == "line" and statement != current:
                visit["next_line"] = frame.f_lineno
                current, visit = statement, {}
                most = _VISITS_KEPT if self._values < _MOST_VALUES and not is_inner else _FEW_VISITS
                if statement and self._counts[statement, is_inner] < most:
                    self._counts[statement, is_inner] += 1
                    visit = self._visit(frame, is_inner)
                    self._visits.setdefault(statement, []).append(visit)
            elif event == "exception" and statement in self._visits and not visit:
                # The visit that raises is the telling one, however late it comes.
                is_origin = argument[2] is not None and argument[2].tb_next is None
                if is_origin:
                    self._raised[statement] = self._visit(frame, is_inner)
            return trace

        return trace

    def _visit(self, frame: FrameType, is_inner: bool) -> Message:
        if frame.f_code not in self._has_noted_globals:
            self._has_noted_globals.add(frame.f_code)
            self._summariser.note_globals(frame)
        variables = self._summariser.variables(frame)
        self._values += len(variables)
        return {"variables": variables, "is_inner": is_inner}


def untraced(function: Callable[[Any], str]) -> Any:
    def call(argument: object) -> str:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            return function(argument)
        finally:
            sys.settrace(tracer)

    return call
