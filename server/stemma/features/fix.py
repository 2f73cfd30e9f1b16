"""A patch for failing tests."""

import difflib
import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from stemma.core.errors import StemmaError, explain
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.features.impact.selection import tests_reaching
from stemma.features.mutants.survivors import survivors_in
from stemma.features.provenance import record_search
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.git.run import GitError
from stemma.syntax.conventions import collected_files, conventions_of, paths_of_tests
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.synthesis.choice import Patch
from stemma.synthesis.models import model_for
from stemma.synthesis.problem import Problem
from stemma.synthesis.repair import Failure, Listener, Repair, repair
from stemma.verify.testing import OutOfTime, Selection
from stemma.verify.trust import Trust

_SUSPECTS_SHOWN = 5
_SMALL_SUITE_FILES = 60


class Request(NamedTuple):
    selection: Selection
    deadline: float
    """On the clock of `time.monotonic`."""
    python: str | None = None
    focus: Symbol | None = None


class SuspectLine(NamedTuple):
    path: str
    line: int
    """From 1."""
    text: str
    reason: str


class FixReport(NamedTuple):
    summary: str
    failures: list[Failure]
    flaky: list[str]
    patches: list[Patch]
    """The best first."""
    suspects: list[SuspectLine]
    tried: dict[str, int]
    """The number of candidates, by family."""
    notes: list[str]
    sandbox: str
    log_id: str | None


def synthesize(
    snapshot: Snapshot, trust: Trust, request: Request, job: Job, listener: Listener
) -> FixReport:
    """Changes no file, but adds the search to the log."""
    files, began = snapshot.files, time.monotonic()
    problem = Problem(
        sandbox_for(snapshot, trust, request.python),
        request.selection,
        files.read,
        set(files.python_paths) - paths_of_tests(files),
        partial(_changed_lines, snapshot),
        partial(_other_tests, snapshot, request, job),
        request.focus,
        model_for(snapshot.settings.model),
        weak_lines=lambda path: {line + 1 for line, _ in survivors_in(snapshot, path)},
        likes=partial(_likes, snapshot, job),
    )
    result, summary = Repair(), "The search was interrupted."
    try:
        repair(problem, result, job, request.deadline, listener)
        summary = _summary(result, time.monotonic() - began)
    except OutOfTime as error:
        summary = str(error)
    finally:
        log_id = _logged(snapshot, request, result, summary) if result.failures else None
    suspects = [
        SuspectLine(s.module.path, line, s.module.source.line(line - 1).strip(), s.reason)
        for s in result.suspects[:_SUSPECTS_SHOWN]
        for line in [s.statement.lineno]
    ]
    return FixReport(
        summary,
        result.failures,
        result.flaky,
        result.patches,
        suspects,
        dict(result.tried.most_common()),
        result.notes,
        str(problem.sandbox),
        log_id,
    )


def _logged(snapshot: Snapshot, request: Request, result: Repair, summary: str) -> str | None:
    try:
        return record_search(snapshot, request.selection, result, summary).id
    except (OSError, StemmaError) as error:  # No reason to lose the patch.
        result.notes.append(f"This search is not in the log. {explain(error)}")
        return None


def _summary(result: Repair, seconds: float) -> str:
    failing = counted(len(result.failures), "failing test")
    effort = f"{counted(result.tried.total(), 'candidate')} in {seconds:.1f} s"
    if result.patches:
        noun = "doubtful " * all(patch.is_doubtful for patch in result.patches) + "patch"
        found = counted(len(result.patches), noun, f"{noun}es")
        left = result.patches[0].still_failing
        if (mended := sum(f.test.id not in left for f in result.failures)) < len(result.failures):
            failing = f"{mended} of {failing}"
        warning = " The first is doubtful." * (result.patches[0].is_doubtful and noun == "patch")
        return f"Found {found} for {failing}, of {effort}.{warning}"
    if not result.failures and result.flaky:
        return (
            "No test fails reliably, so there is nothing to search by. Mend the flaky tests "
            "first: each failed, and then passed when it was run again."
        )
    if not result.failures:
        return f"No test fails ({result.tests_run} ran), so there is nothing to fix."
    if result.is_exhausted and not result.suspects:
        return (
            f"No patch for {failing}: they run no function that may be edited. Tests and their "
            "helpers never are, nor is a copy of the project that is installed elsewhere. Calls "
            "that are made at import, or in another process, are not followed."
        )
    if result.is_exhausted:
        return (
            f"No patch for {failing}, after all {effort}. The fix is more than a few small edits."
        )
    return f"No patch for {failing}: the budget ran out after {effort}. A larger one tries more."


def _likes(snapshot: Snapshot, job: Job, symbol: Symbol) -> list[Symbol]:
    from stemma.features.search.likes import likes_of  # Most patches are found before it is due.

    return likes_of(snapshot, symbol, job)


def _changed_lines(snapshot: Snapshot, path: str) -> Collection[int]:
    """None of a new file, where they would tell nothing."""
    if (repository := snapshot.repository) is None:
        return ()
    try:
        raw = repository.run("cat-file", "blob", f"HEAD:{repository.path_from_top(path)}")
    except GitError:
        return ()
    old, new = Source.decode(raw).data.splitlines(), snapshot.files.read(path).data.splitlines()
    blocks = difflib.SequenceMatcher(None, old, new).get_opcodes() if old != new else []
    return {
        line
        for change, _, _, start, end in blocks
        if change != "equal"
        # A deletion leaves only its neighbours.
        for line in (range(start + 1, end + 1) if end > start else (start, start + 1))
    }


def _other_tests(
    snapshot: Snapshot, request: Request, job: Job, symbols: Sequence[Symbol]
) -> list[str]:
    """All of a small suite. Of a large one, the files that the call graph selects."""
    every = collected_files(snapshot.files, conventions_of(snapshot.files))
    folder, words = request.selection.folder, request.selection.arguments
    if folder == "." and set(words) in (set(), set(every)):
        return []
    names = [symbol.name.encode() for symbol in symbols]
    naming = [path for path in every if any(n in snapshot.files.read(path).data for n in names)]
    if len(every) <= _SMALL_SUITE_FILES:
        return list(dict.fromkeys([*naming, *every]))
    if not job.wait_until(snapshot.start_graph(), (request.deadline + time.monotonic()) / 2):
        return naming
    reaching = [test.id.partition("::")[0] for test in tests_reaching(snapshot, symbols, job)]
    return list(dict.fromkeys([*reaching, *naming]))
