"""Which lines of the project a test runs, and what the variables hold there."""

from __future__ import annotations

import sys
import threading
from types import CodeType, FrameType
from typing import Any

from ..channel import Message
from .places import Places
from .values import Summariser

_VISITS_KEPT = 10


class Tracer:
    """`watch` holds `paths`, or None for all, and the `lines` whose values are wanted."""

    def __init__(self, places: Places, watch: Message) -> None:
        self._places, self._watch = places, watch
        self._lines: dict[str, set[int]] = {}
        self._tracers: dict[str, Any] = {}
        self._visits: dict[int, list[Message]] = {line: [] for line in watch["lines"]}
        self._raised: dict[int, Message] = {}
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
        visits = {line: list(seen) for line, seen in self._visits.items() if seen}
        for line, state in self._raised.items():
            visits.setdefault(line, []).append(state)
        return {
            "lines": {path: list(lines - {None}) for path, lines in self._lines.items()},
            "visits": visits,
            "members": self._summariser.members,
        }

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        filename = frame.f_code.co_filename
        if filename not in self._tracers:
            self._tracers[filename] = self._tracer_for(self._places.inside(filename))
        return self._tracers[filename]

    def _tracer_for(self, path: str | None) -> Any:
        wanted = self._watch["paths"]
        if path is None or (wanted is not None and path not in wanted):
            return None
        add = self._lines.setdefault(path, set()).add

        def note_line(frame: FrameType, event: str, _argument: object) -> Any:
            if event == "line":
                add(frame.f_lineno)
            return note_line

        return self._note_values if self._visits else note_line

    def _note_values(self, frame: FrameType, event: str, argument: Any) -> Any:
        seen = self._visits.get(frame.f_lineno)
        if seen is not None and event == "line" and len(seen) < _VISITS_KEPT:
            seen.append(self._summariser.variables(frame))
            if frame.f_code not in self._has_noted_globals:
                self._has_noted_globals.add(frame.f_code)
                self._summariser.note_globals(frame)
        elif seen and event == "exception" and argument[2] and argument[2].tb_next is None:
            # The visit that raises is the telling one, however late it comes.
            self._raised[frame.f_lineno] = self._summariser.variables(frame)
        return self._note_values
