"""Trying the provers from the cheapest up, since each finds what the others miss."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from stemma.core.job import Job
from stemma.verify.provers.claims import Claim
from stemma.verify.provers.exploring import explore
from stemma.verify.provers.fuzzing import fuzz
from stemma.verify.provers.verdict import Status, Verdict


class Prover(NamedTuple):
    name: str
    seconds: float
    """The most that it gets."""
    attempt: Callable[[Claim, Job, float], Verdict]


def _solve(claim: Claim, job: Job, seconds: float) -> Verdict:
    from stemma.verify.provers.solving import solve  # Z3 is slow to load.

    return solve(claim, job, seconds)


Z3 = Prover("Z3", 10, _solve)
HYPOTHESIS = Prover("Hypothesis", 30, fuzz)
CROSSHAIR = Prover("CrossHair", 120, explore)
ALL = (Z3, HYPOTHESIS, CROSSHAIR)


def prove(claim: Claim, job: Job, seconds: float, provers: Sequence[Prover] = ALL) -> Verdict:
    """The most telling verdict. A proof or a counterexample ends the search."""
    deadline = time.monotonic() + seconds
    for version in claim.versions:
        if why := claim.function.missing.get(version):
            return Verdict("unknown", f"it cannot be run in {version}: {why}")
    claim = replace(claim, function=claim.function.only(claim.versions))
    attempts = []
    for index, prover in enumerate(provers):
        job.report(f"Asking {prover.name}")
        left = deadline - time.monotonic()
        # Each leaves time for those after it.
        share = min(prover.seconds, left / min(2, len(provers) - index))
        verdict = Verdict("unknown", "no time was left for it")
        if share > 0:
            verdict = prover.attempt(claim, job, share)
        attempts.append(replace(verdict, prover=prover.name))
        if verdict.status in ("proved", "refuted"):
            break
    return most_telling(attempts)


def most_telling(attempts: Sequence[Verdict]) -> Verdict:
    """That one prover found nothing does not clear what another suspects."""
    doubts = [v for v in attempts if v.is_suspicion or v.status in ("proved", "refuted")]
    # Of several that know nothing, the one that ran the code has the most to say.
    best = min(
        doubts or attempts,
        key=lambda v: (get_args(Status).index(v.status), v.prover != HYPOTHESIS.name),
    )
    return replace(best, attempts=tuple(attempts))
