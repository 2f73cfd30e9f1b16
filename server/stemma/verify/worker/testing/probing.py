"""What the calls of one function come to in a test, perhaps with one argument changed."""

from __future__ import annotations

import ast
import contextlib
import dis
import sys
import zlib
from types import FrameType, TracebackType
from typing import Any

from ..channel import Message
from .places import Places
from .sketches import literal_of, sketch

_CALLS_KEPT = 8
_RESULTS_KEPT = 30
_LINES_ADRIFT = 6
_YIELDS = ("YIELD", "RESUME")


class Probed(BaseException):
    """Ends a test whose changed call is over. What it would do next means nothing."""


class Prober:
    """`probe` holds the function's `path`, `name` and `line`, and a `change` or None."""

    def __init__(self, places: Places, probe: Message) -> None:
        self._places, self._probe = places, probe
        self._calls: list[Message] = []
        self._is_inside = False

    def __enter__(self) -> None:
        sys.settrace(self._on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def findings(self) -> Message:
        sys.settrace(None)
        return {"calls": self._calls}

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code, probe = frame.f_code, self._probe
        if code.co_name != probe["name"] or self._is_inside:
            return None
        if frame.f_trace:  # A generator or a coroutine goes on.
            self._is_inside = True
            return frame.f_trace
        # An edit above it moves a nested function.
        is_it = abs(code.co_firstlineno - probe["line"]) <= _LINES_ADRIFT
        if not is_it or self._places.inside(code.co_filename) != probe["path"]:
            return None
        if len(self._calls) == _CALLS_KEPT:
            return None
        self._is_inside, frame.f_trace_lines = True, False
        return self._follow(frame)

    def _follow(self, called: FrameType) -> Any:
        variables, change = called.f_locals, self._probe["change"]
        given = {n: v for n, v in variables.items() if n in called.f_code.co_varnames}
        is_changed = change is not None and change[0] == len(self._calls)
        if is_changed and change[1] in given:
            variables[change[1]] = given[change[1]] = ast.literal_eval(change[2])
        call: Message = {"arguments": {name: literal_of(value) for name, value in given.items()}}
        call["before"] = _digest(given)
        self._calls.append(call)
        results: list[str] = []
        raised: Message = {}

        def trace(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "exception":
                raised.update(error=argument[0].__name__, is_deliberate=_is_deliberate(argument[2]))
            elif event == "return":
                self._is_inside = False
                step = dis.opname[frame.f_code.co_code[frame.f_lasti]]
                has_yielded = step.startswith(_YIELDS)
                if not (has_yielded or step.startswith("RETURN")):
                    call.update(raised)
                elif len(results) < _RESULTS_KEPT and (has_yielded or not results or argument):
                    results.append(sketch(argument))
                    call["result"] = ", ".join(results)
                if not has_yielded:
                    call.update(after=_digest(given), within=_digest(dict(frame.f_locals)))
                if is_changed and (not has_yielded or len(results) == _RESULTS_KEPT):
                    raise Probed
            return trace

        return trace


def _digest(variables: dict[str, Any]) -> int:
    sketches = sorted(f"{name}={sketch(value)}" for name, value in variables.items())
    return zlib.crc32(" ".join(sketches).encode(errors="replace"))


def _is_deliberate(trace: TracebackType | None) -> bool:
    with contextlib.suppress(AttributeError, IndexError):
        while trace and trace.tb_next:
            trace = trace.tb_next
        if trace:
            return dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
    return False
