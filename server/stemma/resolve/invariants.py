"""What was observed of a merge, as a pytest and Hypothesis file that is worth keeping."""

import re
from collections.abc import Iterator

from stemma.resolve.checks.evidence import Check
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, PARENTS, fields, fits
from stemma.resolve.listing import as_module
from stemma.resolve.properties import OUTCOME_HELPER, property_test
from stemma.resolve.result import Result
from stemma.resolve.sides import SIDES, Sides
from stemma.verify.differential import Row, regression_test
from stemma.verify.differential.regression import RegressionTest
from stemma.verify.testing import NoPytest, Selection, run_tests

_INTRODUCTION = """\
Invariants of a merge.

Each example is an input on which base, ours, theirs and the merge were run.
Its name says whose behaviour it keeps.
"""
_MOST_NAMED_FILES = 8


def invariants_file(result: Result, sides: Sides, lab: Lab) -> str:
    """Empty if nothing was observed. The tests of a refuted function fail until it is mended."""
    checks = result.evidence.checks
    tests = [test for check in checks for test in _examples(check)]
    tests += [test for one in result.unsettled if one.row for test in _claims(one.row)]
    tests += result.evidence.proposed
    if properties := _holding(lab, result, [property_test(check, sides) for check in checks]):
        tests += [OUTCOME_HELPER, *properties]
    return as_module(tests, _INTRODUCTION + _own_tests(result, sides)) if tests else ""


def disputed_tests(row: Row) -> str:
    return as_module(_claims(row), "What each side says of the disputed input.\n")


def _holding(
    lab: Lab, result: Result, properties: list[RegressionTest | None]
) -> list[RegressionTest]:
    """Those that pass in the project's interpreter, which may have no Hypothesis."""
    files = {f"test_merge_property_{n}.py": test for n, test in enumerate(properties) if test}
    overlay = {one.path: one.source.saved() if one.source else None for one in result.settled}
    overlay |= {
        path: as_module([OUTCOME_HELPER, test], "").encode() for path, test in files.items()
    }
    if not files:
        return []
    try:
        report = run_tests(lab.sandbox, Selection(tuple(files)), lab.job, lab.seconds, overlay)
    except NoPytest:
        return []
    passed = {id.partition("::")[0] for id, one in report.outcomes.items() if one.has_passed}
    return [test for path, test in files.items() if path in passed]


def _own_tests(result: Result, sides: Sides) -> str:
    passed = {id.partition("::")[0] for id in result.evidence.suite.passed}
    paths = [
        path for path in sides.python_paths if path in passed and re.fullmatch(r"[\w./-]+", path)
    ]
    named = "".join(f"    {path}\n" for path in paths[:_MOST_NAMED_FILES])
    return named and f"\nThe tests that the sides added or changed are invariants too:\n{named}"


def _examples(check: Check) -> Iterator[RegressionTest]:
    if check.objection and check.objection.row:
        yield from _claims(check.objection.row)
    elif check.status in ("proved", "tested"):
        for row in check.examples:
            yield regression_test(_only(row, MERGE), MERGE, _name(row, _whose(row)))


def _claims(row: Row) -> list[RegressionTest]:
    """Of each side that changes the outcome; else of what they agree on."""
    present = [side for side in SIDES if fits(row, side)]
    changing = [side for side in present if not row.same("base", side)] or present[:1]
    if len(changing) == 2 and row.same(*SIDES):
        return [regression_test(row, "ours", _name(row, "as_both_sides_have_it"))]
    return [regression_test(row, side, _name(row, f"as_{side}_has_it")) for side in changing]


def _only(row: Row, version: str) -> Row:
    return Row(row.input, {version: row.outcomes[version]}, row.masked)


def _whose(row: Row) -> str:
    if not fits(row, *PARENTS):
        return f"as_{'ours' if fits(row, 'ours') else 'theirs'}_added_it"
    changes = {field.change for field in fields(row, PARENTS)} - {"none"}
    if changes in ({"ours"}, {"theirs"}):
        return f"as_{changes.pop()}_changed_it"
    return "with_both_changes" if changes else "where_neither_side_changed_it"


def _name(row: Row, what: str) -> str:
    return f"test_{row.input.steps[-1].signature.name.strip('_').lower()}_{what}".replace(".", "_")
