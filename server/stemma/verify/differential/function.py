"""One function in several versions: running inputs, and searching for one that tells."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from stemma.core.errors import StemmaError
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.verify.differential.bench import Bench
from stemma.verify.differential.breeding import Breeding
from stemma.verify.differential.costs import Costs
from stemma.verify.differential.focus import Line, Statement, traced_spans
from stemma.verify.differential.guess import Guesses
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Route, Row, expression
from stemma.verify.differential.plan import Plan
from stemma.verify.differential.shrink import simpler_inputs
from stemma.verify.sandbox import Overlay, Sandbox

Test = Callable[[Row], bool]
"""Says whether a row is a finding. Masking a field must never make it one."""

_BATCH = 8
_ALWAYS_REPEATED = 3
_MOST_SHRINKS = 400


class CannotRun(StemmaError):
    def __init__(self, symbol: Symbol, reason: str) -> None:
        super().__init__(
            f"{symbol} cannot be run: {reason.rstrip('.')}.",
            fix="It must import in the project's interpreter (--python), and have annotations "
            "or a test that calls it.",
        )
        self.reason = reason


@dataclass
class Found:
    row: Row | None = None
    tried: int = 0
    ran: int = 0
    """The inputs on which versions could be compared and one returned. 0 means unchecked."""
    masked: set[Route] = field(default_factory=set)
    unsteady: set[str] = field(default_factory=set)
    """The versions in which something changes from run to run, or that use `random`."""
    lines: set[Line] = field(default_factory=set)
    """Under scrutiny, those that ran on an input which made sense."""
    obstacle: str = ""
    """What came of the first input that did not count as run."""
    unconfirmed: Row | None = None
    """A finding that there was no time left to replay."""

    @property
    def unstable(self) -> set[str]:
        """The fields that were not compared, since they change from run to run."""
        return set(map(expression, self.masked))

    def count(self, row: Row) -> None:
        fit = [outcome for outcome in row.outcomes.values() if outcome.kind != "unfit"]
        is_compared = len(row.outcomes) == 1 or (len(fit) > 1 and bool(row.fields))
        self.tried += 1
        self.masked.update(row.masked)
        self.unsteady.update(row.unsteady, (n for n, o in row.outcomes.items() if o.is_random))
        makes_sense = is_compared and not all(outcome.is_misuse for outcome in fit)
        if makes_sense:
            self.lines.update((n, *line) for n, o in row.outcomes.items() for line in o.lines)
        if makes_sense and any(outcome.kind == "returned" for outcome in fit):
            self.ran += 1
        elif not self.obstacle:
            worst = max(row.outcomes.values(), key=lambda outcome: outcome.kind != "returned")
            is_masked = worst.kind == "returned" and not worst.is_misuse
            what = "gives another result each time" if is_masked else worst
            self.obstacle = f"`{row.input}` {what}"


@dataclass(frozen=True)
class Function:
    symbols: Mapping[str, Symbol]
    """Where it is in each version."""
    plan: Plan
    guesses: Guesses
    """The types that were found by trial, by the name of the parameter."""
    _bench: Bench
    globals: Sequence[str] = ()
    """The dotted names of those that some version may change."""
    focus: Sequence[Statement] = ()

    @property
    def missing(self) -> Mapping[str, str]:
        """The versions in which it cannot be called, and why."""
        return self._bench.missing

    def guessed(self, given: Input | None = None) -> str:
        """For the user. A record stands for the guesses about its fields."""
        records = {name: re.split(r"[.\[]", name)[0] for name in self.guesses}
        kinds = {top: self.guesses.get(top, "a made-up record") for top in records.values()}
        left_out = {p.name for p in self.plan.called.parameters if given and p.is_optional}
        left_out -= {a.parameter.name for a in given.steps[-1].arguments} if given else set()
        return ", ".join(f"{name}: {kind}" for name, kind in kinds.items() if name not in left_out)

    @property
    def sandbox(self) -> Sandbox:
        return self._bench.runners.sandbox

    @property
    def overlays(self) -> Mapping[str, Overlay]:
        return self._bench.runners.overlays

    def source(self, version: str) -> Source:
        """Of the file that holds it."""
        return self.sandbox.read(self.symbols[version].path, self.overlays[version])

    def imports_in(self, version: str, given: Input) -> list[str]:
        return self._bench.present[version].lines(given)

    def only(self, versions: Sequence[str]) -> "Function":
        """The same function, without the cost of running the other versions."""
        present = {name: own for name, own in self._bench.present.items() if name in versions}
        missing = {name: why for name, why in self.missing.items() if name in versions}
        return replace(self, _bench=replace(self._bench, present=present, missing=missing))

    def under_scrutiny(self, focus: Sequence[Statement] = ()) -> "Function":
        """Outcomes then also hold output, warnings, globals, and the lines of `focus` that ran."""
        present = {
            name: own._replace(
                scrutiny={"globals": self.globals, "traced": traced_spans(focus, name)}
            )
            for name, own in self._bench.present.items()
        }
        return replace(self, _bench=replace(self._bench, present=present), focus=focus)

    def inputs(self, count: int = 100) -> list[Input]:
        return list(self.plan.inputs(count))

    def run(self, inputs: Sequence[Input], seconds: float = 10) -> list[Row]:
        """A row for each input that there is time for, without what changes from run to run."""
        deadline = time.monotonic() + seconds
        rows: list[Row] = []
        for start in range(0, len(inputs), _BATCH):
            batch = self._bench.rows(inputs[start : start + _BATCH], deadline)
            rows += self._bench.settled(batch, deadline)
        return rows

    def find(self, test: Test, count: int = 100, seconds: float = 10) -> Found:
        """The first finding among that many inputs, made as simple as time allows."""
        breeding = Breeding()

        def noting(row: Row) -> bool:
            breeding.note(row)
            return test(row)

        return self.find_among(breeding.bred(self.plan.inputs(count)), noting, seconds)

    def find_among(self, inputs: Iterable[Input], test: Test, seconds: float) -> Found:
        deadline = time.monotonic() + seconds
        found = Found()
        for first in self._first_runs(inputs, deadline):
            is_repeated = test(first) or found.tried < _ALWAYS_REPEATED or found.masked
            row = next(self._bench.settled([first], deadline), None) if is_repeated else first
            if row and test(row):
                row = self._confirmed(row, test, deadline)
            if row is None:
                is_new = test(replace(first, masked=frozenset(found.masked)))
                found.unconfirmed = first if is_new else None
                break
            found.count(row)
            if test(row):
                found.row = row
                break
        return found

    def confirm(self, given: Input, test: Test, seconds: float = 10) -> Row | None:
        """The finding that an input from elsewhere leads to, if it really is one."""
        deadline = time.monotonic() + seconds
        for row in filter(test, self._bench.settled(self._bench.rows([given], deadline), deadline)):
            if (confirmed := self._confirmed(row, test, deadline)) and test(confirmed):
                return confirmed
        return None

    def _first_runs(self, inputs: Iterable[Input], deadline: float) -> Iterator[Row]:
        costs, size = Costs(), 1  # Batches grow while nothing times out.
        inputs = filter(costs.allow, inputs)
        while time.monotonic() < deadline and (batch := list(islice(inputs, size))):
            rows = self._bench.rows(batch, deadline)
            for row in rows:
                costs.note(row)
                yield row
            is_slow = any(o.kind == "timeout" for row in rows for o in row.outcomes.values())
            size = 1 if is_slow else min(size + 1, _BATCH)

    def _confirmed(self, row: Row, test: Test, deadline: float) -> Row | None:
        """The replayed row, which may no longer be a finding. None if time ran out."""
        simplest = self._shrunk(row, test, (time.monotonic() + deadline) / 2)
        replayed = None
        for replayed in self._bench.replayed([simplest, row], test, deadline):
            if test(replayed):
                break
        return replayed

    def _shrunk(self, row: Row, test: Test, deadline: float) -> Row:
        tried, fixed = {row.input}, self.plan.fixed_values
        while len(tried) < _MOST_SHRINKS:
            untried = (given for given in simpler_inputs(row.input, fixed) if given not in tried)
            if not (rows := self._bench.rows(list(islice(untried, _BATCH // 2)), deadline)):
                break
            for simpler in rows:
                tried.add(simpler.input)
                # Or it would slip into a duller finding: an input that merely does not fit.
                if _unfit(simpler) != _unfit(row) or not test(simpler):
                    continue
                if passing := next(filter(test, self._bench.settled([simpler], deadline)), None):
                    row = passing
                    break
        return row


def _unfit(row: Row) -> set[str]:
    return {name for name, outcome in row.outcomes.items() if outcome.kind == "unfit"}
