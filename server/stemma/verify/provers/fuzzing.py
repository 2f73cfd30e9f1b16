"""The prover that runs inputs: it can refute anything, and prove nothing."""

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.verify.provers.claims import Claim
from stemma.verify.provers.verdict import Verdict, refuted

_INPUTS = 400


def fuzz(claim: Claim, job: Job, seconds: float) -> Verdict:
    found = claim.function.find(claim.is_refuted_by, _INPUTS, seconds)
    if found.row:
        return refuted(found.row)
    if found.unconfirmed:
        reason = f"`{found.unconfirmed.input}` may refute it, but time ran out"
        return Verdict("unknown", reason, is_suspicion=True)
    if not found.ran:
        why = f"; {found.obstacle}" if found.obstacle else " in time"
        return Verdict("unknown", f"no input gave a result to judge{why}")
    reason = f"on {counted(found.tried, 'input')}"
    if found.ran < found.tried:
        reason += f", of which {found.ran} gave a result"
    if guesses := claim.function.guesses:
        reason += ", guessing " + ", ".join(f"{name}: {kind}" for name, kind in guesses.items())
    if found.unstable:
        reason += f"; {', '.join(sorted(found.unstable)[:5])} changed between runs and was left out"
    return Verdict("tested", reason)
