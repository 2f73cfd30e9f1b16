"""Telling a test that hangs from one that is slow: it stays in one call of the product."""

from __future__ import annotations

import signal
from collections.abc import Callable, Collection
from types import FrameType

from .places import Places

_SAMPLES = 4


class HangWatch:
    """Calls `on_hang` with the function's name, once one call has used `seconds` of processor."""

    def __init__(
        self,
        places: Places,
        test_paths: Collection[str],
        seconds: float,
        on_hang: Callable[[str], None],
    ) -> None:
        self._places, self._test_paths = places, test_paths
        self._interval, self._on_hang = seconds / _SAMPLES, on_hang
        self._call: FrameType | None = None
        self._samples = 0

    def __enter__(self) -> None:
        signal.signal(signal.SIGVTALRM, self._sample)
        signal.setitimer(signal.ITIMER_VIRTUAL, self._interval, self._interval)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _sample(self, _signal: int, frame: FrameType | None) -> None:
        if (call := self._outermost_call(frame)) is None:
            return
        self._samples = self._samples + 1 if call is self._call else 1
        self._call = call
        if self._samples == _SAMPLES:
            self._on_hang(call.f_code.co_name)

    def _outermost_call(self, frame: FrameType | None) -> FrameType | None:
        """Of those that a test or a fixture made. An import is none."""
        outermost = called = None
        while frame:
            path = self._places.inside(frame.f_code.co_filename)
            if frame.f_code.co_name == "<module>":
                outermost = None
            elif path and (path in self._test_paths or path.endswith("conftest.py")):
                called = outermost
            elif path:
                outermost = frame
            frame = frame.f_back
        return called
