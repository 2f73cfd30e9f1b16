"""Comparing two versions on the calls that the tests make, where each builds its own objects."""

import contextlib
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from stemma.core.job import Job
from stemma.syntax.outline import Symbol, outline
from stemma.verify.differential.focus import Line, Statement, traced_spans
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome, Route, Row, Tree, unstable_routes
from stemma.verify.sandbox import Child, ChildDied, ChildTimedOut, Overlay, Sandbox
from stemma.verify.worker.observe import HOLE

_SHARE_BEFORE_THE_REPLAY = 0.6
_MOST_REPLAYED = 3


class Version(NamedTuple):
    symbol: Symbol
    overlay: Overlay


class Call(NamedTuple):
    test: str
    number: int
    """Among those of the test, from 0."""
    function: str
    is_step: bool
    """Of a generator."""


@dataclass
class Recorded:
    alike: list[Call] = field(default_factory=list)
    lines: set[Line] = field(default_factory=set)
    """Those that ran in calls which ended alike."""
    differing: tuple[Call, Row] | None = None
    """A call with equal arguments that ends in another way, and did so again."""
    unconfirmed: Call | None = None
    """One that ends in another way, but had other arguments or was not replayed."""
    endings: dict[str, set[bool]] = field(default_factory=dict)
    """For each test that makes a call, whether it failed, in each run of each version."""
    obstacle: str = ""
    """Why the tests did not run."""

    def count(self, call: Call, row: Row) -> None:
        if row.fields:
            self.alike.append(call)
            self.lines.update((name, *line) for name, o in row.outcomes.items() for line in o.lines)


@dataclass(frozen=True)
class Recorder:
    sandbox: Sandbox
    versions: Mapping[str, Version]
    focus: Sequence[Statement]
    job: Job

    def compare(self, tests: Sequence[str], seconds: float) -> Recorded:
        """Of as many tests as there is time for, from the first on."""
        began, found = time.monotonic(), Recorded()
        rows = self._rows(tests, began + seconds * _SHARE_BEFORE_THE_REPLAY, found)
        suspects = dict.fromkeys(c.test.partition("[")[0] for c, r in rows.items() if not r.agrees)
        replayed = list(suspects)[:_MOST_REPLAYED]
        again = self._rows(replayed, began + seconds, found) if replayed else {}
        masks = {call: _unstable(rows[call], again[call]) for call in rows if call in again}
        noise = frozenset().union(*masks.values())
        for call, first in rows.items():
            row = replace(first, masked=masks.get(call, frozenset()))
            if row.agrees:
                found.count(call, row)
            elif call in again and _starts_alike(first, again[call]):
                found.differing = found.differing or (call, row)
            elif call in again or not unstable_routes(list(row.outcomes.values())) <= noise:
                found.unconfirmed = found.unconfirmed or call
        return found

    def _rows(self, tests: Sequence[str], deadline: float, found: Recorded) -> dict[Call, Row]:
        """The calls that all versions make."""
        with contextlib.ExitStack() as stack:
            children = {n: stack.enter_context(self._start(n, tests)) for n in self.versions}
            runs = {n: dict(self._calls(child, deadline, found)) for n, child in children.items()}
        first, *others = runs.values()
        common = (call for call in first if all(call in other for other in others))
        return {call: Row(Input(()), {n: run[call] for n, run in runs.items()}) for call in common}

    def _start(self, name: str, tests: Sequence[str]) -> Child:
        (path, qualname), overlay = self.versions[name]
        spans = [
            d.span for d in outline(self.sandbox.read(path, overlay)) if d.qualname == qualname
        ]
        subject = [(path, span.line + 1, span.end_line + 1) for span in spans]
        child = self.sandbox.start("record", overlay)
        child.send({"tests": tests, "subject": subject, "traced": traced_spans(self.focus, name)})
        return child

    def _calls(
        self, child: Child, deadline: float, found: Recorded
    ) -> Iterator[tuple[Call, Outcome]]:
        try:
            while message := child.receive(self.job, deadline - time.monotonic()):
                found.endings.setdefault(message["test"], set()).add(message["has_failed"])
                for number, one in enumerate(message["calls"]):
                    call = Call(message["test"], number, one["function"], one["is_step"])
                    yield call, msgspec.convert(one["outcome"], Outcome)
        except ChildTimedOut:
            return
        except ChildDied as death:
            errors = re.findall(r"\w+(?:Error|Warning): .*", child.output)
            found.obstacle = [death.message.splitlines()[-1], *errors][-1]


def _unstable(row: Row, again: Row) -> frozenset[Route]:
    runs = ([outcome, again.outcomes[name]] for name, outcome in row.outcomes.items())
    return frozenset().union(*map(unstable_routes, runs))


def _starts_alike(row: Row, again: Row) -> bool:
    start = _start_of(row)
    return replace(start, masked=_unstable(start, _start_of(again))).agrees


def _start_of(row: Row) -> Row:
    """With the arguments as results, so that they are compared field by field."""
    starts = {
        name: Tree("arguments", "", {f"{HOLE}[{key!r}]": tree for key, tree in one.before.items()})
        for name, one in row.outcomes.items()
    }
    return Row(row.input, {name: Outcome("returned", start) for name, start in starts.items()})
