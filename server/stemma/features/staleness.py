"""How stale the written context of each symbol is."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from math import inf

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.mismatches import has_lists, may_mismatch, mismatches, tells_parameters
from stemma.decisions.recency import changes_among
from stemma.decisions.references.code import is_aside
from stemma.decisions.staleness import (
    LARGEST_LOCAL,
    SUMMARY_CEILING,
    Staleness,
    after_state,
    staleness_of,
)
from stemma.decisions.versions import Lineage, Version
from stemma.features.confirmations import confirmed
from stemma.features.contexts import Context, contexts_in, is_function, neighbours_of, shape_of
from stemma.features.records import catalog
from stemma.features.snapshot import Snapshot
from stemma.features.written import recency
from stemma.git.commit import Commit
from stemma.git.run import MissingObject
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.shapes import Shape
from stemma.syntax.source import Span

_WORDS_IN_A_SUMMARY = 40
_SIGNATURES_OUTLIVED = 2


def staleness_by_symbol(
    snapshot: Snapshot, job: Job, paths: Iterable[str] | None = None, at_least: float = 0
) -> dict[Symbol, float]:
    """The highest staleness among each symbol's contexts. See `measure`."""
    files = snapshot.files.python_paths if paths is None else tuple(paths)
    records = (record.path for record in catalog(snapshot, job).records)
    wanted = set(files)
    contexts = [
        context
        for path in dict.fromkeys([*files, *records])
        for context in contexts_in(snapshot, path, job)
        if context.symbol.path in wanted
    ]
    found = measure(snapshot, contexts, job, at_least)
    return dict(sorted(((c.symbol, s.score) for c, s in found.items()), key=lambda pair: pair[1]))


def measure(
    snapshot: Snapshot, contexts: Iterable[Context], job: Job, at_least: float = 0
) -> dict[Context, Staleness]:
    """Where it is above 0. The higher `at_least` is, the less history has to be read.

    Tests, examples and modules are left out: they change all the time, and their texts hold.
    """
    files = snapshot.files
    contexts = [c for c in contexts if c.symbol.qualname and not is_aside(c.symbol.path, files)]
    if not contexts or not isinstance(history := snapshot.history, History):
        return {}
    with history.archive(job) as archive:
        suspects: dict[Context, list[Symbol]] = {}
        for done, context in enumerate(contexts):
            job.report("Reading recent history", done, len(contexts))
            nearby = _stated_neighbours(snapshot, archive, context.symbol)
            if nearby or _may_reach(snapshot, archive, context, at_least):
                suspects[context] = nearby
        wanted = {*(context.symbol for context in suspects), *chain(*suspects.values())}
        lineages = history.lineages(sorted(wanted), job)
        found = {
            context: _staleness(
                snapshot,
                archive,
                context,
                lineages[context.symbol],
                [lineages[other] for other in nearby if other in lineages],
            )
            for context, nearby in suspects.items()
            if context.symbol in lineages
        }
    return {c: staleness for c, staleness in found.items() if at_least <= staleness.score > 0}


def _stated_neighbours(snapshot: Snapshot, archive: Archive, symbol: Symbol) -> list[Symbol]:
    """A change of what it calls counts only if a trailer says how far it reaches."""
    recent = recency(snapshot, archive.job)
    callees = neighbours_of(snapshot, symbol, archive.job) if recent.stating else []
    return [callee for callee in callees if recent.is_stated(recent.edits(archive, callee))]


def _may_reach(snapshot: Snapshot, archive: Archive, context: Context, score: float) -> bool:
    """From recent commits alone, which is many times quicker than a lineage."""
    files, recent, text = snapshot.files, recency(snapshot, archive.job), context.text
    edits = recent.edits(archive, context.symbol)
    if recent.is_stated(edits) or _may_mismatch(files, context):
        return True
    if not edits or not is_function(files, context.symbol):
        return False
    now = shape_of(files, context.symbol)
    assert now
    changes = [
        (old, new)
        for old, new in changes_among(archive, edits)
        if context.record or old.docstring == new.docstring == now.docstring
    ]
    signatures = sum((a.parameters, a.raises) != (b.parameters, b.raises) for a, b in changes)
    return bool(changes) and (
        min(round(len(changes) * LARGEST_LOCAL, 2), _ceiling(context)) >= score
        or not _outlives(context, signatures)
        or any(
            mismatches(text, old, now, ()) or tells_parameters(text, old, now) for old, _ in changes
        )
    )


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
        later = after_state(other, pin.callees) if pin else None
        return since_written(
            v for v in (other.versions if later is None else later) if v.story.scope
        )

    own, found = since_written(unconfirmed), tuple[str, ...]()
    ceiling = inf
    if not is_function(snapshot.files, context.symbol):
        # A class whose members come and go is still what its text says.
        own = [version for version in own if version.story.scope]
    elif not _may_mismatch(snapshot.files, context) or not (
        found := _mismatches(snapshot, archive, context, _shape_before(archive, lineage, own))
    ):
        own = news(own)
        then, now = _shape_before(archive, lineage, own), shape_of(snapshot.files, context.symbol)
        found = _mismatches(snapshot, archive, context, then)
        tells = then and now and tells_parameters(context.text, then, now)
        if not (found or tells) and _outlives(context, sum(bool(v.details) for v in own)):
            # What the text never spoke of cannot make it untrue.
            own = [version._replace(scope=version.story.scope or "local") for version in own]
            ceiling = inf if any(version.story.scope for version in own) else _ceiling(context)
    return staleness_of(own, map(of_neighbour, neighbours), found, ceiling)


def _outlives(context: Context, signatures: int) -> bool:
    """Whether a text that never spoke of them may still hold after so many changed signatures."""
    return signatures <= (0 if context.record else _SIGNATURES_OUTLIVED)


def _ceiling(context: Context) -> float:
    """A short docstring says what the code is for, and that outlives any number of changes."""
    is_short = context.record is None and len(context.text.split()) < _WORDS_IN_A_SUMMARY
    return SUMMARY_CEILING if is_short else inf


def _may_mismatch(files: FileSet, context: Context) -> bool:
    is_listed = has_lists(context.text) and is_function(files, context.symbol)
    now = shape_of(files, context.symbol) if is_listed else None
    return now is not None and may_mismatch(context.text, now)


def _mismatches(
    snapshot: Snapshot, archive: Archive, context: Context, then: Shape | None
) -> tuple[str, ...]:
    now = shape_of(snapshot.files, context.symbol)
    # Callees only take signs away, so without any the call graph is not needed.
    if then is None or now is None or not mismatches(context.text, then, now, ()):
        return ()
    callees = neighbours_of(snapshot, context.symbol, archive.job)
    nearby = [shape for callee in callees if (shape := shape_of(snapshot.files, callee))]
    return mismatches(context.text, then, now, nearby)


def _shape_before(archive: Archive, lineage: Lineage, changes: Sequence[Version]) -> Shape | None:
    """Before the oldest of some changes."""
    commits = [version.commit for version in lineage.versions]
    earlier = lineage.versions[commits.index(changes[-1].commit) + 1 :] if changes else ()
    if not earlier:
        return None
    version = earlier[0]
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
