"""The worker that runs tests, and reports the outcome of each call that they make of a function."""

from __future__ import annotations

import dis
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .channel import Channel, Message
from .loading import project_path
from .observe import is_deliberate, message_of, observe
from .onlooker import Onlooker
from .recipes import arguments_of

_CALLS_A_TEST = 20
_PAUSES = ("YIELD", "RESUME", "LOAD_CONST")
"""Where Python 3.9 and later leave a frame that yields or awaits."""


def main(channel: Channel) -> None:
    request = channel.receive()
    files = dict.fromkeys(test.partition("::")[0] for test in request["tests"])
    (recorder := _Recorder(channel, request)).run(list(files))
    if recorder.has_begun:  # Or else what pytest printed says why not.
        channel.send({})


class _Recorder(Onlooker):
    """Only outermost calls count. An inner function has such calls once it was handed out."""

    has_begun = _has_failed = False

    def __init__(self, channel: Channel, request: Message) -> None:
        self._channel, self._request = channel, request
        self._roles: dict[CodeType, str] = {}
        self._calls: list[Message] = []
        self._open: _Call | None = None
        self._awaiting: dict[FrameType, _Call] = {}

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        """The wanted ones in their order, however pytest's root differs from the project's."""
        ranks = {test: rank for rank, test in enumerate(self._request["tests"])}

        def ranked() -> Iterator[tuple[int, Any]]:
            for item in items:
                name = item.nodeid.partition("::")[2].partition("[")[0]
                if (test := f"{project_path(str(item.path))}::{name}") in ranks:
                    yield ranks[test], item

        items[:] = [item for _, item in sorted(ranked(), key=lambda pair: pair[0])]

    def begin_test(self) -> None:
        self._calls, self._open, self.has_begun = [], None, True
        self._has_failed = False
        self._awaiting.clear()
        sys.settrace(self._enter)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._has_failed |= report.failed and not self.is_cut_short

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        sys.settrace(None)
        if self._calls:
            self._channel.send(
                {"test": nodeid, "has_failed": self._has_failed, "calls": self._calls}
            )

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if (role := self._roles.get(frame.f_code)) is None:
            role = self._roles[frame.f_code] = self._role(frame.f_code)
        if role == "subject" and not self._open and len(self._calls) < _CALLS_A_TEST:
            self._open = self._awaiting.pop(frame, None) or _Call(frame)
        return self._step if role and self._open else None

    def _role(self, code: CodeType) -> str:
        path, line = project_path(code.co_filename), code.co_firstlineno
        places = self._request["subject"], self._request["traced"]
        is_own, is_traced = (any(path == p and a <= line <= b for p, a, b in s) for s in places)
        # The steps of an asynchronous generator depend on the event loop, and do not line up.
        if (
            is_own
            and code.co_name.isidentifier()
            and not code.co_flags & inspect.CO_ASYNC_GENERATOR
        ):
            return "subject"
        return "traced" if is_traced else ""

    def _step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not (call := self._open):
            return None
        if event == "line":
            call.lines.add((project_path(frame.f_code.co_filename), frame.f_lineno))
        elif event == "exception" and frame is call.frame:
            call.error = argument[1].with_traceback(argument[2])
        elif event == "return" and frame is call.frame:
            self._open = None
            if call.is_awaiting:
                self._awaiting[frame] = call
            elif (ended := call.ended(argument)) and not self.is_cut_short:
                self._calls.append(ended)
        return self._step


class _Call:
    """Each step of a generator is one."""

    def __init__(self, frame: FrameType) -> None:
        self.frame = frame
        self.lines: set[tuple[str | None, int]] = set()
        self.error: BaseException | None = None
        self._arguments = dict(arguments_of(frame))
        self._before = self._state()

    @property
    def is_awaiting(self) -> bool:
        is_coroutine = bool(self.frame.f_code.co_flags & inspect.CO_COROUTINE)
        return is_coroutine and self._last_operation().startswith(_PAUSES)

    def ended(self, result: object) -> Message:
        code = self.frame.f_code
        ending: Message = {"kind": "returned", "result": observe(result, consume=False)}
        if self.error and not self._last_operation().startswith(("RETURN", *_PAUSES)):
            ending = {"kind": "raised", "error": type(self.error).__name__}
            ending |= {"detail": message_of(self.error), "is_deliberate": is_deliberate(self.error)}
        state = {"before": self._before, "after": self._state(), "lines": sorted(self.lines)}
        is_step = bool(code.co_flags & inspect.CO_GENERATOR)
        return {"function": code.co_name, "is_step": is_step, "outcome": ending | state}

    def _last_operation(self) -> str:
        return dis.opname[self.frame.f_code.co_code[self.frame.f_lasti]]

    def _state(self) -> Message:
        return {name: observe(value, consume=False) for name, value in self._arguments.items()}
