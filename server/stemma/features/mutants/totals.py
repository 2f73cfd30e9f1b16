"""Reading or making a mutation report, and keeping its survivors."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import is_under
from stemma.core.job import Job
from stemma.features.mutants.survivors import keep, survivor_of
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source
from stemma.verify.mutation.model import Mutant, Report, Status, tool_named
from stemma.verify.mutation.reports import read_report
from stemma.verify.mutation.run import run_tool
from stemma.verify.trust import Trust

_CLOCK_SLACK_SECONDS = 2


class Totals(NamedTuple):
    tool: str
    counts: Counter[Status]
    by_file: Mapping[str, Counter[Status]]
    survivors: Sequence[Mutant]
    notices: Sequence[str]


def read_mutants(snapshot: Snapshot, place: Path | None) -> Totals:
    find = partial(_source, snapshot.files)
    report, written = read_report(place or snapshot.root, find)
    return _totals(snapshot, report, written)


def run_mutants(
    snapshot: Snapshot, tool: str, within: str, trust: Trust, python: str | None, job: Job
) -> Totals:
    """`within` is a file or folder, or empty for the packages, or else all code but the tests."""
    files, tool = snapshot.files, tool_named(tool)
    code = set(files.python_paths) - paths_of_tests(files) - {"setup.py"}
    packaged = {path for path in code if path.startswith("src/") or _is_in_package(files, path)}
    paths = sorted(
        path for path in (code if within else packaged or code) if is_under(path, within)
    )
    if not (paths := [path for path in paths if files.read(path).data.strip()]):
        raise StemmaError("There is no code to mutate there.", fix="Give a file that is no test.")
    sandbox = sandbox_for(snapshot, trust, python)
    return _totals(snapshot, run_tool(sandbox, tool, paths, partial(_source, files), job), math.inf)


def _is_in_package(files: FileSet, path: str) -> bool:
    return f"{path.rpartition('/')[0]}/__init__.py" in files


def _totals(snapshot: Snapshot, report: Report, written: float) -> Totals:
    files, locate = snapshot.files, cache(partial(_locate, snapshot.files))
    by_path: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in report.mutants:
        path = locate(mutant.path) or mutant.path
        by_path[path].append(mutant._replace(path=path))
    by_file = {path: Counter(m.status for m in by_path[path]) for path in sorted(by_path)}
    counts, notices = sum(by_file.values(), Counter(report.unlisted)), []
    if by_file and report.unlisted:
        notices.append("The report lists only some mutants, so the counts by file are partial.")
    if counts["other"]:
        notices.append(
            f"{counts['other']} mutants have no result: they were skipped or invalid, or the "
            "run was cut short."
        )
    current = set()
    for path in by_file:
        if path not in files:
            notices.append(f"{path} is not one file of this workspace, so it gets no findings.")
        elif _has_changed(files, path, by_path[path], written):
            notices.append(
                f"The report is older than {path}, so it gives no findings. Run the tool again."
            )
        else:
            current.add(path)
    listed = (m for path in by_file for m in sorted(by_path[path], key=lambda m: m.line or 0))
    survivors = [mutant for mutant in listed if mutant.status in ("survived", "no_coverage")]
    placed = ((m, m.line) for m in survivors if m.path in current and m.line is not None)
    keep(snapshot, by_file, (survivor_of(m, line, files.read(m.path)) for m, line in placed))
    return Totals(report.tool, counts, by_file, survivors, notices)


def _has_changed(files: FileSet, path: str, mutants: list[Mutant], written: float) -> bool:
    is_newer = path in files.disk and files.disk[path][1] / 1e9 > written + _CLOCK_SLACK_SECONDS
    return is_newer or not all(m.change.fits(files.read(path)) for m in mutants if m.change)


def _locate(files: FileSet, reported: str) -> str | None:
    """Reports give paths from the root, from elsewhere, or only a file's last name."""
    reported = reported.replace("\\", "/").removeprefix("./")
    if reported in files:
        return reported
    inside = [path for path in files.paths if reported.endswith(f"/{path}")]
    around = [path for path in files.paths if path.endswith(f"/{reported}")]
    around = [path for path in around if not path.startswith("mutants/")]
    return max(inside, key=len, default=around[0] if len(around) == 1 else None)


def _source(files: FileSet, reported: str) -> Source | None:
    return files.read(path) if (path := _locate(files, reported)) else None
