"""What a search takes for granted, and gives up as failures come in.

While a belief is held, the edits that contradict it cost more, and so wait their turn. The first
failure, and then each round of refuted candidates, retracts the weakest of those it speaks against:

    type           a TypeError or an AttributeError
    precondition   any other exception, or a hang
    postcondition  an assertion
    overfit        a candidate passes the failing tests and breaks another
    underfit       a round ends without a patch
    drift          a candidate gets part of the way, which starts the breeding
"""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from stemma.syntax.outline import Symbol
from stemma.verify.testing import Outcome

Aspect = Literal["types", "guards", "results", "one-edit", "patch"]
FailureClass = Literal["type", "precondition", "postcondition", "overfit", "underfit", "drift"]

_CLAIMS: dict[Aspect, str] = {
    "types": "{} handles values of the right types",
    "guards": "{} provides for every case that reaches it",
    "results": "{} computes the right values",
    "one-edit": "one edit is enough",
    "patch": "{} is a right fix",
}
_CONTRADICTED: dict[FailureClass, tuple[Aspect, ...]] = {
    "type": ("types", "guards"),
    "precondition": ("guards",),
    "postcondition": ("results",),
    "overfit": ("results", "guards"),
    "underfit": ("results", "guards", "types", "one-edit"),
    "drift": ("one-edit",),
}
_TYPE_ERRORS = ("TypeError", "AttributeError")
_WRONG_RESULTS = ("AssertionError", "Failed", "")
_SURCHARGE = 1.0
_SHARE_RETRACTED = 1 / 3


class Belief(NamedTuple):
    aspect: Aspect
    subject: str

    def __str__(self) -> str:
        return _CLAIMS[self.aspect].format(self.subject)


class Event(NamedTuple):
    round: int
    change: Literal["adopted", "retracted"]
    belief: Belief
    strength: float
    evidence: str
    failure: FailureClass | None = None


ONE_EDIT = Belief("one-edit", "")


class Beliefs:
    def __init__(self) -> None:
        self.round = 0
        self.events: list[Event] = []
        self._held: dict[Belief, float] = {}
        self._retracted: set[Belief] = set()

    def holds(self, belief: Belief) -> bool:
        return belief in self._held

    def surcharge(self, aspect: Aspect, symbol: Symbol) -> float:
        """Nothing is on record about the least suspect code, which is presumed sound."""
        return 0 if Belief(aspect, str(symbol)) in self._retracted else _SURCHARGE

    def adopt(self, belief: Belief, strength: float, evidence: str) -> None:
        if belief not in self._held:
            self._held[belief] = strength
            self.events.append(Event(self.round, "adopted", belief, round(strength, 2), evidence))

    def presume_sound(self, symbol: Symbol, cost: float, evidence: str) -> None:
        """The more suspect a function is, the weaker the beliefs about it."""
        for aspect in ("results", "guards", "types"):
            self.adopt(Belief(aspect, str(symbol)), 1 - 0.9 * math.exp(-cost / 2), evidence)

    def revise(self, failure: FailureClass, evidence: str) -> None:
        """Retract the weakest of the beliefs that such a failure speaks against."""
        open_ = [belief for belief in self._held if belief.aspect in _CONTRADICTED[failure]]
        open_.sort(key=self._held.__getitem__)
        if open_:
            limit = self._held[open_[int(len(open_) * _SHARE_RETRACTED)]]
            self.retract([b for b in open_ if self._held[b] <= limit], failure, evidence)

    def retract(self, beliefs: Iterable[Belief], failure: FailureClass, evidence: str) -> None:
        for belief in beliefs:
            if belief in self._held:
                strength = round(self._held.pop(belief), 2)
                self._retracted.add(belief)
                self.events.append(
                    Event(self.round, "retracted", belief, strength, evidence, failure)
                )


def classify(outcome: Outcome) -> FailureClass:
    if outcome.error in _TYPE_ERRORS:
        return "type"
    is_wrong_result = outcome.status == "failed" and outcome.error in _WRONG_RESULTS
    return "postcondition" if is_wrong_result else "precondition"
