"""What a candidate does to the tests that passed already, although they do not notice."""

from collections.abc import Sequence
from typing import NamedTuple

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.code.module import Function, header_lines
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Call, Probe, Runner, Splice, Trial

_TESTS_SAMPLED = 16
_QUICK_SECONDS, _LIMIT_SECONDS, _SAMPLE_SECONDS = 0.05, 0.5, 0.3


class Disturbance(NamedTuple):
    """Of the passing tests that run an edit, those in which its function computes otherwise."""

    changed: int = 0
    sampled: int = 0
    total: int = 0

    @property
    def share(self) -> float:
        return self.changed / self.sampled if self.sampled else 0


class Behaviour:
    def __init__(self, runner: Runner, baseline: Baseline) -> None:
        self._runner, self._baseline = runner, baseline
        self._before: dict[tuple[Probe, str], list[Call] | None] = {}
        """None where it changes from run to run."""

    def disturbance(self, candidate: Candidate) -> Disturbance:
        suspect, baseline = candidate.edits[0].suspect, self._baseline
        if not (probe := probe_of(suspect)) or candidate.is_fresh or not self._runner.forks:
            return Disturbance()
        running = tests_through(suspect, baseline.passing, baseline)
        if candidate.edits[0].reverses:
            return Disturbance(len(running), len(running), len(running))
        quick = [test for test in running if baseline.outcomes[test].seconds < _QUICK_SECONDS]
        sample = quick[:: len(quick) // _TESTS_SAMPLED + 1]
        if new := [test for test in sample if (probe, test) not in self._before]:
            first, second = self._calls(probe, new), self._calls(probe, new)
            for test in new:
                is_steady = first.get(test) == second.get(test)
                self._before[probe, test] = first.get(test) if is_steady else None
        steady = [test for test in sample if self._before[probe, test]]
        after = self._calls(probe, steady, candidate.splices) if steady else {}
        changed = sum(calls != self._before[probe, test] for test, calls in after.items())
        return Disturbance(changed, len(after), len(running))

    def _calls(
        self, probe: Probe, tests: list[str], splices: Sequence[Splice] = ()
    ) -> dict[str, list[Call]]:
        steps = [(test, _LIMIT_SECONDS) for test in tests]
        trial = Trial(steps, splices, probe, stops_early=False, seconds=_SAMPLE_SECONDS)
        outcomes = zip(tests, next(self._runner.attempt([trial])), strict=False)
        return {test: outcome.calls for test, outcome in outcomes if outcome.has_passed}


def probe_of(suspect: Suspect) -> Probe | None:
    function = suspect.owner
    if not (suspect.reach and isinstance(function, Function)):
        return None
    first = min(node.lineno for node in (function, *function.decorator_list))
    return Probe(suspect.module.path, function.name, first)


def tests_through(suspect: Suspect, tests: Sequence[str], baseline: Baseline) -> list[str]:
    """Those that are known to run the statement."""
    path, lines = suspect.module.path, header_lines(suspect.statement)
    return [t for t in tests if t in baseline.coverage and baseline.runs(t, path, lines)]
