"""`stale-context` and `low-confidence`: what history says about a symbol and its texts."""

from collections.abc import Iterator, Sequence

from stemma.core.job import Job
from stemma.core.text import counted, one_line
from stemma.decisions.confidence import SETBACKS, WINDOW, bug_fixes, lowest_after
from stemma.decisions.history import History
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.recency import changes_among
from stemma.decisions.references.code import is_aside
from stemma.decisions.staleness import Staleness, impact_of
from stemma.decisions.stories.telling import story_of
from stemma.decisions.versions import Lineage, Version
from stemma.features.checks.references import told
from stemma.features.citations import place_of
from stemma.features.confirmations import confidence, confirmations
from stemma.features.contexts import Context, contexts_in, functions_in
from stemma.features.findings import Finding, Note
from stemma.features.mutants.survivors import count_survivors, survivors_in
from stemma.features.snapshot import Snapshot
from stemma.features.staleness import measure
from stemma.features.written import recency
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Span

_CHANGES_NOTED = 5


def stale_contexts(snapshot: Snapshot, paths: Sequence[str], job: Job) -> Iterator[Finding]:
    files = snapshot.files
    paths = [path for path in paths if not (is_python(path) and is_aside(path, files))]
    contexts = (context for path in paths for context in contexts_in(snapshot, path, job))
    found = measure(snapshot, contexts, job, snapshot.settings.check.staleness)
    return (_stale(files, context, staleness) for context, staleness in found.items())


def low_confidences(snapshot: Snapshot, paths: Sequence[str], job: Job) -> Iterator[Finding]:
    files, history = snapshot.files, snapshot.history
    paths = [path for path in paths if is_python(path) and not is_aside(path, files)]
    if not paths or not isinstance(history, History):
        return
    suspects: list[Symbol] = []
    with history.archive(job) as archive:
        for done, path in enumerate(paths):
            job.report("Reading recent history", done, len(paths))
            mutated = {survivor.symbol for _, survivor in survivors_in(snapshot, path)}
            functions = functions_in(files, path)
            suspects += [f for f in functions if f in mutated or _may_be_low(snapshot, archive, f)]
    for symbol, lineage in history.lineages(suspects, job).items():
        figure = confidence(snapshot, lineage, job)
        is_low = figure < snapshot.settings.check.confidence
        if is_low and not confirmations(snapshot, symbol, job, lineage):
            survivors, recent_from = count_survivors(snapshot, symbol), recency(snapshot, job).start
            yield _low(lineage, place_of(files, symbol).span, figure, recent_from, survivors)


def _may_be_low(snapshot: Snapshot, archive: Archive, symbol: Symbol) -> bool:
    """From recent commits alone, which is many times quicker than a lineage."""
    recent, threshold = recency(snapshot, archive.job), snapshot.settings.check.confidence
    edits = recent.edits(archive, symbol)
    if recent.is_stated(edits):
        return True
    if lowest_after(len(edits)) >= threshold:
        return False
    commits = {edit: archive.log.commit(edit.commit_id) for edit in edits}
    edits = [
        e for e in edits if story_of(archive, commits[e], None, symbol.name).reason in SETBACKS
    ]
    return lowest_after(len(list(changes_among(archive, edits)))) < threshold


def _stale(files: FileSet, context: Context, staleness: Staleness) -> Finding:
    symbol, own, neighbour = context.symbol, staleness.own, staleness.neighbour
    notes = [Note(*place_of(files, symbol), _change(v)) for v in own[:_CHANGES_NOTED]]
    if neighbour and neighbour.symbol.path in files:
        message = f"It calls `{neighbour.symbol.qualname}`. {_change(neighbour)}"
        notes.append(Note(*place_of(files, neighbour.symbol), message))
    if context.record and context.record.path != context.path:
        notes.append(Note(context.record.path, context.record.title_span, context.record.title))
    newest = max([*own[:1], *filter(None, [neighbour])], key=lambda version: version.commit.time)
    return Finding(
        rule="stale-context",
        path=context.path,
        span=_first_line(files, context),
        severity="information",
        message=_explained(context, staleness),
        notes=tuple(notes),
        subject=f"{symbol.qualname} {context.record.id}" if context.record else symbol.qualname,
        cause=newest.commit.id,
    )


def _explained(context: Context, staleness: Staleness) -> str:
    name, (own, neighbour, mismatches, _) = context.symbol.qualname, staleness
    text = context.record.id if context.record else "its docstring"
    since = f"since {text} was written (staleness {staleness.score:g})"
    if not own and neighbour:
        where = f"`{neighbour.symbol.qualname}` in {told(neighbour.commit)}"
        return f"What `{name}` calls has changed {since}: {where}."
    times = "once" if len(own) == 1 else f"{len(own)} times"
    if mismatches:
        return f"`{name}` changed {times} {since}. The text {', and '.join(mismatches[:2])}."
    largest = max(own, key=impact_of)
    how = f": {'; '.join(largest.details[:3])}" if largest.details else ""
    most = ", most of all" if len(own) > 1 else ","
    return f"`{name}` changed {times} {since}{most} in {told(largest.commit)}{how}."


def _low(lineage: Lineage, span: Span, figure: float, recent_from: int, survivors: int) -> Finding:
    symbol, last = lineage.symbol, lineage.decisions[:WINDOW]
    stated = [version for version in last if version.story.confidence is not None][:1]
    bugs = bug_fixes(last, recent_from)
    if stated:
        why = f"{told(stated[0].commit)} says so"
    elif bugs:
        why = (
            f"it needed {counted(len(bugs), 'bug fix', 'bug fixes')} since {bugs[-1].commit.month}"
        )
    else:
        why = "little is written about why it is as it is"
    if survivors:
        why += f", and the tests miss {counted(survivors, 'mutant')} of it"
    return Finding(
        rule="low-confidence",
        path=symbol.path,
        span=span,
        severity="hint",
        message=f"Confidence in `{symbol.qualname}` is {figure:g}: {why}.",
        notes=tuple(Note(symbol.path, span, _change(version)) for version in stated or bugs),
        subject=symbol.qualname,
        cause=last[0].commit.id if last else None,
    )


def _change(version: Version) -> str:
    details = f" ({'; '.join(version.details)})" if version.details else ""
    commit = version.commit
    return f"{commit.month} {commit.short_id} {one_line(version.story.summary, 100)}{details}"


def _first_line(files: FileSet, context: Context) -> Span:
    """Underlining a whole docstring would make it hard to read."""
    span = context.span
    if span.line == span.end_line:
        return span
    return Span(*span.start, span.line, len(files.read(context.path).line(span.line).encode()))
