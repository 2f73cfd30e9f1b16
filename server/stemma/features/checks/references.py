"""`stale-reference`: a text names a path or a symbol that has gone since it was written."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.decisions.history import History
from stemma.decisions.references.code import Code, is_migration
from stemma.decisions.references.gone import Departures, Gone
from stemma.decisions.references.mentions import Mention
from stemma.decisions.references.past import Past
from stemma.features.citations import place_of
from stemma.features.findings import Finding, Note, Rewording
from stemma.features.records import catalog, code, is_record_path
from stemma.features.snapshot import Snapshot
from stemma.features.written import past_of
from stemma.git.commit import Commit
from stemma.syntax.files import is_python, module_of
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

_SUBJECT_SHOWN = 72


def stale_references(snapshot: Snapshot, path: str, job: Job) -> Iterator[Finding]:
    """One finding for each reference in a record or a comment, however often it is repeated."""
    if not isinstance(snapshot.history, History):
        return
    for text in _texts(snapshot, path, job):
        repeated: dict[str, list[Mention]] = defaultdict(list)
        for mention in text:
            if mention.stance == "claim":
                repeated[mention.text].append(mention)
        for mentions in repeated.values():
            job.checkpoint()
            gone = snapshot.derived(_departures, job).of(mentions[0], path, job)
            if gone and is_python(path) and is_record_path(snapshot, gone.former.path):
                continue  # That is a broken citation.
            past, source = past_of(snapshot), snapshot.files.read(path)
            if gone and (
                old := [m for m in mentions if _predates(m, gone, path, source, past, job)]
            ):
                yield _finding(snapshot, path, old, gone, job)


def told(commit: Commit) -> str:
    """A commit, as a message names it."""
    return f'{commit.short_id} ({commit.month}, "{one_line(commit.subject, _SUBJECT_SHOWN)}")'


def path_as_written(written: str, former: str, successor: str, origin: str) -> str:
    """The new path in the form that the old one had: whole, relative, or only its end."""
    folder, bare = posixpath.dirname(origin), written.rstrip("/")
    slash = written[len(bare) :]
    if bare != former and posixpath.normpath(posixpath.join(folder, bare)) == former:
        return posixpath.relpath(f"/{successor}", f"/{folder}") + slash
    left_out = former.removesuffix(bare) if former.endswith(bare) else ""
    return (
        successor.removeprefix(left_out) if "/" in bare else posixpath.basename(successor)
    ) + slash


def _departures(snapshot: Snapshot, job: Job) -> Departures:
    return Departures(snapshot.files, code(snapshot, job), past_of(snapshot))


def _texts(snapshot: Snapshot, path: str, job: Job) -> Sequence[Sequence[Mention]]:
    if is_python(path):
        return () if is_migration(path) else code(snapshot, job).notes[path].claims
    return [record.mentions for record in catalog(snapshot, job).in_file(path) if record.is_live]


def _predates(
    mention: Mention, gone: Gone, path: str, source: Source, past: Past, job: Job
) -> bool:
    """Whoever names a thing after it went knows that, or means something else."""
    if past.had_line(gone.before, mention.text, source.line(mention.span.line)):
        return True
    if gone.commit is None:
        return False
    # It may have been written on a branch that did not have the removal yet.
    written = past.history.line_commits(path, source, job)[mention.span.line]
    return written is not None and not past.history.log(job).is_ancestor(gone.commit.id, written.id)


def _finding(
    snapshot: Snapshot, path: str, mentions: list[Mention], gone: Gone, job: Job
) -> Finding:
    files, (first, *others), former = snapshot.files, mentions, gone.former
    successor = gone.successor
    when = f"in {told(gone.commit)}" if gone.commit else "by a change that is not committed yet"
    notes, rewordings = [], []
    if successor is None:
        what = _ending(former, first)
        if former.path in files:
            notes.append(Note(*place_of(files, former), f"Removed from this file {when}"))
    else:
        what = _journey(former, successor, first)
        if successor.path in files:
            notes.append(Note(*place_of(files, successor), "It is here now"))
        new = _reworded(first, former, successor, path, code(snapshot, job))
        if new != first.text:
            changes = tuple((mention.span, new) for mention in mentions)
            rewordings.append(Rewording(f"Update to `{new}`", changes))
    notes += [Note(path, mention.span, "Also named here") for mention in others]
    return Finding(
        rule="stale-reference",
        path=path,
        span=first.span,
        severity="warning",
        message=f"`{first.text}` no longer exists: {what} {when}.",
        notes=tuple(notes),
        subject=first.text,
        cause=gone.commit.id if gone.commit else "",
        rewordings=tuple(rewordings),
    )


def _ending(former: Symbol, mention: Mention) -> str:
    if not former.qualname:
        return f"{'it' if former.path == mention.text else former.path} was deleted"
    return f"{_called(former, mention)} was removed from {former.path}"


def _called(former: Symbol, mention: Mention) -> str:
    return "it" if mention.text.endswith(former.qualname) else f"`{former.qualname}`"


def _journey(former: Symbol, successor: Symbol, mention: Mention) -> str:
    where = f" in {successor.path}" if successor.path != former.path else ""
    if former.qualname == successor.qualname:
        return f"it moved to {successor.path}"
    return f"{_called(former, mention)} became `{successor.qualname}`{where}"


def _reworded(mention: Mention, former: Symbol, successor: Symbol, origin: str, now: Code) -> str:
    if mention.project:
        return mention.text.removesuffix(quote(former.path)) + quote(successor.path)
    if mention.kind == "path":
        return path_as_written(mention.text, former.path, successor.path, origin)
    parts = mention.text.split(".")
    name = former.name if former.qualname else module_of(former.path).rpartition(".")[2]
    at = parts.index(name)
    qualifiers, owners = parts[:at], former.qualname.split(".")[:-1]
    is_in_module = any(part in module_of(former.path).split(".") for part in qualifiers[:1])
    names_owner = qualifiers[len(qualifiers) - len(owners) :] == owners
    if not former.qualname or (is_in_module and names_owner and successor.path != former.path):
        new = [now.import_name(successor.path), successor.qualname]
    elif owners and names_owner:
        new = [*qualifiers[: -len(owners)], successor.qualname]
    else:
        new = [*qualifiers, successor.name]
    return ".".join(filter(None, [*new, *parts[at + 1 :]]))
