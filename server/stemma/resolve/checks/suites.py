"""Both sides' tests, and whether the changed modules still import."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence, Set

from stemma.core.text import counted, one_line
from stemma.resolve.checks.evidence import Objection, Suite
from stemma.resolve.checks.lab import Lab
from stemma.resolve.sides import SIDES, Side, Sides, other_side
from stemma.syntax.files import is_python
from stemma.verify.sandbox import ChildDied, ChildTimedOut, Overlay
from stemma.verify.testing import NoPytest, Report, Selection, run_tests

_PYTEST_ITSELF = ""
_FEW_TEST_FILES = 10


def worth_running(test_files: Sequence[str], sides: Sides, reached: Set[str]) -> list[str]:
    """The sides' own tests first. All, where that is cheap or the call graph is blind."""
    markers = (path for path in sides.files.python_paths if path.endswith("/__init__.py"))
    packages = tuple(path.removesuffix("__init__.py") for path in markers)
    data = (path for path in sides.contents["base"] if not is_python(path))
    own = set(sides.python_paths)
    files = sorted(test_files, key=lambda file: (file not in own, file not in reached))
    if len(files) <= _FEW_TEST_FILES or any(path.startswith(packages) for path in data):
        return files
    return [file for file in files if file in own or file in reached]


def run_suite(lab: Lab, merge: Overlay, files: Sequence[str]) -> Suite:
    """A failure counts if it happens twice, and on no side that has the test."""
    if not files:
        return Suite()
    try:
        report = _run(lab.for_share(0.75), files, merge)
    except NoPytest as error:
        return Suite(note=error.message.rstrip("."))
    passed = tuple(id for id, outcome in report.outcomes.items() if outcome.has_passed)
    note = "" if report.is_complete else "the time ran out before all had run"
    if not (failures := _failures(report)):
        return Suite(passed, note=note, is_cut_short=bool(note))
    suspects = files if _PYTEST_ITSELF in failures else _files_of(list(failures), files)
    sides = [_run_side(lab.for_share(0.4 + n / 5), side, suspects) for n, side in enumerate(SIDES)]
    blamed = [id for id in failures if _is_sound_on(sides, id)]
    if blamed:
        again = _run(lab, _files_of(blamed, files) or files, merge)
        blamed = [id for id in blamed if id not in again.outcomes or id in _failures(again)]
    if not all(side.is_complete for side in sides):
        note = f"no time was left to try {counted(len(failures), 'failure')} on both sides"
    elif _PYTEST_ITSELF in failures and not blamed:
        return Suite(note=f"pytest does not start: {failures[_PYTEST_ITSELF]}")
    objections = (
        Objection(
            id or "pytest", f"Works on each side that has it, but in the merge: {failures[id]}"
        )
        for id in blamed
    )
    return Suite(passed, tuple(objections), len(failures) - len(blamed), note, bool(note))


def tests_show(lab: Lab, side: Side, tests: Overlay, passed: Sequence[str]) -> bool:
    """Whether a test that passes on the merge fails without this side's change."""
    if not (files := _files_of(passed, list(tests))):
        return False
    report = _run(lab, files, {**lab.parents[other_side(side)], **tests})
    return any(id in passed or id in files for id in _failures(report))


def broken_imports(lab: Lab, merge: Overlay, paths: Sequence[str]) -> Iterator[Objection]:
    """Modules that import on each side that has them, as a cycle's two halves do."""
    problems = _import_problems(lab.for_share(0.5), merge, paths)
    broken = [path for path, problem in problems.items() if problem]
    for overlay in (lab.parents[side] for side in SIDES):
        present = [path for path in broken if overlay.get(path, b"") is not None]
        there = _import_problems(lab, overlay, present)
        broken = [path for path in broken if path not in present or there.get(path) == ""]
    for path in broken:
        yield Objection(
            path, f"Imports on each side that has it, but in the merge {problems[path]}"
        )


def _import_problems(lab: Lab, overlay: Overlay, paths: Sequence[str]) -> dict[str, str]:
    problems: dict[str, str] = {}
    if paths:
        ends_early = contextlib.suppress(ChildDied, ChildTimedOut)
        with lab.sandbox.start("importing", overlay) as child, ends_early:
            for path in paths:
                child.send({"path": path})
                problems[path] = one_line(child.receive(lab.job, lab.seconds)["problem"], 200)
    return problems


def _run(lab: Lab, files: Sequence[str], overlay: Overlay) -> Report:
    selection = Selection(tuple(f"./{file}" for file in files))
    return run_tests(lab.sandbox, selection, lab.job, lab.seconds, overlay)


def _run_side(lab: Lab, side: Side, files: Sequence[str]) -> Report:
    overlay = lab.parents[side]
    present = [file for file in files if overlay.get(file, b"") is not None]
    return _run(lab, present, overlay) if present else Report({}, {}, True)


def _failures(report: Report) -> Mapping[str, str]:
    """By test, or by file where that could not be collected."""
    errors = {
        id: one_line(text.rpartition("\n")[2], 200) for id, text in report.collection_errors.items()
    }
    return errors | {id: str(one) for id, one in report.outcomes.items() if one.has_failed}


def _is_sound_on(sides: Sequence[Report], id: str) -> bool:
    file = id.partition("::")[0]
    if not all(side.is_complete for side in sides):
        return False
    if any({id, file, _PYTEST_ITSELF} & _failures(side).keys() for side in sides):
        return False
    ran = (test for side in sides for test, one in side.outcomes.items() if one.has_passed)
    return any(test == id or (id == file and test.startswith(file)) for test in ran)


def _files_of(ids: Sequence[str], files: Sequence[str]) -> list[str]:
    places = {id.partition("::")[0] for id in ids}
    return [file for file in files if file in places or file.rpartition("/")[0] in places - {""}]
