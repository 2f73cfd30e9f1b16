"""Running the project's tests only to look at the calls that they make."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence
from typing import Any

_CPU_SECONDS_A_TEST = 1


class Onlooker:
    """A pytest plugin. It keeps the tests in this process, and cuts short those that hang."""

    is_cut_short = False

    def run(self, arguments: Sequence[str]) -> None:
        import pytest

        quiet = "-q", "--tb=no", "--assert=plain", "--maxfail=0", "--continue-on-collection-errors"
        pytest.main([*quiet, *arguments], plugins=[self])

    def begin_test(self) -> None:
        pass

    def pytest_cmdline_main(self, config: Any) -> None:
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []

    def pytest_runtest_logstart(self) -> None:
        self.is_cut_short = False
        self.begin_test()
        self._give_up_after(_CPU_SECONDS_A_TEST)

    def pytest_runtest_teardown(self) -> None:
        self._give_up_after(0)

    def _give_up_after(self, cpu_seconds: float) -> None:
        def give_up(*_: object) -> None:
            self.is_cut_short = True
            raise TimeoutError

        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, give_up)
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
