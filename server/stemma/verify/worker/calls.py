"""The worker that describes functions, and runs inputs on its version of the project."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import random
import select
import signal
import sys
import time
import traceback
from typing import Any

from .channel import Channel, Message
from .describe import describe
from .guard import Forbidden, guard_for
from .loading import ROOT, NotLoadable, load, look_beside_tests, project_path
from .observe import is_deliberate, message_of, observe, observe_result
from .scrutiny import Scrutiny

_FRAMES_KEPT = 12


def main(channel: Channel) -> None:
    guard = guard_for(channel)
    for message in channel:
        if "describe" in message:
            channel.send({"id": message["id"], **_described(*message["describe"])})
            gc.freeze()  # Or a collection in each fork would copy all that was imported.
        else:
            _import_once(message["path"], message["imports"])
            run = _in_a_fork if hasattr(os, "fork") else _outcome
            channel.send({"id": message["id"], **run(message, guard)})


def _described(path: str, qualname: str) -> Message:
    try:
        return describe(path, qualname)
    except NotLoadable as problem:
        return {"problem": str(problem)}
    except Exception as error:
        return {"problem": f"looking at it raises {type(error).__name__}: {error}"}


def _import_once(path: str, lines: list[str]) -> None:
    """Here rather than in each fork, which will meet any failure again and report it."""
    with contextlib.suppress(BaseException):
        load(path)
        for line in lines:
            try:
                exec(line, {})
            except ModuleNotFoundError as error:
                look_beside_tests(error.name or "")
                exec(line, {})


def _in_a_fork(request: Message, guard: Any) -> Message:
    """So that no call sees what an earlier one did, and none can end the worker."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGPROF, signal.SIG_DFL)  # Ends even a loop in C.
            signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"])
            me, answer = os.getpid(), json.dumps(_outcome(request, guard))
            if os.getpid() == me:
                with open(writing, "w") as pipe:
                    pipe.write(answer + "\n")
        finally:
            os._exit(0)
    os.close(writing)
    data = _line_from(reading, time.monotonic() + request["seconds"])
    os.close(reading)
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    if data:
        outcome: Message = json.loads(data)
        return outcome
    is_late = data is None or os.waitstatus_to_exitcode(status) == -signal.SIGPROF
    return {"kind": "timeout" if is_late else "crashed"}


def _line_from(pipe: int, deadline: float) -> bytes | None:
    """Empty if the writer died, None if it is late."""
    data = b""
    while not data.endswith(b"\n"):
        if not select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
            return None
        if not (chunk := os.read(pipe, 1 << 20)):
            return b""
        data += chunk
    return data


def _outcome(request: Message, guard: Any) -> Message:
    scope: dict[str, Any] = {"__name__": "stemma_input"}
    os.chdir(ROOT)
    random.seed(request["seed"])
    dice = random.getstate()
    try:
        exec("\n".join(request["imports"]), scope)
        with guard:
            exec("\n".join(request["setup"]), scope)
            watched = {name: scope[name] for name in request["watched"]}
            before = {name: observe(value, consume=False) for name, value in watched.items()}
            scrutiny = Scrutiny(request["scrutiny"], watched)
            with scrutiny.watching():
                outcome = _call(request["call"], scope, scrutiny)
            after = {name: observe(value, consume=False) for name, value in watched.items()}
    except Forbidden as forbidden:
        return {"kind": "unfit", "detail": f"it {forbidden}, which needs bubblewrap"}
    except BaseException as error:
        return {"kind": "unfit", "error": type(error).__name__, "detail": message_of(error)}
    finally:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
    return {
        **outcome,
        "before": before | scrutiny.before,
        "after": after | scrutiny.after,
        "lines": sorted(scrutiny.lines),
        "is_random": random.getstate() != dice,
    }


def _call(source: str, scope: dict[str, Any], scrutiny: Scrutiny) -> Message:
    code, began = compile(source, "<input>", "eval"), time.process_time()
    try:
        result = eval(code, scope)
    except Forbidden:
        raise
    except BaseException as error:
        if len(list(traceback.walk_tb(error.__traceback__))) <= 2:  # Ours and the call's own.
            return {"kind": "unfit", **_failure(error), "is_unbound": True}
        scrutiny.note_error(error)
        return {"kind": "raised", **_failure(error)}
    seconds = time.process_time() - began
    scrutiny.note_result(result)
    tree, late_error = observe_result(result)
    failure = _failure(late_error) if late_error else {}
    return {"kind": "returned", "seconds": seconds, "result": tree, **failure}


def _failure(error: BaseException) -> Message:
    _ours, *frames = traceback.walk_tb(error.__traceback__)
    places = [(project_path(f.f_code.co_filename), n, f.f_code.co_name) for f, n in frames]
    return {
        "error": type(error).__name__,
        "error_module": type(error).__module__,
        "detail": message_of(error),
        "is_deliberate": is_deliberate(error),
        "trace": [place for place in places if place[0]][-_FRAMES_KEPT:],
    }
