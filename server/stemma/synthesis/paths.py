"""The paths that the tests take with a candidate, against those that they took without it."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.code.module import Function, last_line
from stemma.verify.testing import Outcome

_ADDING_A_CASE = ("extra condition", "extra element", "guard", "wider except clause")


class Paths(NamedTuple):
    switched_off: int | None
    """The first line that passing tests ran and no test reaches now, in a function still called."""
    unreached: int | None
    """The first line of an edited function that no test reaches any more."""
    diverted: float
    """The share of the passing tests that go another way there. A right patch diverts few."""


class _Line(NamedTuple):
    """The first of a statement, which the candidate does not touch."""

    path: str
    old: int
    new: int
    function: Function


def compare_paths(candidate: Candidate, baseline: Baseline, traced: Mapping[str, Outcome]) -> Paths:
    known = {test: baseline.coverage[test] for test in traced if test in baseline.coverage}
    kept = list(_lines_kept(candidate, known))
    ran = {t: {k for k in kept if k.old in known[t].get(k.path, ())} for t in known}
    runs = {t: {k for k in kept if k.new in traced[t].lines.get(k.path, ())} for t in traced}
    others = [lines for test, lines in baseline.coverage.items() if test not in traced]
    reached = set().union(*runs.values())
    lost = {
        line
        for line in set().union(*ran.values()) - reached
        if not any(line.old in lines.get(line.path, ()) for lines in others)
    }
    edited = {edit.suspect.owner for edit in candidate.edits}
    called = edited | {line.function for line in reached}
    passing = [test for test in known if baseline.outcomes[test].has_passed]
    off = {line for test in passing for line in ran[test] & lost if line.function in called}
    # A new case rightly takes the failing tests off the path that they took.
    if all(edit.family in _ADDING_A_CASE for edit in candidate.edits):
        lost = {line for line in lost if _is_guarded(candidate, line)}
    diverted = [any(k.function in edited for k in ran[test] ^ runs[test]) for test in passing]
    return Paths(
        min((line.old for line in off), default=None),
        min((line.old for line in lost if line.function in edited), default=None),
        sum(diverted) / max(len(diverted), 1),
    )


def _is_guarded(candidate: Candidate, line: _Line) -> bool:
    """Whether the line is in the body of an `if` that the candidate edits."""
    return any(
        suspect.module.path == line.path
        and isinstance(branch := suspect.statement, ast.If)
        and branch.body[0].lineno <= line.old <= last_line(branch.body[-1])
        for suspect in (edit.suspect for edit in candidate.edits)
    )


def _lines_kept(
    candidate: Candidate, coverage: Mapping[str, Mapping[str, frozenset[int]]]
) -> Iterator[_Line]:
    """Those of the edited files that some test ran."""
    modules = {edit.suspect.module.path: edit.suspect.module for edit in candidate.edits}
    for path, _, after in candidate.file_edits:
        module, splices = modules[path], [s for s in candidate.splices if s.path == path]
        covered = frozenset[int]().union(*(lines.get(path, ()) for lines in coverage.values()))
        for statement in module.statements:
            if (line := statement.lineno) not in covered:
                continue
            start = module.line_start(line)
            end = start + len(module.source.line(line - 1).encode())
            is_touched = any(s.start < end and start < s.end for s in splices)
            if not is_touched and (function := module.function_around(statement)):
                above = (s for s in splices if s.end < end)
                shift = sum(len(s.text.encode()) - (s.end - s.start) for s in above)
                yield _Line(path, line, after.position(end + shift).line + 1, function)
