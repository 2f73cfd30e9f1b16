"""How stale the written context of each symbol is."""

from collections.abc import Iterable, Mapping, Sequence

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.references.code import is_aside
from stemma.decisions.staleness import Staleness, after_behaviour, staleness_of
from stemma.decisions.versions import Lineage, Version
from stemma.features.confirmations import confirmed
from stemma.features.contexts import Context, contexts_in, neighbours_of
from stemma.features.records import catalog
from stemma.features.snapshot import Snapshot
from stemma.git.commit import Commit
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Span


def staleness_by_symbol(
    snapshot: Snapshot, job: Job, paths: Iterable[str] | None = None
) -> dict[Symbol, float]:
    """The highest staleness among each symbol's contexts, where that is above 0."""
    files = snapshot.files.python_paths if paths is None else tuple(paths)
    records = (record.path for record in catalog(snapshot, job).records)
    wanted = set(files)
    contexts = [
        context
        for path in dict.fromkeys([*files, *records])
        for context in contexts_in(snapshot, path, job)
        if context.symbol.path in wanted
    ]
    found = sorted((s.score, c.symbol) for c, s in measure(snapshot, contexts, job).items())
    return {symbol: score for score, symbol in found if score}


def measure(snapshot: Snapshot, contexts: Iterable[Context], job: Job) -> dict[Context, Staleness]:
    """Tests, examples and modules are left out: they change all the time, and their texts hold."""
    contexts = [c for c in contexts if c.symbol.qualname and not is_aside(c.symbol.path)]
    if not contexts or not isinstance(history := snapshot.history, History):
        return {}
    neighbours = {c.symbol: neighbours_of(snapshot, c.symbol, job) for c in contexts}
    symbols = {*neighbours, *(other for others in neighbours.values() for other in others)}
    lineages = history.lineages(sorted(symbols), job)
    return {
        context: _staleness(snapshot, context, lineages, neighbours[context.symbol], job)
        for context in contexts
        if context.symbol in lineages
    }


def _staleness(
    snapshot: Snapshot,
    context: Context,
    lineages: Mapping[Symbol, Lineage],
    neighbours: Sequence[Symbol],
    job: Job,
) -> Staleness:
    job.checkpoint()
    lineage = lineages[context.symbol]
    if not (written := _written_in(snapshot, context, lineage, job)):
        return Staleness()
    log = snapshot.require_history().log(job)
    pins = [
        pair for pair in confirmed(snapshot, lineage, job) if context.fingerprint in pair[0].texts
    ]
    pin, unconfirmed = min(pins, key=lambda pair: len(pair[1]), default=(None, lineage.versions))
    if pin and not unconfirmed:
        # What a new callee did before the confirmation is no news.
        written += [version.commit for version in lineage.versions[:1]]

    def since_written(versions: Sequence[Version]) -> list[Version]:
        return [v for v in versions if not any(log.is_ancestor(v.commit.id, c.id) for c in written)]

    def of_neighbour(other: Lineage) -> list[Version]:
        later = after_behaviour(other, pin.callees) if pin else None
        return since_written(other.versions if later is None else later)

    nearby = (of_neighbour(lineages[other]) for other in neighbours if other in lineages)
    return staleness_of(since_written(unconfirmed), nearby)


def _written_in(snapshot: Snapshot, context: Context, lineage: Lineage, job: Job) -> list[Commit]:
    """The commits that made the text as it is. None if it has an edit that is not committed."""
    if context.record is None:
        edit = lineage.docstring_edit
        is_committed = lineage.versions and lineage.versions[0].docstring == context.fingerprint
        return [edit.commit] if edit and is_committed else []
    commits = [
        *_line_commits(snapshot, context.record.path, context.record.span, job),
        *_line_commits(snapshot, context.path, context.span, job),
    ]
    return (
        []
        if None in commits
        else list({commit.id: commit for commit in commits if commit}.values())
    )


def _line_commits(snapshot: Snapshot, path: str, span: Span, job: Job) -> list[Commit | None]:
    source = snapshot.files.read(path)
    commits = snapshot.require_history().line_commits(path, source, job)
    lines = range(span.line, min(max(span.end_line, span.line + 1), len(commits)))
    return [commits[line] for line in lines if source.line(line).strip()]
