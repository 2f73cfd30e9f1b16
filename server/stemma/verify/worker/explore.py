"""The worker that runs CrossHair, which it borrows from Stemma's environment."""

from __future__ import annotations

import base64
import contextlib
import copy
import importlib
import inspect
import io
import os
import sys
import time
import traceback
import typing
from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import Any

from .channel import Channel, Message
from .guard import Forbidden, guard_for
from .loading import load, project_path
from .observe import is_deliberate
from .recipes import Recipes

_MOST_CANDIDATES = 5
_MOST_DULL_PATHS = 150
_PATH_SECONDS = 3
_DEEPEST = 8


def main(channel: Channel) -> None:
    request = channel.receive()
    sys.path.insert(0, request["libraries"])
    importlib.import_module("crosshair.core_and_libs")
    sys.path.append(sys.path.pop(0))
    from crosshair.core import explore_paths
    from crosshair.statespace import RootNode, VerificationStatus

    explorer = _Explorer(request, guard_for(channel))
    hints = [eval(text, {"Literal": typing.Literal}) for text in request["leaves"]]
    kind = inspect.Parameter.POSITIONAL_ONLY
    leaves = [inspect.Parameter(f"_leaf{i}", kind, annotation=h) for i, h in enumerate(hints)]
    root = RootNode()
    sys.stdout = sys.stderr = printed = io.StringIO()  # Which is not compared here.
    exploration = explore_paths(
        explorer.is_refuted,
        inspect.Signature(leaves),
        explorer.options,
        root,
        explorer.finish,
        explorer.doubt,
    )
    for values in islice(exploration, _MOST_CANDIDATES):
        channel.send({"values": values})
    if printed.tell():
        explorer.doubt()
    is_sure = root.child.get_result().verification_status is VerificationStatus.CONFIRMED
    channel.send(
        {
            "paths": exploration.iterations,
            "returned": explorer.returned,
            "is_exhausted": exploration.exhausted and is_sure and not explorer.has_doubts,
        }
    )


class _Version:
    """The project's modules as one version has them. Several live in this process."""

    def __init__(self, description: Message) -> None:
        sys.dont_write_bytecode = True
        for path, content in description["files"].items():
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
            if content is not None:
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
                with open(path, "wb") as file:
                    file.write(base64.b64decode(content))
        importlib.invalidate_caches()
        before = set(sys.modules)
        self.scope: dict[str, Any] = {}
        load.cache_clear()
        load(description["path"])
        exec("\n".join(description["imports"]), self.scope)
        self.modules = {
            name: sys.modules.pop(name)
            for name in set(sys.modules) - before
            if project_path(getattr(sys.modules[name], "__file__", None) or "<none>")
        }


