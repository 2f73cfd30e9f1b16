"""`broken-citation` and `superseded-citation`: code cites a record that is absent or replaced."""

import difflib
import posixpath
import re
from collections.abc import Iterator, Sequence

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.model import Record
from stemma.decisions.references.citations import Citation, citations_in
from stemma.decisions.references.code import is_migration
from stemma.decisions.references.comments import Comment, comments_in
from stemma.features.checks.references import path_as_written, told
from stemma.features.findings import Finding, Note, Rewording
from stemma.features.records import catalog, code, is_record_path
from stemma.features.snapshot import Snapshot
from stemma.features.written import past_of
from stemma.syntax.files import is_python

_ELSEWHERE_BEFORE = re.compile(r"(?:\w['’]s|\b\w+[-/]\w+|\bupstream)\s+\W?$")
_ELSEWHERE_AFTER = re.compile(
    r"\W{0,4}(?:https?://|(?:in|of|from) (?:the )?(?:\S+ repo|\w+[-/]\w))"
)
_OF_THE_PAST = re.compile(r"(?i)super[cs]ed|\b(?:old|former(?:ly)?|previously|was)\W+\0")


def citation_findings(snapshot: Snapshot, paths: Sequence[str], job: Job) -> Iterator[Finding]:
    paths = [path for path in paths if is_python(path) and not is_migration(path)]
    # For one file, parsing it is quicker than the notes of all.
    if len(paths) > 1:
        paths = [path for path in paths if code(snapshot, job).notes[path].citations]
    for path in paths:
        job.checkpoint()
        yield from _findings_in(snapshot, path, job)


def _findings_in(snapshot: Snapshot, path: str, job: Job) -> Iterator[Finding]:
    records = catalog(snapshot, job)
    for comment in comments_in(snapshot.files.read(path)):
        cited = {c: records.resolve(c, path) for c in citations_in(comment.passage)}
        beside = {record for found in cited.values() for record in found}
        for citation, found in cited.items():
            if not _is_claimed(citation, comment):
                continue
            if not found:
                finding = _broken(snapshot, path, citation, job)
            elif all(record.status == "superseded" for record in found):
                finding = _superseded(records, path, citation, found[0], beside)
            else:
                continue
            if finding:
                yield finding


def _is_claimed(citation: Citation, comment: Comment) -> bool:
    """False where the comment tells of the past, or of another project's records."""
    passage = comment.passage
    start, end = passage.indices(citation.span)
    before, after = passage.text[:start], passage.text[end:]
    if not citation.project and (
        _ELSEWHERE_BEFORE.search(before[-60:]) or _ELSEWHERE_AFTER.match(after)
    ):
        return False
    return not _OF_THE_PAST.search(f"{before[-40:]}\0{after[:40]}")


def _broken(snapshot: Snapshot, path: str, citation: Citation, job: Job) -> Finding | None:
    records = catalog(snapshot, job)
    written = citation.path.partition("#")[0]
    former = _former_file(snapshot, records, citation, job)
    if citation.path:
        ending = re.sub(r"^(?:\.{0,2}/)+", "", written)
        is_ours = former or (records.records and not citation.project)
        is_there = any(f"/{file}".endswith(f"/{ending}") for file in snapshot.files.paths)
        if not is_ours or not is_record_path(snapshot, former or ending) or is_there:
            return None
        if (snapshot.root / ending).exists():
            return None
    elif citation.prefix not in records.prefixes and not former:
        return None
    fate = snapshot.require_history().path_fate(former, job) if former else None
    moved = records.in_file(fate.successor.path) if fate and fate.successor else []
    guess = moved[0] if moved else _nearest(records, written)
    if fate:
        why = f"{former} was {'renamed' if moved else 'deleted'} in {told(fate.commit)}."
    elif guess:
        why = f"Did you mean {guess.path}?"
    else:
        why = _last_number(records, citation)
    return Finding(
        rule="broken-citation",
        path=path,
        span=citation.span,
        severity="warning",
        message=f"`{citation.text}` is no record of this repository. {why}".rstrip(),
        notes=(Note(guess.path, guess.title_span, f"{guess.id} {guess.title}"),) if guess else (),
        subject=citation.text,
        cause=fate.commit.id if fate else "" if former else None,
        rewordings=(_cite(guess, citation, former or written, path, bool(moved)),) if guess else (),
    )


def _superseded(
    records: Catalog, path: str, citation: Citation, record: Record, beside: set[Record]
) -> Finding | None:
    successors = records.successors(record)
    if beside.intersection(successors):
        return None
    by = " and ".join(f"{later.id} ({later.title})" for later in successors)
    notes = [Note(record.path, record.status_span or record.title_span, "It is superseded")]
    notes += [Note(later.path, later.title_span, f"{later.id} replaces it") for later in successors]
    return Finding(
        rule="superseded-citation",
        path=path,
        span=citation.span,
        severity="warning",
        message=f"`{citation.text}` ({record.title}) was superseded{f' by {by}' if by else ''}.",
        notes=tuple(notes),
        subject=citation.text,
        # Whether the code follows the successor is for a person to say.
        rewordings=tuple(_cite(later, citation, record.path, path, False) for later in successors),
    )


def _former_file(snapshot: Snapshot, records: Catalog, citation: Citation, job: Job) -> str | None:
    """The file that the citation once meant, if there was one."""
    if not isinstance(snapshot.history, History):
        return None
    if citation.path:
        ending = re.sub(r"^(?:\.{0,2}/)+|#.*", "", citation.path)
        found = past_of(snapshot).paths(job).ending(ending)
    elif citation.prefix == "ADR" or citation.prefix in records.prefixes:
        name = re.compile(rf"(?i)/(?:{citation.prefix}\W?)?0*{citation.number}[-_][^/]*\.\w+$")
        ever = past_of(snapshot).paths(job).paths
        found = sorted(p for p in ever if name.search(p) and is_record_path(snapshot, p))
    else:
        found = []
    return next((path for path in found if path not in snapshot.files), None)


def _nearest(records: Catalog, written: str) -> Record | None:
    by_name = {posixpath.basename(record.path): record for record in records.records}
    names = difflib.get_close_matches(posixpath.basename(written), by_name, n=1, cutoff=0.8)
    return by_name[names[0]] if names else None


def _last_number(records: Catalog, citation: Citation) -> str:
    series = [r for r in records.records if r.number and r.prefix == (citation.prefix or "ADR")]
    last = max(series, key=lambda record: record.number or 0, default=None)
    return f"The last one is {last.id}." if last else ""


def _cite(record: Record, citation: Citation, former: str, origin: str, is_sure: bool) -> Rewording:
    """In the form that the old citation has."""
    digits = re.search(r"\d+$", citation.text)
    if citation.path:
        anchor = f"#{record.id.lower()}" if record.is_entry else ""
        new = path_as_written(citation.text.partition("#")[0], former, record.path, origin) + anchor
    elif digits and record.number is not None and record.prefix == citation.prefix:
        width = len(digits[0]) if digits[0].startswith("0") else 0
        new = f"{citation.text[: digits.start()]}{record.number:0{width}}"
    else:
        new = record.path if record.number is None else record.id
    return Rewording(f"Cite `{new}`", ((citation.span, new),), is_sure)
