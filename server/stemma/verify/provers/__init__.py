"""Deciding a claim about a function: Z3, Hypothesis and CrossHair behind one interface."""

from stemma.verify.provers.claims import AssertionsHold, Claim, Comparison, Equivalent, MergeHolds
from stemma.verify.provers.ladder import (
    ALL,
    CROSSHAIR,
    HYPOTHESIS,
    Z3,
    Prover,
    prove,
    prove_and_run,
)
from stemma.verify.provers.verdict import Status, Verdict

__all__ = [
    "ALL",
    "CROSSHAIR",
    "HYPOTHESIS",
    "Z3",
    "AssertionsHold",
    "Claim",
    "Comparison",
    "Equivalent",
    "MergeHolds",
    "Prover",
    "Status",
    "Verdict",
    "prove",
    "prove_and_run",
]
