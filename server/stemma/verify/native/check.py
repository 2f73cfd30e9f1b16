"""Find the C functions that a function calls, search them with angr, and replay what it finds."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import get_args

import msgspec

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.verify.differential import Function, Input, Outcome, Row
from stemma.verify.native.calls import CFunction, Usage
from stemma.verify.native.engine import HOW_TO_GET_IT, start_angr
from stemma.verify.provers.verdict import Status, Verdict, refuted
from stemma.verify.sandbox import Child, ChildTimedOut, Message

_FAILURES = ("abort", "__assert_fail", "__stack_chk_fail")
_SAMPLES = 24
_LONGEST_BYTES = 12
_SHARE_FOR_REPLAY = 0.15


def check_native(
    function: Function,
    version: str,
    goals: Sequence[str],
    angr: str | None,
    job: Job,
    seconds: float,
) -> Verdict | None:
    """None if the function turns out to call no C, and the user named no goal."""
    deadline = time.monotonic() + seconds
    try:
        with function.sandbox.start("foreign", function.overlays[version]) as project:
            check = _Check(function, version, project, goals, job, deadline)
            if not (usages := check.usages()):
                reason = "it was not seen to call C through ctypes or cffi"
                return Verdict("unknown", reason) if goals else None
            if not angr:
                return Verdict(
                    "unknown", f"it calls `{usages[0].function.name}` in C; {HOW_TO_GET_IT}"
                )
            with start_angr(function.sandbox, angr) as engine:
                verdicts = list(check.verdicts(engine, usages))
    except ChildTimedOut:
        return Verdict("unknown", "it did not finish in time", prover="angr")
    except StemmaError as error:
        cause = error.message.splitlines()[-1].rstrip(".")
        return Verdict("unknown", f"it did not start ({cause}); {HOW_TO_GET_IT}", prover="angr")
    if verdicts[-1].status != "refuted":
        verdicts[:0] = [Verdict("unknown", crash) for crash in check.crashes[:1]]
    # The claim is as weak as its weakest part.
    worst = max(verdicts, key=lambda v: (v.status == "refuted", get_args(Status).index(v.status)))
    return replace(worst, attempts=tuple(verdicts))


@dataclass(frozen=True)
class _Check:
    function: Function
    version: str
    project: Child
    goals: Sequence[str]
    job: Job
    deadline: float
    crashes: list[str] = field(default_factory=list)

    def usages(self) -> list[Usage]:
        found: dict[CFunction, Usage] = {}
        for given in islice(self.function.plan.boundary_inputs(), _SAMPLES):
            ran = self._run(given)
            if ran["signal"] not in (None, "SIGALRM"):
                self.crashes.append(f"`{given}` ends the process with {ran['signal']}")
            for call in ran["calls"]:
                callee = msgspec.convert(call["function"], CFunction)
                found.setdefault(callee, Usage(callee)).samples.append((given, call["values"]))
        return list(found.values())

    def verdicts(self, engine: Child, usages: list[Usage]) -> Iterator[Verdict]:
        for done, usage in enumerate(usages):
            self.job.report(f"Asking angr about {usage.function.name}", done, len(usages))
            seconds = self._left() * (1 - _SHARE_FOR_REPLAY) / (len(usages) - done)
            yield (verdict := replace(self._verdict(engine, usage, seconds), prover="angr"))
            if verdict.status == "refuted":
                return

    def _verdict(self, engine: Child, usage: Usage, seconds: float) -> Verdict:
        name, goals = f"`{usage.function.name}`", self.goals or _FAILURES
        self.project.send({"read": usage.function.library})
        request = {
            **msgspec.to_builtins(usage.function),
            "content": self.project.receive(self.job, self._left())["content"],
            "goals": goals,
            "lengths": list(usage.lengths.items()),
            "constants": list(usage.constants.items()),
            "longest": _LONGEST_BYTES,
            "until": time.time() + seconds,
        }
        engine.send(request)
        answer = engine.receive(self.job, self._left())
        if self.goals and (absent := answer.get("absent")):
            return Verdict("unknown", f"the library of {name} has no `{absent[0]}`")
        for goal, witness in answer["witnesses"]:
            given = usage.input_for(witness)
            trap = {"library": usage.function.library, **goal}
            if self._run(given, trap)["signal"] == "SIGTRAP":
                outcome = Outcome("crashed", detail=f"reaches `{goal['name']}` through {name}")
                return refuted(Row(given, {self.version: outcome}))
        for goal, witness in answer["witnesses"][:1]:
            call = f"{usage.function.name}({', '.join(map(repr, witness))})"
            found = f"`{call}` may reach `{goal['name']}`"
            return Verdict("unknown", f"{found}, but no input was found that makes that call")
        if answer["problem"]:
            return Verdict("unknown", f"in {name}, {answer['problem']}")
        places = " or ".join(f"`{goal}`" for goal in self.goals) or "`abort` or a failed assertion"
        has_bytes = any(parameter.kind == "bytes" for parameter in usage.function.parameters)
        bound = f", with up to {_LONGEST_BYTES} bytes in a buffer" * has_bytes
        return Verdict("bounded", f"no first call of {name} reaches {places}{bound}")

    def _run(self, given: Input, trap: Message | None = None) -> Message:
        self.project.send(
            {
                "path": self.function.symbols[self.version].path,
                "imports": self.function.imports_in(self.version, given),
                "script": "\n".join([*given.setup, given.call]),
                "trap": trap,
            }
        )
        calls = []
        while "function" in (message := self.project.receive(self.job, self._left())):
            calls.append(message)
        return {"calls": calls, **message}

    def _left(self) -> float:
        return self.deadline - time.monotonic()