class _Explorer:
    def __init__(self, request: Message, guard: Any) -> None:
        from crosshair.options import DEFAULT_OPTIONS, AnalysisOptionSet

        limits = AnalysisOptionSet(
            per_path_timeout=_PATH_SECONDS, max_uninteresting_iterations=_MOST_DULL_PATHS
        )
        self.options = DEFAULT_OPTIONS.overlay(limits)
        self._request = request
        self._guard = guard
        self._versions = [_Version(description) for description in request["versions"]]
        self._setup = compile("\n".join(request["setup"]), "<input>", "exec")
        self._call = compile(request["call"], "<input>", "eval")
        self.returned = 0
        self.has_doubts = False

    def doubt(self) -> None:
        self.has_doubts = True

    def is_refuted(self, leaves: inspect.BoundArguments) -> bool:
        from crosshair.tracers import NoTracing
        from crosshair.util import IgnoreAttempt

        with NoTracing():  # Its own limit counts CPU time, which a busy machine stretches.
            if time.time() > self._request["until"]:
                self.options.max_iterations = 0
        if not all(_is_short(leaf, self._request["longest"]) for leaf in leaves.args):
            raise IgnoreAttempt
        try:
            with self._guard:
                outcomes = [self._outcome(v, dict(leaves.arguments)) for v in self._versions]
        except Forbidden:
            self.doubt()
            return False
        if "preconditions" in self._request:
            return bool(outcomes[0][0] == "failed")
        pattern = [
            next((i for i in range(index) if _same(outcomes[i], outcome)), index)
            for index, outcome in enumerate(outcomes)
        ]
        return pattern in self._request["broken"]

    def finish(self, space: Any, leaves: Any, _: Any, is_refuted: Any, error: Any, __: Any) -> Any:
        from crosshair.core import deep_realize
        from crosshair.tracers import NoTracing

        if error is not None:
            self.doubt()
        if error is not None or not is_refuted:
            return None
        space.detach_path()
        values = deep_realize(list(leaves.args))
        with NoTracing():
            sources = list(map(Recipes().source, values))
        if None in sources:
            self.doubt()
            return None
        return sources

    def _outcome(self, version: _Version, leaves: dict[str, Any]) -> tuple[Any, ...]:
        from crosshair.tracers import NoTracing
        from crosshair.util import NotDeterministic

        copies = copy.deepcopy(leaves)
        with NoTracing():
            sys.modules.update(version.modules)  # For imports inside functions.
            scope = {**version.scope, **copies}
        try:
            exec(self._setup, scope)
        except Exception:
            return ("unfit",)
        try:
            ending = "returned", _consumed(eval(self._call, scope))
            self.returned += 1
        except NotDeterministic:
            raise
        except Exception as error:
            with NoTracing():
                if isinstance(error, TypeError) and "Symbolic" in str(error):
                    self.doubt()  # Code in C refused a symbolic value.
                kind = "failed" if self._is_failed_assertion(error) else type(error).__name__
                ending = kind, (error.args, vars(error)) if is_deliberate(error) else None
        return (*ending, [scope[name] for name in self._request["watched"]])

    def _is_failed_assertion(self, error: Exception) -> bool:
        if not isinstance(error, AssertionError) or "preconditions" not in self._request:
            return False
        name, lines = self._request["preconditions"]
        frames = [(f.f_code.co_name, line) for f, line in traceback.walk_tb(error.__traceback__)]
        own = [frame for frame in frames if frame[0] == name]
        return not (own == frames[-1:] and own[0][1] in lines)


def _consumed(value: Any) -> Any:
    return ("iterator", list(islice(value, 50))) if isinstance(value, Iterator) else value


def _is_short(value: Any, longest: int) -> bool:
    if isinstance(value, (str, bytes, list, set, dict)) and len(value) > longest:
        return False
    if isinstance(value, dict):
        return all(_is_short(item, longest) for item in value.items())
    return not isinstance(value, (list, set, tuple)) or all(_is_short(v, longest) for v in value)


def _same(one: Any, other: Any, depth: int = 0) -> bool:
    """Classes are told by name, since each version has its own."""
    if type(one).__name__ != type(other).__name__:
        return False
    if depth > _DEEPEST or inspect.isroutine(one):
        raise NotImplementedError  # Which ends the path in doubt.
    if isinstance(one, (list, tuple)):
        return len(one) == len(other) and all(_same(a, b, depth + 1) for a, b in zip(one, other))
    if isinstance(one, dict):
        pairs = ((item, other[key]) if key in other else (0, None) for key, item in one.items())
        return len(one) == len(other) and all(_same(a, b, depth + 1) for a, b in pairs)
    if isinstance(one, Enum):
        return bool(one.name == other.name)
    is_plain = isinstance(one, (int, float, str, bytes, set, frozenset))
    if is_plain or not hasattr(one, "__dict__"):
        return bool(one == other or (one != one and other != other))
    own, theirs = vars(one), vars(other)
    names = [n for n in {**own, **theirs} if not n.startswith("_") or (n in own and n in theirs)]
    return all(_same(own.get(name), theirs.get(name), depth + 1) for name in names)
