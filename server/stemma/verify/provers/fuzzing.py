"""The prover that runs inputs: it can refute anything, and prove nothing."""

from collections.abc import Sequence
from itertools import islice

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.verify.differential import Found
from stemma.verify.differential.focus import gaps
from stemma.verify.differential.respelling import respelled
from stemma.verify.provers.claims import Claim
from stemma.verify.provers.verdict import Verdict, refuted

_INPUTS = 400
_RESPELLED_INPUTS = 3
_MOST_NAMED = 5


def fuzz(claim: Claim, job: Job, seconds: float) -> Verdict:
    function = claim.function
    found = function.find(claim.is_refuted_by, _INPUTS, seconds)
    if finding := _finding(claim, found):
        return finding
    if not found.ran:
        why = f"; {found.obstacle}" if found.obstacle else " in time"
        return Verdict("unknown", f"no input gave a result to judge{why}", is_blind=True)
    missed, is_blind = gaps(function.focus, found.lines, claim.versions[-1])
    if is_blind:
        reason = f"none of {counted(found.tried, 'input')} ran {missed}"
        return Verdict("unknown", reason, is_blind=True)
    reason = f"on {counted(found.tried, 'input')}"
    if found.ran < found.tried:
        reason += f", of which {found.ran} gave a result"
    if function.guesses:
        reason += f", guessing {function.guessed()}"
    if missed:
        reason += f"; none ran {missed}"
    if found.unstable:
        reason += f"; {_some(sorted(found.unstable))} changed between runs and was left out"
    return Verdict("tested", reason)


def respell(claim: Claim, seconds: float) -> Verdict | None:
    """A few real calls, each in every spelling. None if they show nothing."""
    plan = claim.function.plan
    usual = [*islice(plan.inputs(50), _RESPELLED_INPUTS), *plan.unlike_inputs(_RESPELLED_INPUTS)]
    inputs = dict.fromkeys([*usual, *(other for given in usual for other in respelled(given))])
    return _finding(claim, claim.function.find_among(inputs, claim.is_refuted_by, seconds))


def _finding(claim: Claim, found: Found) -> Verdict | None:
    *others, judged = claim.versions
    if found.row:
        return refuted(found.row)
    if found.unconfirmed:
        reason = f"`{found.unconfirmed.input}` may refute it, but time ran out"
        return Verdict("unknown", reason, is_suspicion=True, suspect=found.unconfirmed.input)
    if others and found.unstable and found.unsteady == {judged}:
        reason = f"{_some(sorted(found.unstable))} now changes from run to run, and did not before"
        return Verdict("unknown", reason, is_suspicion=True)
    return None


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
