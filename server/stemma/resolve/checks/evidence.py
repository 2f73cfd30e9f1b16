"""What running a merge showed."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import Side
from stemma.verify.differential import Function, Row
from stemma.verify.differential.regression import RegressionTest

Status = Literal["proved", "tested", "refuted", "unchecked"]
OUT_OF_TIME = "the time ran out"


class Objection(NamedTuple):
    """A reason not to believe the merge."""

    subject: str
    """A function, a test or a file."""
    reason: str
    paths: frozenset[str] = frozenset()
    """The files that may be at fault. Empty if any may."""
    row: Row | None = None
    is_about_order: bool = False


@dataclass(frozen=True)
class Check:
    """Of one function."""

    target: Target
    status: Status
    note: str = ""
    """Why it is unchecked."""
    inputs: int = 0
    """On which versions were compared."""
    objection: Objection | None = None
    unstable: tuple[str, ...] = ()
    """Fields that vary from run to run, and were not compared."""
    seconds: tuple[float, float] = (0, 0)
    """The processor time of the merge, and of the slower side."""
    shown: frozenset[Side] = frozenset()
    """The sides whose change was seen in the merge."""
    examples: tuple[Row, ...] = ()
    is_strict: bool = False
    """Whether the merge followed a lone change on every input, without one coincidence."""
    function: Function | None = None


class Suite(NamedTuple):
    """Both sides' tests on the merge."""

    passed: tuple[str, ...] = ()
    objections: tuple[Objection, ...] = ()
    excused: int = 0
    """Failures that a side has too, or that did not happen again."""
    note: str = ""
    """Why not all were run."""
    is_cut_short: bool = False
    """Whether the time ran out, or did not do to find the cause of a failure."""


@dataclass
class Evidence:
    checks: list[Check] = field(default_factory=list)
    suite: Suite = field(default_factory=Suite)
    others: list[Objection] = field(default_factory=list)
    proposed: list[RegressionTest] = field(default_factory=list)
    """A model's tests that hold on the side that they describe."""
    notes: list[str] = field(default_factory=list)

    @property
    def objections(self) -> list[Objection]:
        of_functions = [check.objection for check in self.checks if check.objection]
        return [*self.others, *of_functions, *self.suite.objections]
