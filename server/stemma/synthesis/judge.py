"""Running candidates against the tests. A test that refutes one is tried early on the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Outcome, Runner, Splice, Trial, Watch

_SCREENING_TESTS = 3
_LEAST_SECONDS = 0.02
_SLACK = 4
_PASSING_SECONDS = 0.7
"""For the passing tests of one candidate. The vetting of a finalist runs the rest."""
_TRACED_SECONDS = 1.0
_ENDING = ("passed", "failed")


class Ruling(NamedTuple):
    candidate: Candidate
    passed: int
    """How many tests it passed before the one below."""
    test: str | None
    """The first that it did not pass, if any."""
    outcome: Outcome
    has_shared: bool = False
    """Whether other candidates ran in its process before it."""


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
        self._repeated: dict[str, dict[str, frozenset[int]]] = {}
        self._passing = set(baseline.passing)
        self._found_fair: set[object] = set()

    def rule(self, candidates: Sequence[Candidate]) -> Iterator[Ruling]:
        """Most fall at the first test, so only those that pass a few are sent all of them."""
        plans: dict[object, list[str]] = {}
        groups: dict[bool, list[tuple[Candidate, list[str]]]] = {True: [], False: []}
        for candidate in candidates:
            key = candidate.lead, *(edit.suspect.owner for edit in candidate.edits)
            if key not in plans:
                plans[key] = self._screening(candidate)
            groups[self._may_share(candidate, plans[key][0])].append((candidate, plans[key]))
        for share, group in groups.items():
            trials = [self._trial(candidate, tests) for candidate, tests in group]
            screened = list(self._runner.attempt(trials, share=share)) if trials else []
            for (candidate, tests), outcomes in zip(group, screened, strict=True):
                ruling = self._ruling(candidate, tests, outcomes)._replace(has_shared=share)
                if ruling.test is None or not self._is_fair(ruling.test, tests):
                    ruling = self._rule_on_all(candidate)
                if ruling.test and ruling.passed:
                    self.counterexamples[ruling.test] += 1
                yield ruling

    def plan(self, candidate: Candidate) -> list[str]:
        """The failing tests and those that the candidate could break, the most telling first."""
        if self._baseline.depends_on_order:
            return self._in_order()
        affected = self._affected_by_any(candidate)
        tests = [*affected, *(test for test in self._failing if test not in candidate.leaves)]
        lead = candidate.lead or tests[0]

        def order(test: str) -> tuple[bool, bool, bool, int]:
            is_slow = self._is_slow(test)
            return test != lead, test not in affected, is_slow, -self.counterexamples[test]

        return sorted(dict.fromkeys(tests), key=order)

    def outcomes(self, candidate: Candidate, tests: Sequence[str]) -> dict[str, Outcome]:
        """Not stopping at a failure, but at a time-out."""
        (found,) = self._runner.attempt([self._trial(candidate, tests)._replace(stops_early=False)])
        return dict(zip(tests, found, strict=False))

    def coverage(self, candidate: Candidate) -> dict[str, Outcome]:
        """Its tests, traced, as far as they are quick."""
        known = self._baseline.coverage
        quick = [test for test in self.plan(candidate) if test in known or not self._is_slow(test)]
        tests = self._within(_TRACED_SECONDS, quick)
        if candidate.is_fresh or not tests:
            return {}
        trial = self._trial(replace(candidate, patience=10), tests)
        watch = Watch(tuple(edit.path for edit in candidate.file_edits))
        (outcomes,) = self._runner.attempt([trial._replace(watch=watch)])
        return dict(zip(tests, outcomes, strict=False)) if outcomes[-1].has_passed else {}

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

    def left_by(self, ruling: Ruling) -> tuple[str, ...]:
        """The other failing tests, if it passed all that run it. They may have another cause."""
        if not ruling.passed or self._baseline.depends_on_order:
            return ()
        affected = self._affected_by_any(ruling.candidate)
        if not affected.keys() <= {*self.plan(ruling.candidate)[: ruling.passed]}:
            return ()
        return tuple(test for test in self._failing if test not in affected)

    def limit(self, test: str) -> float:
        return _LEAST_SECONDS + _SLACK * self._seconds[test]

    def _in_order(self) -> list[str]:
        return [t for t in self._baseline.outcomes if t in self._failing or t in self._passing]

    def _screening(self, candidate: Candidate) -> list[str]:
        tests = self.plan(candidate)
        if not self._baseline.depends_on_order:
            return tests[:_SCREENING_TESTS]
        first_failing = next(test for test in tests if test in self._failing)
        lead = candidate.lead if candidate.lead in tests else first_failing
        return [lead] if lead in self._baseline.fails_alone else tests[: tests.index(lead) + 1]

    def _rule_on_all(self, candidate: Candidate) -> Ruling:
        tests = self.plan(candidate)
        (outcomes,) = self._runner.attempt([self._trial(candidate, tests)])
        ruling = self._ruling(candidate, tests, outcomes)
        is_fair = ruling.test is None or self._is_fair(ruling.test, tests)
        return ruling if is_fair else self._rule_on_all(candidate)

    def _may_share(self, candidate: Candidate, lead: str) -> bool:
        """Only if the test runs the edited lines again, and fails alike, when it is repeated."""
        if candidate.isolation != "none" or not self._runner.forks:
            return False
        if self._baseline.depends_on_order and lead not in self._baseline.fails_alone:
            return False
        if lead not in self._repeated:
            trial = Trial([(lead, 0.1 + 3 * self.limit(lead))], watch=Watch())
            (first,), (second,) = self._runner.attempt([trial, trial], share=True)
            is_alike = (first.status, first.frames[:1]) == (second.status, second.frames[:1])
            self._repeated[lead] = second.lines if is_alike else {}
        suspects = (edit.suspect for edit in candidate.edits)
        lines = self._repeated[lead]
        return all(
            not lines.get(s.module.path, frozenset()).isdisjoint(s.reach or ()) for s in suspects
        )

    def _affected_by_any(self, candidate: Candidate) -> dict[str, None]:
        return {test: None for edit in candidate.edits for test in self._affected_by(edit.suspect)}

    def _affected_by(self, suspect: Suspect) -> list[str]:
        if suspect.owner not in self._affected:
            passing = [test for test in self._baseline.passing if self._runs(test, suspect)]
            passing.sort(key=lambda t: (t not in self._baseline.coverage, self._seconds[t]))
            failing = [test for test in self._failing if self._runs(test, suspect)]
            self._affected[suspect.owner] = failing + self._within(_PASSING_SECONDS, passing)
        return self._affected[suspect.owner]

    def _within(self, seconds: float, tests: list[str]) -> list[str]:
        spent = accumulate(self._seconds[test] for test in tests)
        return [test for test, total in zip(tests, spent, strict=True) if total <= seconds]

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

    def _is_fair(self, test: str, tests: list[str]) -> bool:
        """Whether the original passes the test in this order. If not, we keep to the file's."""
        key = test, tests[0], self._baseline.depends_on_order
        if test in self._failing or key in self._found_fair:
            return True
        so_far = tests[: tests.index(test) + 1]
        outcome = next(self._runner.attempt([self._original(so_far)]))[-1]
        self._seconds[test] = max(self._seconds[test], outcome.seconds)
        if outcome.has_passed or outcome.status == "timeout":
            self._found_fair.add(key)
            return True
        if so_far == self._in_order()[: len(so_far)]:  # So it is flaky.
            self._passing.discard(test)
            self._baseline.flaky += {test} - {*self._baseline.flaky}
        self._baseline.depends_on_order = True
        return False

    def _original(self, tests: list[str]) -> Trial:
        ending = [test for test in tests if self._baseline.outcomes[test].status in _ENDING]
        return Trial([(test, 0.2 + self.limit(test)) for test in ending], stops_early=False)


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
