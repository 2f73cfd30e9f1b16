"""Breeding patches of several edits from the single edits that got somewhere."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate, Edit
from stemma.synthesis.code.module import header_lines
from stemma.synthesis.judge import Judge, Ruling, progress
from stemma.verify.testing import Outcome

_POPULATION = 16
_NEWCOMERS = 10
_PARENTS = 4
_MUTANTS_EACH = 20
_MOST_EDITS = 4
_TESTS_SAMPLED = 24


class Member(NamedTuple):
    candidate: Candidate
    fitness: float
    test: str
    """One that it still fails."""
    outcome: Outcome
    promise: float


def fitness(tests_passed: float, counterexamples_avoided: float, nodes: int) -> float:
    """The first two are shares, from 0 to 1."""
    return 0.5 * tests_passed + 0.4 * counterexamples_avoided - 0.1 * min(1, nodes / 100)


class Population:
    def __init__(self, judge: Judge, baseline: Baseline) -> None:
        self._judge, self._baseline = judge, baseline
        self._random = random.Random(0)
        self._hopefuls: list[tuple[float, Ruling]] = []
        self._members: list[Member] = []
        self._born: dict[object, Outcome] = {}
        """For each child, what came of its first test in its parent."""

    def consider(self, ruling: Ruling) -> None:
        """A refuted candidate may still be part of the answer."""
        if ruling.test is None or ruling.outcome.status != "failed":
            return
        before = self._baseline.outcomes[ruling.test]
        if not ruling.passed:
            before = self._born.get(ruling.candidate.splices, before)
        gain = progress(before, ruling.outcome) if not before.has_passed else 0
        if ruling.passed or gain:
            self._hopefuls.append((min(ruling.passed, 3) + gain, ruling))

    def breed(self, pool: Sequence[Edit]) -> list[Candidate]:
        """The next generation. Mutations draw on the pool."""
        self._admit()
        children: list[Candidate] = []
        for parent in self._parents():
            mates = [member.candidate.edits for member in self._members]
            mates += [ruling.candidate.edits for _, ruling in self._hopefuls[:_MUTANTS_EACH]]
            children += islice(self._children(parent, mates), _MUTANTS_EACH // 2)
            mutations = [(edit,) for edit in self._mutations(parent, pool)]
            children += islice(self._children(parent, mutations), _MUTANTS_EACH)
        return children

    def _admit(self) -> None:
        self._hopefuls.sort(key=lambda hopeful: hopeful[1].candidate.cost / 4 - hopeful[0])
        for promise, ruling in self._hopefuls[:_NEWCOMERS]:
            assert ruling.test
            self._members.append(
                Member(
                    ruling.candidate, self._fitness(ruling), ruling.test, ruling.outcome, promise
                )
            )
        del self._hopefuls[:_NEWCOMERS]
        self._members.sort(key=lambda m: m.candidate.cost / 200 - m.promise / 50 - m.fitness)
        del self._members[_POPULATION:]

    def _fitness(self, ruling: Ruling) -> float:
        tests = self._judge.plan(ruling.candidate)[:_TESTS_SAMPLED]
        outcomes = self._judge.outcomes(ruling.candidate, tests)
        passed = {test for test, outcome in outcomes.items() if outcome.has_passed}
        refuting = {*self._baseline.failing, *self._judge.counterexamples} & {*tests}
        avoided = len(passed & refuting) / len(refuting) if refuting else 1
        return fitness(len(passed) / len(tests), avoided, ruling.candidate.size)

    def _parents(self) -> list[Member]:
        """The best, and the winners of some tournaments."""
        ranks = range(len(self._members))
        drawn = [min(self._random.choices(ranks, k=3)) for _ in ranks[: _PARENTS - 1]]
        return [self._members[rank] for rank in [*ranks[:1], *drawn]]

    def _mutations(self, parent: Member, pool: Sequence[Edit]) -> list[Edit]:
        """Edits of what its failing test runs. A mistake is often made twice, so twins go first."""
        own = parent.candidate.edits
        habits = {(edit.family, edit.splices[0].text[:6]) for edit in own}
        owners = {edit.suspect.owner for edit in own}

        def cost(edit: Edit) -> float:
            suspect = edit.suspect
            is_run = self._baseline.runs(
                parent.test, suspect.module.path, header_lines(suspect.statement)
            )
            is_twin = (edit.family, edit.splices[0].text[:6]) in habits and suspect.owner in owners
            return edit.cost + suspect.cost / 2 + 3 * (not is_run) - 3 * is_twin

        return sorted(pool, key=cost)

    def _children(self, parent: Member, gifts: Sequence[Sequence[Edit]]) -> Iterator[Candidate]:
        for gift in gifts:
            edits = tuple(dict.fromkeys([*parent.candidate.edits, *gift]))
            child = Candidate(edits, lead=parent.test, isolation=parent.candidate.isolation)
            is_new = len(parent.candidate.edits) < len(edits) and child.splices not in self._born
            if is_new and len(edits) <= _MOST_EDITS and child.is_coherent:
                self._born[child.splices] = parent.outcome
                yield child
