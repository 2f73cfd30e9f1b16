"""Running a project's tests with pytest, in the sandbox."""

from stemma.verify.testing.outcomes import (
    Call,
    Outcome,
    Probe,
    Splice,
    Test,
    Trial,
    Value,
    Visit,
    Watch,
    spliced,
)
from stemma.verify.testing.report import Report, run_tests
from stemma.verify.testing.runner import CannotCollect, NoPytest, OutOfTime, Runner, Selection

__all__ = [
    "Call",
    "CannotCollect",
    "NoPytest",
    "OutOfTime",
    "Outcome",
    "Probe",
    "Report",
    "Runner",
    "Selection",
    "Splice",
    "Test",
    "Trial",
    "Value",
    "Visit",
    "Watch",
    "run_tests",
    "spliced",
]
