"""Sharing the time among the functions: a few inputs for each, and then all for the likeliest."""

from collections.abc import Sequence
from dataclasses import dataclass

from stemma.resolve.checks import fuzzing
from stemma.resolve.checks.evidence import OUT_OF_TIME, Check
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.targets import Target
from stemma.verify.differential import Seen, Versions

_FAIR_SECONDS = 6
"""Less for all the inputs of a function would check none of them well."""
_LEAST_SECONDS = 1.5
_FIRST_ROUND = 0.8
"""The share of the time in which every function gets its first inputs."""


@dataclass
class Schedule:
    lab: Lab
    versions: Versions
    seen: Seen
    _is_warm: bool = False

    def run(self, targets: Sequence[Target]) -> list[Check]:
        """A check for each target, in their order, which is that of their urgency."""
        is_crowded = len(targets) * _FAIR_SECONDS > self.lab.seconds
        lab = self.lab.for_share(_FIRST_ROUND) if is_crowded else self.lab
        checks, glanced = {}, []
        for done, target in enumerate(targets):
            lab.job.report(f"Running {target.symbol.qualname}", done, len(targets))
            is_glance = is_crowded and not target.is_disputed
            check = self._first(lab, len(targets) - done, target, is_glance)
            checks[target.symbol] = check
            if is_glance and check.function and not check.objection:
                glanced.append(check)
        glanced.sort(key=lambda check: -len(check.shown))
        for done, check in enumerate(glanced):
            lab.job.report(f"More inputs for {check.target.symbol.qualname}", done, len(glanced))
            checks[check.target.symbol] = _deeper(_turn(self.lab, len(glanced) - done), check)
        return list(checks.values())

    def _first(self, lab: Lab, waiting: int, target: Target, is_glance: bool) -> Check:
        if lab.seconds < _LEAST_SECONDS:
            return Check(target, "unchecked", OUT_OF_TIME)
        # The first import of a large project takes longer than a turn, and serves all the others.
        preparing = _turn(lab, waiting) if self._is_warm else lab
        function = fuzzing.prepared(preparing, self.versions, target, self.seen)
        if isinstance(function, str):
            return Check(target, "unchecked", function)
        self._is_warm = True
        run = fuzzing.glance if is_glance else fuzzing.check
        return run(_turn(lab, waiting), function, target)


def _deeper(lab: Lab, glanced: Check) -> Check:
    if glanced.function is None or lab.seconds < _LEAST_SECONDS:
        return glanced
    check = fuzzing.check(lab, glanced.function, glanced.target)
    is_better = check.status != "unchecked" and check.inputs >= glanced.inputs
    return check if is_better or check.objection else glanced


def _turn(lab: Lab, waiting: int) -> Lab:
    return lab.for_share(max(1 / waiting, _FAIR_SECONDS / max(lab.seconds, _FAIR_SECONDS)))
