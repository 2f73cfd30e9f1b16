"""Running candidates against the tests. A test that refutes one is tried early on the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Outcome, Runner, Splice, Trial

_SCREENING_TESTS = 3
_LEAST_SECONDS = 0.02
_SLACK = 4


class Ruling(NamedTuple):
    candidate: Candidate
    passed: int
    """How many tests it passed before the one below."""
    test: str | None
    """The first that it did not pass, if any."""
    outcome: Outcome


class Judge:
    def __init__(self, runner: Runner, baseline: Baseline) -> None:
        self._runner, self._baseline = runner, baseline
        self.counterexamples: Counter[str] = Counter()
        """How many candidates each test refuted that had passed another."""
        self._failing = {test: rank for rank, test in enumerate(baseline.failing)}
        self._seconds = {
            test: 0 if outcome.status == "timeout" else outcome.seconds
            for test, outcome in baseline.outcomes.items()
        }
        self._affected: dict[object, list[str]] = {}
        self._stands_alone: dict[str, bool] = {}

    def rule(self, candidates: Sequence[Candidate]) -> Iterator[Ruling]:
        """Most fall at the first test, so only those that pass a few are sent all of them."""
        plans: dict[object, list[str]] = {}
        firsts = []
        for candidate in candidates:
            key = candidate.lead, *(edit.suspect.owner for edit in candidate.edits)
            if key not in plans:
                plans[key] = self.plan(candidate)[:_SCREENING_TESTS]
            firsts.append(plans[key])
        trials = [self._trial(c, tests) for c, tests in zip(candidates, firsts, strict=True)]
        screened = list(self._runner.attempt(trials))
        for candidate, tests, outcomes in zip(candidates, firsts, screened, strict=True):
            ruling = self._ruling(candidate, tests, outcomes)
            while ruling.test is None or not self._is_fair(ruling.test):
                if (plan := self.plan(candidate)) == tests:
                    break
                tests = plan
                (outcomes,) = self._runner.attempt([self._trial(candidate, tests)])
                ruling = self._ruling(candidate, tests, outcomes)
                if ruling.test is None:
                    break
            if ruling.test and ruling.passed:
                self.counterexamples[ruling.test] += 1
            yield ruling

    def plan(self, candidate: Candidate) -> list[str]:
        """The failing tests and those that the candidate could break, the most telling first."""
        affected = {t: None for edit in candidate.edits for t in self._affected_by(edit.suspect)}
        tests = [t for t in (*affected, *self._failing) if self._stands_alone.get(t, True)]
        lead = candidate.lead or tests[0]

        def order(test: str) -> tuple[bool, bool, int]:
            return test != lead, self._is_slow(test), -self.counterexamples[test]

        return sorted(dict.fromkeys(tests), key=order)

    def outcomes(self, candidate: Candidate, tests: Sequence[str]) -> dict[str, Outcome]:
        """Not stopping at a failure, but at a time-out."""
        (found,) = self._runner.attempt([self._trial(candidate, tests)._replace(stops_early=False)])
        return dict(zip(tests, found, strict=False))

    def measure(self, suspect: Suspect, splices: Sequence[Splice]) -> float | None:
        """By how much the first assertion on numbers is off, with these splices."""
        before = self._baseline.outcomes
        test = next((t for t in self._failing if before[t].gap and self._runs(t, suspect)), None)
        if test is None:
            return None
        trial = Trial([(test, self.limit(test))], splices, is_fresh=suspect.reach is None)
        ((outcome,),) = self._runner.attempt([trial])
        return outcome.gap if outcome.frames[:1] == before[test].frames[:1] else None

    def is_all_that_is_left(self, ruling: Ruling) -> bool:
        """Whether it has passed every test but those that are known to be slow, or to hang."""
        return ruling.test is not None and self._is_slow(ruling.test)

    def limit(self, test: str) -> float:
        return _LEAST_SECONDS + _SLACK * self._seconds[test]

    def _affected_by(self, suspect: Suspect) -> list[str]:
        if suspect.owner not in self._affected:
            passing = sorted(self._baseline.passing, key=self._seconds.__getitem__)
            tests = (*self._failing, *passing)
            self._affected[suspect.owner] = [test for test in tests if self._runs(test, suspect)]
        return self._affected[suspect.owner]

    def _runs(self, test: str, suspect: Suspect) -> bool:
        return not suspect.reach or self._baseline.runs(test, suspect.module.path, suspect.reach)

    def _is_slow(self, test: str) -> bool:
        is_unknown = self._baseline.outcomes[test].status == "timeout" and not self._seconds[test]
        return is_unknown or self._seconds[test] > 0.1

    def _trial(self, candidate: Candidate, tests: Sequence[str]) -> Trial:
        steps = [(test, self.limit(test) * candidate.patience) for test in tests]
        return Trial(steps, candidate.splices, is_fresh=candidate.is_fresh)

    def _ruling(self, candidate: Candidate, tests: list[str], outcomes: list[Outcome]) -> Ruling:
        for count, (test, outcome) in enumerate(zip(tests, outcomes, strict=False)):
            if not outcome.has_passed:
                return Ruling(candidate, count, test, outcome)
            if test in self._failing:  # Now we know how long it takes to pass.
                self._seconds[test] = max(self._seconds[test], outcome.seconds)
        return Ruling(candidate, len(outcomes), None, outcomes[-1])

    def _is_fair(self, test: str) -> bool:
        """A test that needs others to run before it would refute everything."""
        if test not in self._failing and test not in self._stands_alone:
            alone = self._runner.run(1 + self.limit(test), [test])[test]
            self._stands_alone[test] = alone.has_passed
            self._seconds[test] = max(self._seconds[test], alone.seconds)
        return self._stands_alone.get(test, True)


def progress(before: Outcome, after: Outcome) -> float:
    """From 0 to 1, how much nearer to passing a test has come that still fails."""
    if after.status != "failed" or not (before.frames and after.frames):
        return 0
    if after.frames[0] != before.frames[0]:
        return float(after.frames[0] > before.frames[0])
    if before.gap and after.gap:
        return max(0, 1 - abs(after.gap / before.gap)) / 2
    if before.texts and after.texts:
        old, new = (SequenceMatcher(None, a, b).ratio() for a, b in (before.texts, after.texts))
        return max(0, new - old)
    return 0.05 * (after.error == "AssertionError" != before.error)
