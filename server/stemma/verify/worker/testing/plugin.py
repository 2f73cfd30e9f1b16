"""The pytest plugin that collects once, and then runs whichever tests Stemma asks for."""

from __future__ import annotations

import contextlib
import gc
import os
import time
from collections import Counter
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest
from _pytest.assertion import rewrite
from _pytest.assertion import util as assertions
from _pytest.runner import runtestprotocol

from ..channel import Channel, Message
from .failures import describe_difference, describe_failure
from .limits import Emit, Limiter, Work, run_forked
from .places import Places
from .swap import CannotSwap, Swapper
from .tracing import Tracer, untraced


class Plugin:
    def __init__(self, channel: Channel, root: str, forks: bool) -> None:
        self._channel, self._forks = channel, forks
        self._places = Places(root)
        self._collection_errors: list[Message] = []
        self._items: list[pytest.Item] = []
        self._parameters: dict[pytest.Item, Any] = {}
        self._outcome: Message = {}
        self._difference: Message = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: Any, args: list[str]
    ) -> Generator[None, Any, None]:
        """Turn off what a project's options may have turned on: other tracers and processes."""
        known = early_config.known_args_namespace
        if hasattr(known, "no_cov"):
            known.no_cov = True
            args.append("--no-cov")
        if hasattr(known, "numprocesses"):
            args.append("-n0")
        yield

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._collection_errors.append({"id": report.nodeid, "text": report.longreprtext})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._items = session.items
        tests = self._listing()
        self._channel.send(
            {"tests": tests, "errors": self._collection_errors, "forks": self._forks}
        )
        swapper = Swapper(self._places)
        rewrite._saferepr = untraced(rewrite._saferepr)  # Explaining a failure is no part of it.
        gc.freeze()  # Or a collection in a fork would copy every page.
        for request in self._channel:
            self._serve(request["trials"], request["share"], swapper)
        os._exit(0)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: pytest.Item | None) -> bool:
        # Rendering a failure takes far longer than most tests.
        item.repr_failure = item._repr_failure_py = lambda *_, **__: ""
        assertions._reprcompare = self._note_comparison
        for report in runtestprotocol(item, log=False, nextitem=nextitem):
            self.pytest_runtest_logreport(report)
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed and call.excinfo and "error" not in self._outcome:
            self._outcome.update(describe_failure(call.excinfo.value, self._places))
            self._outcome.update(self._difference)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Subtests report here by themselves."""
        if report.failed:
            self._outcome["status"] = "failed"
            self._outcome.setdefault("message", report.longreprtext[-300:])
        elif report.skipped and self._outcome["status"] == "passed":
            self._outcome["status"] = "skipped"

    def _note_comparison(self, operator: str, left: object, right: object) -> None:
        self._difference = describe_difference(left, right) if operator == "==" else {}

    def _listing(self) -> list[Message]:
        seen: Counter[str] = Counter()
        tests = []
        for item in self._items:
            path = self._places.inside(str(item.path)) or str(item.path)
            name = f"{path}::{item.nodeid.partition('::')[2]}"
            seen[name] += 1
            unique = name if seen[name] == 1 else f"{name} #{seen[name]}"
            tests.append({"id": unique, "path": path, "line": (item.location[1] or 0) + 1})
        return tests

    def _serve(self, trials: list[Message], share: bool, swapper: Swapper) -> None:
        works = []
        for trial in trials:
            swapper.prepare(trial["splices"])
            limits = [limit for _, limit in trial["steps"]]
            works.append(Work(partial(self._run_trial, trial, swapper), limits))
        while works and self._forks:
            for outcomes in run_forked(works if share else works[:1]):
                self._channel.send({"outcomes": outcomes, "is_last": True})
                del works[0]
        for work in works:
            work.run(lambda outcome: self._channel.send({"outcomes": [outcome]}))
            self._channel.send({"outcomes": [], "is_last": True})

    def _renew_parameters(self, item: Any) -> None:
        """An earlier trial in this process may have changed them."""
        if hasattr(item, "callspec"):
            if item in self._parameters:
                item.callspec.params.update(_copied(self._parameters[item]))
            else:
                self._parameters[item] = _copied(item.callspec.params)

    def _run_trial(self, trial: Message, swapper: Swapper, emit: Emit) -> None:
        try:
            swapper.apply(trial["splices"])
        except (SyntaxError, ValueError) as error:
            return emit({"status": "invalid", "message": str(error)})
        except CannotSwap:
            return emit({"status": "unswappable"})
        items = [self._items[index] for index, _ in trial["steps"]]
        for item, after, (_, limit) in zip(items, [*items[1:], None], trial["steps"]):
            tracer = Tracer(self._places, trial["watch"]) if trial["watch"] is not None else None
            self._outcome, self._difference = {"status": "passed"}, {}
            self._renew_parameters(item)
            began = time.process_time()
            limiter = Limiter(limit, self._forks, emit, tracer.findings if tracer else None)
            with limiter, tracer or contextlib.nullcontext():
                item.ihook.pytest_runtest_protocol(item=item, nextitem=after)
            self._outcome["seconds"] = time.process_time() - began
            emit({**self._outcome, **(tracer.findings() if tracer else {})})
            if trial["stops_early"] and self._outcome["status"] != "passed":
                break
        return None


def _copied(value: Any, depth: int = 6) -> Any:
    """Of built-in containers only, since other objects may be compared by identity."""
    if depth and type(value) in (list, tuple, set):
        return type(value)(_copied(item, depth - 1) for item in value)
    if depth and type(value) is dict:
        return {key: _copied(item, depth - 1) for key, item in value.items()}
    return value
