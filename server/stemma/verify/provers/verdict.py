"""How far a claim is known to hold."""

from dataclasses import dataclass
from typing import Literal

from stemma.verify.differential import Input, Row

Status = Literal["refuted", "proved", "bounded", "tested", "unknown"]
"""The most telling first."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    """What the status covers, or why there is no better one."""
    counterexample: Row | None = None
    prover: str = ""
    attempts: tuple["Verdict", ...] = ()
    """What each prover said, in the order in which they ran."""
    is_suspicion: bool = False
    """An input seemed to refute the claim, and could not be replayed."""
    is_blind: bool = False
    """No input ran the statements that the claim is about."""
    suspect: Input | None = None
    """The input that there was no time to replay."""
    evidence: Row | None = None
    """In place of a counterexample, the outcomes of a call that only a test can make."""
    is_declined: bool = False
    """The prover does not apply, and did not try."""
    guessed: str = ""
    """The types that a counterexample rests on, if they were found by trial."""

    def __str__(self) -> str:
        return f"{self.status} ({self.prover}): {self.reason}"


def refuted(row: Row) -> Verdict:
    return Verdict("refuted", str(row.input), row)


def declined(reason: str) -> Verdict:
    return Verdict("unknown", reason, is_declined=True)
