"""The workspace as it was at an earlier commit."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cache

from stemma.core.errors import StemmaError
from stemma.core.globs import matches
from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.records.find import place_of
from stemma.features.lineage import lineage_of
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target
from stemma.git.run import MissingObject
from stemma.graph.model import CallGraph
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

_READ_BY_FEATURES = (".py", ".md", ".rst", ".toml", ".cfg", ".ini", ".adr-dir", ".log4brains.yml")


def snapshot_at(snapshot: Snapshot, when: str, job: Job) -> Snapshot:
    """With the code, the records and the history of a revision or a date."""
    history, settings = snapshot.require_history().at(when, job), snapshot.settings
    paths = [
        path
        for path in history.paths_at(history.head)
        if not path.startswith("../") and not matches(path, settings.exclude)
    ]
    wanted = [
        path
        for path in paths
        if path.endswith(_READ_BY_FEATURES)
        or path.startswith(".stemma/")
        or place_of(path, settings.records)
    ]
    if len(sources := history.sources_at(history.head, wanted)) < len(wanted):
        raise MissingObject
    files = FileSet(snapshot.root, {}, dict.fromkeys(paths, Source("")) | sources)

    @cache
    def start_graph() -> Future[CallGraph]:
        graph: Future[CallGraph] = Future()
        graph.set_result(snapshot.graph(job).updated(files, job))
        return graph

    return replace(snapshot, files=files, history=history, start_graph=start_graph)


def name_then(snapshot: Snapshot, earlier: Snapshot, symbol: Symbol, job: Job) -> Symbol:
    """The name that a symbol of today had then."""
    then = earlier.require_history()
    log, lineage = then.log(job), lineage_of(snapshot, symbol, job)
    versions = lineage.versions if lineage else ()
    names = dict.fromkeys(version.symbol for version in versions if version.commit.id in log)
    # On another branch it may have no version in common with ours, and still be there.
    for name in (*names, symbol):
        if then.lineage(name, job):
            return name
    commit = log.commit(then.head)
    origin = lineage and lineage.origin
    raise StemmaError(
        f"`{symbol.name}` did not exist at {commit.short_id} ({commit.date}).",
        fix=f"It was introduced on {origin.commit.date}, by {origin.commit.short_id}."
        if origin
        else "Give a later revision or date.",
    )


def explain_absence(snapshot: Snapshot, target: str, job: Job) -> StemmaError | None:
    """What became of a path, a `PATH::QUALNAME` or a dotted name, if history knows."""
    history, (path, _, qualname) = snapshot.history, target.partition("::")
    owner, _, name = target.rpartition(".")
    if owner and not path.endswith(".py"):
        with suppress(StemmaError):
            path, around = find_target(snapshot, owner, job)
            qualname = f"{around}.{name}".lstrip(".")
    if not isinstance(history, History) or not path.endswith(".py"):
        return None
    fate = history.fate(Symbol(path, qualname), job) if qualname else history.path_fate(path, job)
    if fate is None:
        return None
    commit = fate.commit
    return StemmaError(
        f"{target} went in {commit.short_id} ({commit.date}): {commit.subject}",
        fix=f"It is now {fate.successor}."
        if fate.successor
        else f"Add `--at {commit.short_id}~` to see it as it last was.",
    )
