"""The impact of some targets, or of a diff."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.decisions.versions import Lineage
from stemma.features.impact.changes import changes_in, with_members
from stemma.features.impact.diff import diff_of
from stemma.features.impact.reach import reaching, stand_ins
from stemma.features.impact.selection import Selected, run_by_tests, tests_among, tests_speaking_of
from stemma.features.impact.stakes import Stakes, stakes_of
from stemma.features.snapshot import Snapshot
from stemma.features.suite.collect import collect
from stemma.graph.model import CallGraph
from stemma.graph.partitions.ties import SURE
from stemma.graph.search import Reach
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol

_FILES_NAMED = 5


class Reacher(NamedTuple):
    reach: Reach
    line: int
    """Of its definition, from 1."""


@dataclass(frozen=True)
class Impact:
    targets: Sequence[Symbol]
    """Those asked about, or those that the diff edits."""
    reachers: Sequence[Reacher]
    """Outside the tests, the nearest first. At distance 0, one uses a name that the diff edits."""
    tests: Sequence[Selected]
    """The likeliest to run the targets first."""
    test_count: int
    """Of the whole project."""
    untested: Sequence[Symbol]
    """The targets to which no known call leads from a test."""
    stakes: Stakes
    notices: Sequence[str]
    """What the answer leaves out."""


def impact_of(snapshot: Snapshot, targets: Sequence[Symbol], job: Job) -> Impact:
    """A class or module stands for all that is in it."""
    affected = with_members(snapshot.graph(job), targets)
    lineages, notices = _lineages(snapshot, targets, None, job)
    return _impact(snapshot, targets, affected, affected, lineages, notices, job)


def impact_of_diff(snapshot: Snapshot, revisions: str, job: Job) -> Impact:
    diff = diff_of(snapshot, revisions, job)
    edited, affected = changes_in(snapshot, diff.edits, job)
    # A module's or class's lineage is mostly that of its members, which were not edited.
    graph, test_code = snapshot.graph(job), paths_of_tests(snapshot.files)
    product = (symbol for symbol in edited if symbol.path not in test_code)
    functions = [symbol for symbol in product if symbol.qualname and not _is_class(graph, symbol)]
    lineages, notices = _lineages(snapshot, functions, diff.base, job)
    if diff.others:
        names = ", ".join(diff.others[:_FILES_NAMED]) + ", …" * (len(diff.others) > _FILES_NAMED)
        files = counted(len(diff.others), "other file")
        notices.append(f"Only Python files are followed, and {files} changed: {names}")
    return _impact(snapshot, sorted(edited), affected, edited, lineages, notices, job)


def _impact(
    snapshot: Snapshot,
    targets: Sequence[Symbol],
    affected: Collection[Symbol],
    known: Collection[Symbol],
    lineages: Mapping[Symbol, Lineage],
    notices: Sequence[str],
    job: Job,
) -> Impact:
    """The search starts from `affected`. The user need not be told of those that are `known`."""
    graph, test_code = snapshot.graph(job), paths_of_tests(snapshot.files)
    reached = reaching(graph, affected, job)
    reachers = [
        Reacher(reach, _line(graph, symbol))
        for symbol, reach in reached.best.items()
        if symbol.path not in test_code and symbol not in known and not _stands_in(graph, reach)
    ]
    near = (r.symbol for r in reached.best.values() if r.distance <= 1 and r.confidence >= SURE)
    untested = _untested(targets, affected, run_by_tests(snapshot, reached, job), test_code)
    tests = {test.id: test for test in tests_among(snapshot, reached, targets, job)}
    for test in tests_speaking_of(snapshot, untested, job):
        tests.setdefault(test.id, test)
    return Impact(
        targets=targets,
        reachers=reachers,
        tests=list(tests.values()),
        test_count=len(snapshot.derived(collect, job)),
        untested=untested,
        stakes=stakes_of(snapshot, lineages, dict.fromkeys([*targets, *near]), job),
        notices=notices,
    )


def _stands_in(graph: CallGraph, reach: Reach) -> bool:
    """Then it leads to tests, but is no caller."""
    via = reach.via
    if via is None or via.path != reach.symbol.path:
        return False
    return reach.symbol in stand_ins(graph, via)


def _untested(
    targets: Sequence[Symbol], affected: Collection[Symbol], run: set[Symbol], test_code: set[str]
) -> list[Symbol]:
    """A definition counts as run if anything in it is."""
    tested = set()
    for path, qualname in run.intersection(affected):
        names = qualname.split(".")
        tested |= {Symbol(path, ".".join(names[:depth])) for depth in range(len(names) + 1)}
    return [s for s in targets if s in affected and s not in tested and s.path not in test_code]


def _lineages(
    snapshot: Snapshot, symbols: Sequence[Symbol], base: str | None, job: Job
) -> tuple[Mapping[Symbol, Lineage], list[str]]:
    """As of `base`, since a branch's own commits are not at stake in it. With any notices."""
    try:
        history = snapshot.require_history()
        lineages = (history.at(base, job) if base else history).lineages(symbols, job)
    except StemmaError as error:
        return {}, [str(error)]
    return lineages, sorted({lineage.cut for lineage in lineages.values() if lineage.cut})


def _is_class(graph: CallGraph, symbol: Symbol) -> bool:
    definition = graph.definition(symbol)
    return definition is not None and definition.kind == "class"


def _line(graph: CallGraph, symbol: Symbol) -> int:
    definition = graph.definition(symbol)
    return definition.name_span.line + 1 if definition else 1
