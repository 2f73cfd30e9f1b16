"""Trying the provers from the cheapest up, since each finds what the others miss."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from stemma.core.job import Job
from stemma.verify.provers.claims import Claim
from stemma.verify.provers.exploring import explore, refusal
from stemma.verify.provers.fuzzing import fuzz, respell
from stemma.verify.provers.verdict import Status, Verdict, declined, refuted


class Prover(NamedTuple):
    name: str
    seconds: float
    """The most that it gets."""
    attempt: Callable[[Claim, Job, float], Verdict]
    refusal: Callable[[Claim], str] = lambda claim: ""


def _solve(claim: Claim, job: Job, seconds: float) -> Verdict:
    from stemma.verify.provers.solving import solve  # Z3 is slow to load.

    return solve(claim, job, seconds)


Z3 = Prover("Z3", 10, _solve)
HYPOTHESIS = Prover("Hypothesis", 30, fuzz)
CROSSHAIR = Prover("CrossHair", 120, explore, refusal)
ALL = (Z3, HYPOTHESIS, CROSSHAIR)

_SHARE_FOR_RESPELLING = 0.15


def prove(claim: Claim, job: Job, seconds: float, provers: Sequence[Prover] = ALL) -> Verdict:
    """The most telling verdict. A proof or a counterexample ends the search."""
    deadline = time.monotonic() + seconds
    for version in claim.versions:
        if why := claim.function.missing.get(version):
            return Verdict("unknown", f"it cannot be run in {version}: {why}")
    claim = replace(claim, function=claim.function.only(claim.versions))
    attempts, refusals = [], [prover.refusal(claim) for prover in provers]
    for index, prover in enumerate(provers):
        job.report(f"Asking {prover.name}")
        left = deadline - time.monotonic()
        # Each leaves time for those after it.
        share = min(prover.seconds, left / min(2, 1 + refusals[index + 1 :].count("")))
        verdict = declined(refusals[index] or "no time was left for it")
        if share > 0 and not refusals[index]:
            verdict = prover.attempt(claim, job, share)
        attempts.append(replace(verdict, prover=prover.name))
        if verdict.status in ("proved", "refuted"):
            break
    return most_telling(attempts)


def prove_and_run(claim: Claim, job: Job, seconds: float, spare: float = 0) -> Verdict:
    """Provers see one spelling of a call, and Z3 sees the text, not what other modules do to it.

    The `spare` seconds are spent only on replaying an input that seems to refute the claim.
    """
    deadline = time.monotonic() + seconds
    verdict = prove(claim, job, seconds * (1 - _SHARE_FOR_RESPELLING))
    claim = replace(claim, function=claim.function.only(claim.versions))
    if verdict.attempts and verdict.status != "refuted":
        finding = verdict if verdict.suspect else respell(claim, deadline - time.monotonic())
        if finding and finding.suspect:
            left = deadline + spare - time.monotonic()
            row = claim.function.confirm(finding.suspect, claim.is_refuted_by, left)
            finding = refuted(row) if row else finding
        if finding and finding is not verdict:
            attempts = *verdict.attempts, replace(finding, prover=HYPOTHESIS.name)
            verdict = replace(attempts[-1], attempts=attempts)
    row = verdict.counterexample
    return replace(verdict, guessed=claim.function.guessed(row.input) if row else "")


def most_telling(attempts: Sequence[Verdict]) -> Verdict:
    """That one prover found nothing does not clear what another suspects."""
    doubts = [v for v in attempts if v.is_suspicion or v.status in ("proved", "refuted")]
    is_blind = any(v.is_blind for v in attempts)
    weighty = [v for v in attempts if not (is_blind and v.prover == CROSSHAIR.name)]
    # Of several that know nothing, the one that ran the code has the most to say.
    best = min(
        doubts or weighty,
        key=lambda v: (get_args(Status).index(v.status), v.prover != HYPOTHESIS.name),
    )
    return replace(best, attempts=tuple(attempts))
