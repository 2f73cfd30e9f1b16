"""The conflicts in a file with markers, and the edits that resolve them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.findings import Finding, Fix
from stemma.features.merge import as_files, merge_files
from stemma.features.snapshot import Snapshot
from stemma.git.line_merge import line_merge
from stemma.git.merging import stages, written_by_git
from stemma.merge import markers, structural
from stemma.merge.checks import syntax_check
from stemma.merge.marked import Buffer, Site, sides, sites, unmarked, with_user_edits
from stemma.merge.markers import Marked
from stemma.merge.result import Merge, Texts
from stemma.merge.rules import CANDIDATES
from stemma.merge.wording import deed
from stemma.syntax.edits import FileEdit
from stemma.syntax.outline import definition_at
from stemma.syntax.parse import parse
from stemma.syntax.source import Position, Source, Span

RULE = "merge-conflict"


class Conflicts(NamedTuple):
    path: str
    source: Source
    sites: list[Site]
    merge: Merge | None
    """With all that the user has resolved or typed. None if the base is unknown."""

    def span(self, site: Site) -> Span:
        first, last = site.marked.line, site.marked.end_line
        return Span(first, 0, last, len(self.source.line(last).encode(errors="replace")))

    def symbol(self, site: Site) -> str:
        definition = definition_at(self.source, Position(site.marked.line + 1, 0))
        definition = definition or definition_at(self.source, Position(site.marked.line, 0))
        return definition.qualname if definition else ""


def has_markers(source: Source) -> bool:
    return b"<<<<<<<" in source.data and any(
        isinstance(piece, Marked) for piece in markers.parse(source.text)
    )


def conflicts_in(snapshot: Snapshot, path: str, job: Job) -> Conflicts:
    known = snapshot.derived(_known, job)
    if path not in known:
        known[path] = _read(snapshot, path)
    return known[path]


def conflict_findings(conflicts: Conflicts) -> Iterator[Finding]:
    for site in conflicts.sites:
        symbol = conflicts.symbol(site)
        words = [f"Conflict in `{symbol}`." if symbol else "Conflict.", *deeds(site)]
        if site.is_safe:
            words.append("It is safe to combine them.")
        elif conflicts.merge and conflicts.merge.fallback:
            words.append(f"No rule was applied, because {conflicts.merge.fallback}.")
        yield Finding(RULE, conflicts.path, conflicts.span(site), "error", " ".join(words))


def deeds(site: Site) -> tuple[str, str]:
    """A sentence on what ours did, and one on theirs."""
    marked, texts = site.marked, site.texts
    if texts is None:
        return (
            f"Against ours, theirs {deed(marked.ours, marked.theirs)}.",
            "Neither the markers nor git's index hold the base.",
        )
    ours, theirs = (
        f"{name} ({label})" if label and label != name.lower() else name
        for name, label in (("Ours", marked.markers.ours), ("Theirs", marked.markers.theirs))
    )
    return f"{ours} {deed(texts.base, texts.ours)}.", f"{theirs} {deed(texts.base, texts.theirs)}."


def safe_edit(conflicts: Conflicts) -> FileEdit | None:
    """Settle what is safe, and cut the markers of the rest down."""
    merge, source = conflicts.merge, conflicts.source
    if merge is None or not merge.resolutions:
        return None
    text = markers.write(merge, conflicts.sites[0].marked.markers)[0].text
    return None if text == source.text else FileEdit(conflicts.path, source, source.with_text(text))


def choices(conflicts: Conflicts, site: Site) -> Iterator[Fix]:
    """The candidates that compile, then ours, theirs and both."""
    marked, source, labels = site.marked, conflicts.source, site.marked.markers
    plain = {
        "ours": (f"Take ours ({labels.ours})".removesuffix(" ()"), marked.ours),
        "theirs": (f"Take theirs ({labels.theirs})".removesuffix(" ()"), marked.theirs),
        "both": ("Take both, ours first", marked.ours + marked.theirs),
    }
    buffer = markers.parse(source.text)
    is_valid = syntax_check(sides(buffer))

    def chosen(text: str) -> list[str | Marked]:
        return [text if piece == marked else piece for piece in buffer]

    offers = {}
    for text, rule in site.candidates:
        if text not in (each for _, each in plain.values()) and is_valid(sides(chosen(text))[0]):
            offers[f"Merge: {CANDIDATES[rule]}"] = text
    for title, text in (*offers.items(), *plain.values()):
        after = "".join(piece if isinstance(piece, str) else piece.text for piece in chosen(text))
        yield Fix(title, (FileEdit(conflicts.path, source, source.with_text(after)),))


def _known(_snapshot: Snapshot, _job: Job) -> dict[str, Conflicts]:
    return {}


def _read(snapshot: Snapshot, path: str) -> Conflicts:
    source, repository = snapshot.files.read(path), snapshot.repository
    if not has_markers(source):
        return Conflicts(path, source, [], None)
    staged = repository and stages(repository, repository.path_from_top(path))
    if not staged and not parse(source).has_error:
        return Conflicts(path, source, [], None)  # The markers are an example inside a string.
    buffer, disabled = markers.parse(source.text), snapshot.settings.merge.disable
    base = merge = None
    if repository and staged:
        versions = base, ours, theirs = [_text(data, source) for data in staged]
        written = written_by_git(repository, repository.path_from_top(path))
        original = markers.parse(_text(written, source)) if written else []
        if not any(isinstance(piece, Marked) for piece in original):
            original = _marked_again(versions, buffer)
        merge = merge_files(
            Source(base).saved(), Source(ours).saved(), Source(theirs).saved(), disabled
        )
        merge = with_user_edits(merge, original, buffer)
    elif all(piece.base is not None for piece in buffer if isinstance(piece, Marked)):
        lines = unmarked(buffer)
        bases = "".join(piece if isinstance(piece, str) else piece.base for piece in lines)
        ours, theirs = sides(buffer)
        merge = structural.merge(Source(bases), Source(ours), Source(theirs), lines, disabled)
    if merge:
        merge = _checked(merge, buffer)._replace(like=source)
    return Conflicts(path, source, sites(buffer, base, merge), merge)


def _marked_again(versions: Sequence[str], buffer: Buffer) -> list[str | Marked]:
    """What git writes for the versions, where it has kept no copy of that."""
    style = next(piece.markers for piece in buffer if isinstance(piece, Marked))
    with as_files(*(text.encode() for text in versions)) as files:
        return markers.parse(line_merge(files, style.size, Texts._fields).data.decode())


def _checked(merge: Merge, buffer: Buffer) -> Merge:
    """Our resolutions and the user's own may not fit together."""
    merged = sides(merge.pieces)[0]
    if merge.conflicts or syntax_check(sides(buffer))(merged):
        return merge
    reason = "the result would not compile together with your edits"
    return structural.only_lines(unmarked(buffer), merge.like, reason)


def _text(data: bytes | None, like: Source) -> str:
    """A version from the index with the buffer's line ends, which git may have converted."""
    return re.sub(r"\r?\n", like.newline, Source.decode(data or b"").text)
