"""How stale the written context of each symbol is."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.mismatches import has_lists, leaves_parameters, may_mismatch, mismatches
from stemma.decisions.references.code import is_aside
from stemma.decisions.staleness import Staleness, after_behaviour, staleness_of, takes_away
from stemma.decisions.versions import Lineage, Version
from stemma.features.confirmations import confirmed
from stemma.features.contexts import Context, contexts_in, neighbours_of, shape_of
from stemma.features.records import catalog
from stemma.features.snapshot import Snapshot
from stemma.features.written import recency
from stemma.git.commit import Commit
from stemma.git.run import MissingObject
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol, find_definition
from stemma.syntax.shapes import Shape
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
    with history.archive(job) as archive:
        changed = with_news(snapshot, archive, {*neighbours, *chain(*neighbours.values())})
        contexts = [
            context
            for context in contexts
            if changed.intersection([context.symbol, *neighbours[context.symbol]])
            or _may_mismatch(snapshot.files, context)
        ]
        nearby = {
            c: [other for other in neighbours[c.symbol] if other in changed] for c in contexts
        }
        lineages = history.lineages(
            sorted({*(c.symbol for c in contexts), *chain(*nearby.values())}), job
        )
        return {
            context: _staleness(
                snapshot,
                archive,
                context,
                lineages[context.symbol],
                [lineages[other] for other in nearby[context] if other in lineages],
            )
            for context in contexts
            if context.symbol in lineages
        }


def with_news(snapshot: Snapshot, archive: Archive, symbols: Collection[Symbol]) -> set[Symbol]:
    """Those that may have changed lately."""
    found, recent = set(), recency(snapshot, archive.job)
    for done, symbol in enumerate(sorted(symbols)):
        archive.job.report("Reading recent history", done, len(symbols))
        if recent.may_have_news(archive, symbol):
            found.add(symbol)
    return found


def _staleness(
    snapshot: Snapshot,
    archive: Archive,
    context: Context,
    lineage: Lineage,
    neighbours: Sequence[Lineage],
) -> Staleness:
    log, job = archive.log, archive.job
    job.checkpoint()
    if not (written := _written_in(snapshot, context, lineage, job)):
        return Staleness()
    pins = [p for p in confirmed(snapshot, lineage, job) if context.fingerprint in p[0].texts]
    pin, unconfirmed = min(pins, key=lambda pair: len(pair[1]), default=(None, lineage.versions))

    def since_written(versions: Iterable[Version]) -> list[Version]:
        changes = (version for version in versions if version.change == "behaviour")
        return [v for v in changes if not any(log.is_ancestor(v.commit.id, c.id) for c in written)]

    def news(versions: Iterable[Version]) -> list[Version]:
        return [version for version in versions if recency(snapshot, job).is_news(version)]

    def of_neighbour(other: Lineage) -> list[Version]:
        later = after_behaviour(other, pin.callees) if pin else None
        return since_written(news(other.versions if later is None else later))

    own = since_written(unconfirmed)
    if _is_class(snapshot.files, context.symbol):
        # A class that gains a member or a setting is still what its text says.
        own = [v for v in own if v.story.scope or takes_away(v)]
    elif leaves_parameters(context.text):
        own = [v._replace(scope=v.story.scope or "local") for v in own]
    is_suspect = news(own) or _may_mismatch(snapshot.files, context)
    found = _mismatches(snapshot, archive, context, lineage, own[-1]) if own and is_suspect else ()
    return staleness_of(own if found else news(own), map(of_neighbour, neighbours), found)


def _is_class(files: FileSet, symbol: Symbol) -> bool:
    definition = find_definition(files.read(symbol.path), symbol.qualname)
    return definition is not None and definition.kind == "class"


def _may_mismatch(files: FileSet, context: Context) -> bool:
    now = shape_of(files, context.symbol) if has_lists(context.text) else None
    return now is not None and may_mismatch(context.text, now)


def _mismatches(
    snapshot: Snapshot, archive: Archive, context: Context, lineage: Lineage, first_change: Version
) -> tuple[str, ...]:
    commits = [version.commit for version in lineage.versions]
    earlier = lineage.versions[commits.index(first_change.commit) + 1 :]
    then = _shape_after(archive, earlier[0]) if earlier else None
    if then is None or (now := shape_of(snapshot.files, context.symbol)) is None:
        return ()
    callees = neighbours_of(snapshot, context.symbol, archive.job)
    nearby = [shape for callee in callees if (shape := shape_of(snapshot.files, callee))]
    return mismatches(context.text, then, now, nearby)


def _shape_after(archive: Archive, version: Version) -> Shape | None:
    path, qualname = version.symbol
    blobs = (c.after for c in archive.log.changes(version.commit.id) if c.path == path)
    with suppress(MissingObject):
        if (blob := next(blobs, None)) and (piece := archive.piece(path, blob, qualname)):
            return archive.shape(piece)
    return None


def _written_in(snapshot: Snapshot, context: Context, lineage: Lineage, job: Job) -> list[Commit]:
    """The commits that made the text as it is. None if it has an edit that is not committed."""
    if context.record is None:
        edit = lineage.docstring_edit
        now = shape_of(snapshot.files, context.symbol)
        is_committed = edit and now and now.docstring and edit.docstring == now.docstring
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
