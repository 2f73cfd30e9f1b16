"""The counterexample-guided search for candidates that pass the tests."""

import ast
import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.synthesis.agenda import Agenda
from stemma.synthesis.baseline import Baseline
from stemma.synthesis.beliefs import ONE_EDIT, Beliefs, FailureClass, classify
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.clues import observe
from stemma.synthesis.code.site import Clues, Observations, Site
from stemma.synthesis.genetic import Population
from stemma.synthesis.judge import Judge, Ruling, progress
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Runner

_BATCH = 24
_ROUND = 200
_FUNCTIONS_BELIEVED = 12
_FRESH_DELAY = 3.5
_PATIENCE_STEP, _MOST_PATIENCE = 15, 300
_RIVALS_COST, _RIVALS_EACH_COST = 2.0, 90


class Search:
    def __init__(
        self,
        runner: Runner,
        baseline: Baseline,
        suspects: Sequence[Suspect],
        clues: Clues,
        beliefs: Beliefs,
        job: Job,
    ) -> None:
        self._runner, self._baseline, self._clues = runner, baseline, clues
        self._beliefs, self._job = beliefs, job
        self.tried: Counter[str] = Counter()
        self.finalists: list[Candidate] = []
        """They pass every test that they affect. Take out those that turn out wrong."""
        self.judge = Judge(runner, baseline)
        self._population = Population(self.judge, baseline)
        self._by_owner: dict[ast.AST, list[Suspect]] = defaultdict(list)
        for suspect in suspects:
            self._by_owner[suspect.owner].append(suspect)
        self._observed: dict[ast.AST, Observations] = {}
        self._sites: dict[ast.AST, Site] = {}
        self._round: list[Ruling] = []
        self._children: list[Candidate] = []
        self._presume()
        self._agenda = Agenda(suspects, beliefs, self._site, self.judge.measure)
        self.is_exhausted = False

    def run(self, deadline: float, rivals_seconds: float) -> None:
        """Until there is a finalist, and then for a while in case there is a better one."""
        last_try = math.inf
        while time.monotonic() < deadline and not self.is_exhausted:
            if self.finalists:
                # The less natural the best one is, the longer we look for a rival.
                best = min(self.finalists, key=lambda finalist: finalist.cost)
                effort = _RIVALS_EACH_COST * sum(edit.cost for edit in best.edits) ** 1.3
                last_try = min(last_try, self.tried.total() + effort)
                deadline = min(deadline, time.monotonic() + rivals_seconds)
                is_past = self._agenda.next_cost > best.cost + _RIVALS_COST
                if is_past or self.tried.total() >= last_try:
                    return
            self._step()

    def try_out(self, candidates: Sequence[Candidate]) -> None:
        for ruling in self.judge.rule(candidates):
            candidate = ruling.candidate
            if not candidate.delay:
                is_bred = len(candidate.edits) > 1
                self.tried["combination" if is_bred else candidate.edits[0].family] += 1
            if ruling.test is None:
                self.finalists.append(self._without_spare_edits(candidate))
            elif not self._postpone(ruling):
                self._population.consider(ruling)
                self._round.append(ruling)

    def _step(self) -> None:
        found = f", {len(self.finalists)} pass" if self.finalists else ""
        self._job.report(f"Tried {counted(self.tried.total(), 'candidate')}{found}")
        size = _BATCH if self._runner.forks else 1
        if self._children and not self.finalists:
            batch, self._children = self._children[:size], self._children[size:]
        else:
            batch = self._agenda.take(size)
        self.try_out(batch)
        is_dry = not batch and self._agenda.next_cost == math.inf
        if len(self._round) >= _ROUND or is_dry:
            self._end_round(is_dry)
            self.is_exhausted = is_dry and (bool(self.finalists) or not self._children)

    def _end_round(self, is_dry: bool) -> None:
        self._beliefs.round += 1
        if not self.finalists:
            self._beliefs.revise(*self._diagnosis())
            if is_dry:
                self._beliefs.retract([ONE_EDIT], "underfit", "Every single edit was tried.")
            self._agenda.reorder()
            if not self._beliefs.holds(ONE_EDIT) and not self._children:
                self._children = self._population.breed(self._agenda.edits)
        self._round.clear()

    def _diagnosis(self) -> tuple[FailureClass, str]:
        """What the round's failures have in common."""
        before, tried = self._baseline.outcomes, counted(len(self._round), "candidate")
        refuted = [(r, before[r.test]) for r in self._round if r.test]
        if self._beliefs.holds(ONE_EDIT) and self.tried.total() > 2 * _ROUND:
            for ruling, was in refuted:
                is_half_way = ruling.passed >= len(self._baseline.failing) / 2
                if was.has_failed and (is_half_way or progress(was, ruling.outcome) == 1):
                    return "drift", f"{ruling.candidate} got part of the way, up to {ruling.test}."
        if self._beliefs.round % 2:
            for ruling, was in refuted:
                if was.has_passed and ruling.passed >= len(self._baseline.failing):
                    return "overfit", f"{ruling.candidate} passed, but broke {ruling.test}."
        return "underfit", f"None of {tried} passed the tests."

    def _postpone(self, ruling: Ruling) -> bool:
        """Queue it again if it needs a fresh process, or might pass given more time."""
        candidate, status = ruling.candidate, ruling.outcome.status
        if status == "unswappable":
            self._agenda.add(replace(candidate, is_fresh=True, delay=_FRESH_DELAY))
        elif status == "timeout" and candidate.patience * _PATIENCE_STEP < _MOST_PATIENCE:
            is_last_hurdle = ruling.passed >= 3 and self.judge.is_all_that_is_left(ruling)
            delay = candidate.delay + (0.1 if is_last_hurdle else 3 if ruling.passed else 5)
            patience = candidate.patience * _PATIENCE_STEP
            self._agenda.add(replace(candidate, patience=patience, delay=delay))
        else:
            return False
        return True

    def _without_spare_edits(self, candidate: Candidate) -> Candidate:
        for edit in candidate.edits if len(candidate.edits) > 2 else ():
            fewer = replace(candidate, edits=tuple(e for e in candidate.edits if e is not edit))
            if len(fewer.edits) > 1 and next(self.judge.rule([fewer])).test is None:
                candidate = fewer
        return candidate

    def _presume(self) -> None:
        for suspects in list(self._by_owner.values())[:_FUNCTIONS_BELIEVED]:
            worst = suspects[0]
            evidence = f"Its most suspect line, {worst.statement.lineno}, is {worst.reason}."
            self._beliefs.presume_sound(worst.symbol, worst.cost, evidence)
        self._beliefs.adopt(ONE_EDIT, 0.7, "A search starts with the simplest patches.")
        firsts = {classify(self._baseline.outcomes[t]): t for t in self._baseline.telling[::-1]}
        for failure, test in firsts.items():
            self._beliefs.revise(failure, f"{test}: {self._baseline.outcomes[test]}")

    def _site(self, suspect: Suspect) -> Site:
        if suspect.owner not in self._observed:
            together = self._by_owner[suspect.owner]
            self._observed[suspect.owner] = observe(self._runner, self._baseline, together)
        if suspect.statement not in self._sites:
            seen = self._observed[suspect.owner]
            self._sites[suspect.statement] = Site(
                suspect.module, suspect.statement, self._clues, seen
            )
        return self._sites[suspect.statement]
