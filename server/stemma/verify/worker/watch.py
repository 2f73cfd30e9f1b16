"""The worker that runs tests, and reports the arguments with which they call some functions."""

from __future__ import annotations

import sys
from collections import Counter
from types import FrameType

from .channel import Channel
from .loading import project_path
from .onlooker import Onlooker
from .recipes import Recipes, arguments_of

_CALLS_A_TEST = 4


def main(channel: Channel) -> None:
    request = channel.receive()
    watcher = _Watcher(channel, {(path, name, line) for path, name, line in request["functions"]})
    watcher.run(request["arguments"])
    channel.send({})


class _Watcher(Onlooker):
    def __init__(self, channel: Channel, functions: set[tuple[str, str, int]]) -> None:
        self._channel = channel
        self._functions = functions
        self._names = {name for _, name, _ in functions} | {"__init__"}
        self._recipes = Recipes()
        self._calls: Counter[object] = Counter()

    def pytest_collection(self) -> None:
        sys.setprofile(self._notice)

    def begin_test(self) -> None:
        self._calls.clear()
        sys.setprofile(self._notice)  # Python drops it when an exception passes through.

    def _notice(self, frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event != "call" or code.co_name not in self._names:
            return
        # A generator is called again, further down, each time that it resumes.
        if frame.f_lineno != code.co_firstlineno or not (path := project_path(code.co_filename)):
            return
        if code.co_name == "__init__":
            self._recipes.remember(frame)
        function = path, code.co_name, code.co_firstlineno
        if function in self._functions and self._calls[function] < _CALLS_A_TEST:
            self._calls[function] += 1
            arguments = [(name, self._recipes.source(v)) for name, v in arguments_of(frame)]
            imports = self._recipes.names.imports
            self._channel.send({"function": function, "arguments": arguments, "imports": imports})
