"""The counterexample-guided search for candidates that pass the tests."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.synthesis.agenda import Agenda
from stemma.synthesis.baseline import Baseline
from stemma.synthesis.behaviour import Behaviour
from stemma.synthesis.beliefs import ONE_EDIT, Aspect, Beliefs, FailureClass, classify
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.code.site import Clues
from stemma.synthesis.finalist import Finalist, examined
from stemma.synthesis.genetic import Population
from stemma.synthesis.judge import Judge, Ruling, progress
from stemma.synthesis.localise import Suspect
from stemma.synthesis.observing import Observer
from stemma.synthesis.responses import Responses
from stemma.synthesis.seeds import Seeds
from stemma.verify.testing import Runner

_SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_SECONDS = 12, 96, 0.8
_ROUND = 300
_FUNCTIONS_BELIEVED = 12
_FRESH_DELAY, _UNSHARED_DELAY = 4.0, 5.5
_PATIENCE_STEP, _MOST_PATIENCE = 15, 300
_RIVALS_COST, _NATURAL_COST = 4.5, 3.0
_RIVALS, _RIVALS_SECONDS = 400, 2.0
"""After a natural patch. Twice as many for each further unit of cost."""
_MOST_FINALISTS, _MOST_PARTIAL = 60, 20
_CONVINCING_COST, _SETTLING_SECONDS = 4.5, 8.0


class Search:
    def __init__(
        self,
        runner: Runner,
        baseline: Baseline,
        suspects: Sequence[Suspect],
        clues: Clues,
        beliefs: Beliefs,
        job: Job,
        seeds: Seeds | None = None,
    ) -> None:
        self._runner, self._baseline = runner, baseline
        self._beliefs, self._job, self._seeds = beliefs, job, seeds
        self.tried: Counter[str] = Counter()
        self.finalists: list[Finalist] = []
        self.partial: list[Finalist] = []
        """They mend the failing tests that run them, but there are others."""
        self.dismissed: list[Finalist] = []
        """They pass, but by switching code off."""
        self._settle_at = math.inf
        self._behaviour = Behaviour(runner, baseline)
        self._judge = Judge(runner, baseline)
        self._population = Population(self._judge, baseline)
        self._observer = Observer(runner, baseline, suspects, clues)
        self._batch_size = _SMALLEST_BATCH
        self._round: list[Ruling] = []
        self._children: list[Candidate] = []
        self._responses = Responses(baseline)
        self._presume()
        self._agenda = Agenda(suspects, self._surcharge, self._observer.site, self._judge.measure)
        self.is_exhausted = False

    def run(self, deadline: float, rivals_seconds: float) -> None:
        """Until there is a finalist, and then for a while in case there is a better one."""
        first_found: tuple[int, float] | None = None
        while time.monotonic() < deadline and not self.is_exhausted:
            if self.finalists:
                first_found = first_found or (self.tried.total(), time.monotonic())
                if self._has_looked_enough(*first_found, rivals_seconds):
                    return
            elif self.partial and time.monotonic() > self._settle_at:
                return
            self._step()

    def _has_looked_enough(self, tried_before: int, since: float, seconds: float) -> bool:
        """The less natural the best finalist is, the longer we look for a rival."""
        best = min(self.finalists, key=lambda finalist: finalist.cost)
        effort = 2 ** min(max(best.cost - _NATURAL_COST, 0), 5)
        effort /= min(2, math.sqrt(len(self._baseline.failing)))  # Many pass less often by luck.
        return (
            self._agenda.next_cost > best.candidate.cost + best.doubt + _RIVALS_COST
            or self.tried.total() - tried_before > effort * _RIVALS
            or time.monotonic() - since > min(effort * _RIVALS_SECONDS, seconds)
            or len(self.finalists) > _MOST_FINALISTS
        )

    def _surcharge(self, suspect: Suspect, doubts: Aspect) -> float:
        return self._beliefs.surcharge(doubts, suspect.symbol) + self._responses.surcharge(suspect)

    def _admit(self, candidate: Candidate) -> Finalist | None:
        """Unless it passes by switching code off: its author wrote that code to be run."""
        finalist = self._examine(smallest := self._without_spare_edits(candidate))
        if finalist.switches_off and smallest != candidate:  # A spare edit removed that code.
            finalist = self._examine(candidate)
        if not finalist.switches_off:
            return finalist
        self.dismissed.append(finalist)
        return None

    def _examine(self, candidate: Candidate) -> Finalist:
        if _edits_a_constant(candidate):  # Rebinding it misses the code that used it at import.
            candidate = replace(candidate, isolation="process")
        finalist = examined(candidate, self._baseline, self._judge.coverage(candidate))
        if not finalist.switches_off:
            mended = len(self._baseline.failing) - len(candidate.leaves)
            finalist.weigh(self._behaviour.disturbance(candidate), mended)
        return finalist

    def _keep_partial(self, candidate: Candidate) -> None:
        """After a natural one, the other tests get only a little more time."""
        if not (finalist := self._admit(candidate)):
            return
        candidate = finalist.candidate
        for other in sorted(self.partial, key=lambda other: other.cost):
            if set(other.candidate.leaves).isdisjoint(candidate.leaves):
                both = Candidate(other.candidate.edits + candidate.edits, lead=candidate.leaves[0])
                self._children[:0] = [both] if both.is_coherent else []
                break
        self.partial.append(finalist)
        left = {test.partition("[")[0] for test in candidate.leaves}
        mended = {t.partition("[")[0] for t in self._baseline.failing if t not in candidate.leaves}
        if (
            finalist.cost < _CONVINCING_COST
            and not finalist.is_doubtful
            and left.isdisjoint(mended)
        ):
            self._settle_at = min(self._settle_at, time.monotonic() + _SETTLING_SECONDS)

    def _try_out(self, candidates: Sequence[Candidate]) -> list[Ruling]:
        rulings = list(self._judge.rule(candidates))
        for ruling in rulings:
            candidate = ruling.candidate
            self._responses.note(ruling)
            if not candidate.delay:
                family = candidate.edits[0].family
                is_bred = len(candidate.edits) > 1 and candidate.lead
                self.tried["combination" if is_bred else family] += 1
            if ruling.test is None:
                self.finalists += filter(None, [self._admit(candidate)])
            elif not self._postpone(ruling):
                if candidate.delay != _UNSHARED_DELAY:
                    self._population.consider(ruling)
                self._round.append(ruling)
                if len(self.partial) < _MOST_PARTIAL and (left := self._judge.left_by(ruling)):
                    self._keep_partial(replace(candidate, leaves=left, lead=None))
        return rulings

    def _try_seeds(self, seeds: Seeds, is_idle: bool) -> None:
        rulings = self._try_out(seeds.take(0.1 if is_idle else 0))
        self._agenda.edits += [edit for ruling in rulings for edit in ruling.candidate.edits]
        if rulings and not self.finalists:
            last = rulings[-1]
            seeds.ask(f"You proposed {last.candidate}, but then {last.test}: {last.outcome}")

    def _step(self) -> None:
        found = f", {len(self.finalists)} pass" if self.finalists else ""
        self._job.report(f"Tried {counted(self.tried.total(), 'candidate')}{found}")
        size, began = self._batch_size if self._runner.forks else 1, time.monotonic()
        if self._children and (not self.finalists or self._agenda.next_cost == math.inf):
            batch, self._children = self._children[:size], self._children[size:]
        else:
            batch = self._agenda.take(size)
        self._try_out(batch)
        # Quick batches, so that the search stops in time however slow the tests or the machine.
        if time.monotonic() - began > _BATCH_SECONDS:
            self._batch_size = max(size // 2, _SMALLEST_BATCH)
        elif len(batch) == size:
            self._batch_size = min(size * 2, _LARGEST_BATCH)
        is_dry = not batch and self._agenda.next_cost == math.inf
        if len(self._round) >= _ROUND or is_dry:
            self._end_round(is_dry)
        if self._seeds:
            self._try_seeds(self._seeds, is_idle=is_dry and not self._children)
        is_waiting = bool(self._children or (self._seeds and self._seeds.is_waiting))
        self.is_exhausted = is_dry and not is_waiting

    def _end_round(self, is_dry: bool) -> None:
        self._beliefs.round += bool(self._round)
        if not self.finalists:
            if self._round:
                self._beliefs.revise(*self._diagnosis())
            if is_dry:
                self._beliefs.retract([ONE_EDIT], "underfit", "Every single edit was tried.")
            if not self._beliefs.holds(ONE_EDIT) and not self._children:
                self._children = self._population.breed(self._agenda.edits)
        self._agenda.reorder()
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
        """Queue it again if it needs a fresh process, or might pass given more time.

        One that shared its process is refuted for now, but gets its own fork later on.
        """
        candidate, status = ruling.candidate, ruling.outcome.status
        if status == "unswappable" and ruling.has_shared:
            self._agenda.add(replace(candidate, isolation="fork", delay=0.1))
        elif status == "unswappable":
            self._agenda.add(replace(candidate, isolation="process", delay=_FRESH_DELAY))
        elif status == "timeout" and candidate.patience * _PATIENCE_STEP < _MOST_PATIENCE:
            is_last_hurdle = ruling.passed >= 3 and self._judge.is_all_that_is_left(ruling)
            delay = candidate.delay + (0.1 if is_last_hurdle else 3 if ruling.passed else 5)
            patience = candidate.patience * _PATIENCE_STEP
            self._agenda.add(replace(candidate, patience=patience, delay=delay))
        else:
            if _edits_a_constant(candidate) and not candidate.is_fresh and status == "failed":
                self._agenda.add(replace(candidate, isolation="process", delay=_UNSHARED_DELAY))
            elif ruling.has_shared and status == "failed" and len(candidate.edits) == 1:
                self._agenda.add(replace(candidate, isolation="fork", delay=_UNSHARED_DELAY))
            return False
        return True

    def _without_spare_edits(self, candidate: Candidate) -> Candidate:
        for edit in candidate.edits if len(candidate.edits) > 1 else ():
            fewer = replace(candidate, edits=tuple(e for e in candidate.edits if e is not edit))
            if fewer.edits and next(self._judge.rule([fewer])).test is None:
                candidate = fewer
        return candidate

    def _presume(self) -> None:
        functions = [first for first, *_ in self._observer.by_owner.values() if first.reach]
        for worst in functions[:_FUNCTIONS_BELIEVED]:
            evidence = f"Its most suspect line, {worst.statement.lineno}, is {worst.reason}."
            self._beliefs.presume_sound(worst.symbol, worst.cost, evidence)
        self._beliefs.adopt(ONE_EDIT, 0.7, "A search starts with the simplest patches.")
        firsts = {classify(self._baseline.outcomes[t]): t for t in self._baseline.telling[::-1]}
        for failure, test in firsts.items():
            self._beliefs.revise(failure, f"{test}: {self._baseline.outcomes[test]}")


def _edits_a_constant(candidate: Candidate) -> bool:
    return any(edit.suspect.reach is None for edit in candidate.edits)
