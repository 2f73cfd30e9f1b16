"""Where the fault is, going by how the failing tests respond to the edits tried so far."""

import ast
import re
from collections import Counter

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.code.module import header_lines
from stemma.synthesis.judge import Ruling, progress
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Outcome

_HELPED_HERE, _HELPED_NEARBY = 1.0, 0.5
_IDLE_LINE, _IDLE_FUNCTION = 4, 10
"""After so many edits that changed nothing, the cost is raised by half of its most."""
_MOST_FOR_IDLENESS = 1.2
_ADDRESS = re.compile(r"0x[0-9a-f]+")


class Responses:
    def __init__(self, baseline: Baseline) -> None:
        self._before = baseline.outcomes
        self._helped: set[ast.AST] = set()
        self._moved: set[ast.AST] = set()
        self._idle: Counter[ast.AST] = Counter()

    def note(self, ruling: Ruling) -> None:
        """An edit that only raises a new error says nothing either way."""
        edit, *others = ruling.candidate.edits
        if others or ruling.candidate.delay:
            return
        places = edit.suspect.statement, edit.suspect.owner
        if ruling.test is None or ruling.passed:
            self._helped.update(places)
            return
        before, after = self._before[ruling.test], ruling.outcome
        if progress(before, after) > 0.05:
            self._helped.update(places)
        elif before.status == after.status == "failed" and before.error == after.error:
            path, reach = edit.suspect.module.path, edit.suspect.reach or ()
            is_in_traceback = any(p == path and line in reach for p, line in before.frames)
            if _symptom(before) != _symptom(after):
                self._moved.update(places)
            elif not is_in_traceback:
                self._idle.update(places)

    def surcharge(self, suspect: Suspect) -> float:
        statement, function = suspect.statement, suspect.owner
        if statement in self._helped:
            return -_HELPED_HERE
        cost = self._idleness(statement, _IDLE_LINE * len(header_lines(statement)))
        if function in self._helped:
            return cost - _HELPED_NEARBY
        return cost + self._idleness(function, _IDLE_FUNCTION)

    def _idleness(self, place: ast.AST, half_way: int) -> float:
        count = 0 if place in self._moved else self._idle[place]
        return _MOST_FOR_IDLENESS * count / (count + half_way)


def _symptom(outcome: Outcome) -> object:
    return _ADDRESS.sub("", outcome.message), outcome.gap, outcome.texts, outcome.frames[:1]
