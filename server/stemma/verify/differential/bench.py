"""From inputs to rows, telling what a version does from what chance or the clock does."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome, Row, unstable_routes
from stemma.verify.differential.runners import CPU_SECONDS, Imports, Runners

_RANDOM_REPEATS = 12
_SECONDS_FOR_REPEATS = 2
_PATIENT_CPU_SECONDS = 5 * CPU_SECONDS


@dataclass(frozen=True)
class Bench:
    """Whatever the deadline does not allow is left out of a result."""

    runners: Runners
    present: Mapping[str, Imports]
    missing: Mapping[str, str]

    def rows(
        self, inputs: Sequence[Input], deadline: float, cpu_seconds: float = CPU_SECONDS
    ) -> list[Row]:
        """One run each. Every version gets the same seed for `random`."""
        absent = {name: Outcome("unfit", detail=why) for name, why in self.missing.items()}
        runs = self.runners.run(self.present, inputs, deadline, 0, cpu_seconds)
        order = [name for name in self.runners.overlays if name in self.present or name in absent]
        return [
            Row(given, {name: (outcomes | absent)[name] for name in order})
            for given, outcomes in zip(inputs, runs, strict=False)
        ]

    def settled(self, rows: Iterable[Row], deadline: float) -> Iterator[Row]:
        """The rows after more runs with other seeds, which mask what is not repeatable."""
        for row in rows:
            kinds = {outcome.kind for outcome in row.outcomes.values()} - {"unfit"}
            if "timeout" in kinds and len(kinds) > 1:
                if not (patient := self.rows([row.input], deadline, _PATIENT_CPU_SECONDS)):
                    return
                row = patient[0]
            is_random = any(outcome.is_random for outcome in row.outcomes.values())
            for seed in range(1, 1 + (_RANDOM_REPEATS if is_random else 1)):
                if not (repeated := self._repeated(self.runners, row, deadline, seed)):
                    return
                row = repeated
            yield row

    def replayed(
        self, rows: Iterable[Row], test: Callable[[Row], bool], deadline: float
    ) -> Iterator[Row]:
        """Only new processes show what varies with the process, as addresses and start times do.

        Among hundreds of inputs a coin falls alike a few times, so a finding is run many times.
        """
        with Runners(self.runners.sandbox, self.runners.overlays, self.runners.job) as fresh:
            for row in rows:
                if not (replayed := self._repeated(fresh, row, deadline, 0)):
                    return
                until = min(deadline, time.monotonic() + _SECONDS_FOR_REPEATS)
                for _ in range(_RANDOM_REPEATS):
                    if not (
                        test(replayed) and (again := self._repeated(fresh, replayed, until, 0))
                    ):
                        break
                    replayed = again
                yield replayed

    def _repeated(self, runners: Runners, row: Row, deadline: float, seed: int) -> Row | None:
        finished = {
            name: imports
            for name, imports in self.present.items()
            if row.outcomes[name].kind != "timeout"
        }
        for again in runners.run(finished, [row.input], deadline, seed, _PATIENT_CPU_SECONDS):
            routes = {name: unstable_routes([row.outcomes[name], again[name]]) for name in again}
            unsteady = row.unsteady.union(name for name in routes if routes[name])
            return Row(row.input, row.outcomes, row.masked.union(*routes.values()), unsteady)
        return None
