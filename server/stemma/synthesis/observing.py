"""Tracing the values at suspect statements, no sooner than an edit needs them."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from stemma.synthesis.baseline import Baseline, trace
from stemma.synthesis.code.module import header_lines
from stemma.synthesis.code.site import Clues, Observations, Site
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Outcome, Runner, Watch

_FAILING_OBSERVED, _PASSING_OBSERVED = 4, 12
_TEST_SECONDS = 0.04
_STATEMENTS_AT_ONCE = 150
_ALMOST_AS_SUSPECT = 1.5


class Observer:
    def __init__(
        self, runner: Runner, baseline: Baseline, suspects: Sequence[Suspect], clues: Clues
    ) -> None:
        self._runner, self._baseline, self._clues = runner, baseline, clues
        self.by_owner: dict[ast.AST, list[Suspect]] = defaultdict(list)
        """The most suspect first, among the functions and within each."""
        for suspect in suspects:
            self.by_owner[suspect.owner].append(suspect)
        self._seen: dict[ast.AST, Observations] = {}
        self._sites: dict[ast.AST, Site] = {}

    def site(self, suspect: Suspect) -> Site:
        if suspect.owner not in self._seen:
            self._observe(self._company(suspect))
        if (node := suspect.statement) not in self._sites:
            self._sites[node] = Site(suspect.module, node, self._clues, self._seen[suspect.owner])
        return self._sites[node]

    def _company(self, suspect: Suspect) -> list[list[Suspect]]:
        """Its function, and others of its file that are due soon. One run serves them all."""
        groups = [self.by_owner[suspect.owner]]
        for owner, others in self.by_owner.items() if suspect.reach else ():
            first = others[0]
            is_due = first.reach and first.cost <= suspect.cost + _ALMOST_AS_SUSPECT
            is_new = owner is not suspect.owner and owner not in self._seen
            has_room = sum(map(len, groups)) + len(others) <= _STATEMENTS_AT_ONCE
            if is_due and is_new and has_room and first.module is suspect.module:
                groups.append(others)
        return groups

    def _observe(self, groups: list[list[Suspect]]) -> None:
        watch = _watch([suspect for group in groups for suspect in group])
        traced: dict[str, Outcome] = {}
        for group in groups:
            tests = self._affordable(
                self._running(self._baseline.telling, group), _FAILING_OBSERVED
            )
            for test in tests:
                traced[test] = traced.get(test) or trace(self._runner, self._baseline, test, watch)
            failing = [_within(traced[test], group) for test in tests]
            self._seen[group[0].owner] = Observations(failing, partial(self._passing, group))

    def _passing(self, group: list[Suspect]) -> list[Outcome]:
        baseline, path = self._baseline, group[0].module.path

        def order(test: str) -> tuple[bool, int]:
            shared = sum(baseline.runs(test, path, header_lines(s.statement)) for s in group)
            return baseline.outcomes[test].seconds > _TEST_SECONDS / 4, -shared

        tests = self._running([t for t in baseline.passing if t in baseline.coverage], group)
        tests = self._affordable(sorted(tests, key=order), _PASSING_OBSERVED)
        return list(self._runner.run(0.15, tests, _watch(group)).values())

    def _running(self, tests: list[str], group: list[Suspect]) -> list[str]:
        path, reach = group[0].module.path, group[0].reach
        return [test for test in tests if reach and self._baseline.runs(test, path, reach)]

    def _affordable(self, tests: list[str], most: int) -> list[str]:
        spent = accumulate((self._baseline.outcomes[test].seconds for test in tests), initial=0.0)
        return [t for t, before in zip(tests[:most], spent, strict=False) if before < _TEST_SECONDS]


def _watch(suspects: Sequence[Suspect]) -> Watch:
    spans = [header_lines(suspect.statement) for suspect in suspects]
    return Watch((suspects[0].module.path,), tuple((span[0], span[-1]) for span in spans))


def _within(outcome: Outcome, group: list[Suspect]) -> Outcome:
    lines = {suspect.statement.lineno for suspect in group}
    visits = {line: seen for line, seen in outcome.visits.items() if line in lines}
    return Outcome(outcome.status, visits=visits, members=outcome.members)
