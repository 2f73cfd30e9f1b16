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
from .hangs import HangWatch
from .limits import Emit, Limiter, Work, patience, run_forked
from .places import Places
from .probing import Prober
from .swap import CannotSwap, Swapper
from .tracing import Tracer, untraced

_LAST_FAILED = "cache/lastfailed"


class Plugin:
    def __init__(self, channel: Channel, root: str, forks: bool) -> None:
        self._channel, self._forks = channel, forks
        self._places = Places(root)
        self._collection_errors: list[Message] = []
        self._items: list[pytest.Item] = []
        self._test_paths: set[str] = set()
        self._waited: dict[int, float] = {}
        """How long each test took by the clock, when it first came to an end."""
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
        self._items = _last_failures_first(session)
        tests = self._listing()
        self._test_paths = {test["path"] for test in tests}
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
            # A session's fixtures may take far longer to set up than a test to run.
            keeps_session = share and trial is not trials[-1]
            run = partial(self._run_trial, trial, swapper, keeps_session)
            works.append(Work(run, [limit for _, limit in trial["steps"]], self._waits(trial)))
        while works and self._forks:
            for outcomes in run_forked(works if share else works[:1]):
                for (index, _), outcome in zip(trials[-len(works)]["steps"], outcomes):
                    if "elapsed" in outcome:
                        self._waited.setdefault(index, outcome.pop("elapsed"))
                self._channel.send({"outcomes": outcomes, "is_last": True})
                del works[0]
        for work in works:
            work.run(lambda outcome: self._channel.send({"outcomes": [outcome]}))
            self._channel.send({"outcomes": [], "is_last": True})

    def _waits(self, trial: Message) -> list[float]:
        """A limit that is meant for slow tests has room enough for waiting."""
        return [
            2 + limit if trial["hang_seconds"] else patience(limit) + 2 * self._waited.get(index, 0)
            for index, limit in trial["steps"]
        ]

    def _renew_parameters(self, item: Any) -> None:
        """An earlier trial in this process may have changed them."""
        if hasattr(item, "callspec"):
            if item in self._parameters:
                item.callspec.params.update(_copied(self._parameters[item]))
            else:
                self._parameters[item] = _copied(item.callspec.params)

    def _run_trial(self, trial: Message, swapper: Swapper, keeps_session: bool, emit: Emit) -> None:
        try:
            swapper.apply(trial["splices"])
        except (SyntaxError, ValueError) as error:
            return emit({"status": "invalid", "message": str(error)})
        except CannotSwap:
            return emit({"status": "unswappable"})
        items, began = [self._items[index] for index, _ in trial["steps"]], time.monotonic()
        last: Any = items[0].session if keeps_session else None
        for item, after, (_, limit) in zip(items, [*items[1:], last], trial["steps"]):
            self._run_test(item, after, limit, trial, emit)
            is_late = trial["seconds"] is not None and time.monotonic() - began > trial["seconds"]
            if is_late or (trial["stops_early"] and self._outcome["status"] != "passed"):
                break
        with contextlib.suppress(Exception):  # What was kept for a test that did not come.
            items[0].session._setupstate.teardown_exact(last)
        return None

    def _run_test(self, item: Any, after: Any, limit: float, trial: Message, emit: Emit) -> None:
        tracer: Tracer | Prober | None = None
        if watch := trial["watch"]:
            tracer = (Prober if "change" in watch else Tracer)(self._places, watch)
        self._outcome, self._difference = {"status": "passed"}, {}
        self._renew_parameters(item)
        began, clock = time.process_time(), time.monotonic()
        limiter = Limiter(limit, self._forks, emit, tracer.findings if tracer else None)
        hang_watch = None
        if self._forks and (seconds := trial["hang_seconds"]):
            hang_watch = HangWatch(
                self._places,
                self._test_paths,
                seconds,
                lambda name: limiter.end(seconds=seconds, hangs_in=name),
            )
        with limiter, hang_watch or contextlib.nullcontext(), tracer or contextlib.nullcontext():
            item.ihook.pytest_runtest_protocol(item=item, nextitem=after)
        self._outcome.update(seconds=time.process_time() - began, elapsed=time.monotonic() - clock)
        emit({**self._outcome, **(tracer.findings() if tracer else {})})


def _last_failures_first(session: pytest.Session) -> list[pytest.Item]:
    """Whole files move, since the tests in one may depend on their order."""
    cache = getattr(session.config, "cache", None)
    failed = {test.partition("::")[0] for test in (cache.get(_LAST_FAILED, ()) if cache else ())}
    return sorted(session.items, key=lambda item: item.nodeid.partition("::")[0] not in failed)


def _copied(value: Any, depth: int = 6) -> Any:
    """Of built-in containers only, since other objects may be compared by identity."""
    if depth and type(value) in (list, tuple, set):
        return type(value)(_copied(item, depth - 1) for item in value)
    if depth and type(value) is dict:
        return {key: _copied(item, depth - 1) for key, item in value.items()}
    return value
