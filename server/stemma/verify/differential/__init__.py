"""Running several versions of a function on the same inputs, and comparing what comes of it."""

from stemma.verify.differential.focus import Statement
from stemma.verify.differential.function import CannotRun, Found, Function
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Field, Outcome, Row
from stemma.verify.differential.regression import regression_test
from stemma.verify.differential.seen import Seen, calls_in_tests
from stemma.verify.differential.versions import Versions

__all__ = [
    "CannotRun",
    "Field",
    "Found",
    "Function",
    "Input",
    "Outcome",
    "Row",
    "Seen",
    "Statement",
    "Versions",
    "calls_in_tests",
    "regression_test",
]
