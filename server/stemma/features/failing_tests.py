"""Which tests a place in the code stands for, and where their failures are shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.features.findings import Finding, Note
from stemma.features.impact.selection import tests_reaching
from stemma.features.snapshot import Snapshot
from stemma.features.suite.collect import collect
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol, find_definition, symbol_at
from stemma.syntax.source import Position, Span
from stemma.verify.testing import Selection

if TYPE_CHECKING:
    from stemma.synthesis.repair import Failure

_MOST_TESTS = 400


def tests_at(
    snapshot: Snapshot, path: str, position: Position, job: Job
) -> tuple[Selection, Symbol | None]:
    """The test there. Or else the tests that reach the function there, and that function."""
    symbol = symbol_at(path, snapshot.files.read(path), position.line)
    if path in paths_of_tests(snapshot.files):
        cases = snapshot.derived(collect, job)
        return Selection(tuple(c.id for c in cases if c.function == symbol) or (path,)), None
    job.report("Finding the tests that reach it")
    if not (reaching := tests_reaching(snapshot, [symbol], job)):
        raise StemmaError(
            f"No test is known to run {symbol}.",
            fix="Write a test that fails, and ask for a patch on that test.",
        )
    return Selection(tuple(test.id for test in reaching[:_MOST_TESTS])), symbol


def findings_for(snapshot: Snapshot, path: str, failures: "Sequence[Failure]") -> list[Finding]:
    """One for each test function. It is found by name, so that it follows edits."""
    source = snapshot.files.read(path)
    cases: dict[str, list[Failure]] = {}
    for failure in (failure for failure in failures if failure.test.path == path):
        name = failure.test.id.removeprefix(f"{path}::").partition("[")[0].replace("::", ".")
        cases.setdefault(name, []).append(failure)
    findings = []
    for name, (first, *others) in cases.items():
        inherited = name.rpartition(".")[0]
        if definition := find_definition(source, name) or find_definition(source, inherited):
            more = f" (and {counted(len(others), 'more case')})" if others else ""
            notes = tuple(
                Note(file, Span(line - 1, 0, line - 1, 0), "It fails here.")
                for file, line in first.outcome.frames[-1:]
            )
            message = f"This test fails: {first.outcome}{more}"
            findings.append(
                Finding("failing-test", path, definition.name_span, "error", message, notes)
            )
    return findings
