"""Recording a decision, where and how the project records its others."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.decisions.journal import shared_file
from stemma.decisions.records.find import named_folders
from stemma.decisions.records.model import Record
from stemma.decisions.records.parse import parse_records
from stemma.decisions.records.style import Style, style_of
from stemma.decisions.records.write import (
    Draft,
    file_name,
    has_own_folder,
    marked_superseded,
    record_text,
)
from stemma.features.records import catalog, require_record
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target
from stemma.features.undo import apply_edits
from stemma.syntax.edits import FileEdit, replace_span
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source, Span

_FIRST_FOLDER = "docs/decisions"


class Decision(NamedTuple):
    record: Record
    edits: tuple[FileEdit, ...]


class Recorded(NamedTuple):
    record: Record
    superseded: Record | None

    def __str__(self) -> str:
        fate = f"\n{self.superseded.id} is superseded." if self.superseded else ""
        return f"Recorded {self.record.id} in {self.record.path}{fate}"


def record_decision(
    snapshot: Snapshot,
    title: str,
    targets: Sequence[str],
    why: str,
    supersedes: str | None,
    job: Job,
    cwd: Path | None = None,
) -> Recorded:
    """Write it to disk. Take the snapshot while `leading`, or two writers may share a number."""
    symbols = [find_target(snapshot, target, job, cwd) for target in targets]
    old = require_record(snapshot, supersedes, job, cwd) if supersedes else None
    record, edits = decide(snapshot, title, symbols, job, why, old)
    apply_edits(snapshot, f"Record {record.id}", edits)
    return Recorded(record, old)


def decide(
    snapshot: Snapshot,
    title: str,
    symbols: Sequence[Symbol],
    job: Job,
    why: str = "",
    supersedes: Record | None = None,
) -> Decision:
    """The new record, and the edits that write it. Nothing is written yet."""
    if not re.search(r"\w", title := one_line(title)):
        raise StemmaError("A decision needs a title.", fix="Say in a few words what was decided.")
    if supersedes and supersedes.status == "superseded":
        raise StemmaError(
            f"{supersedes.id} is superseded already.", fix="Supersede the record that replaced it."
        )
    series = _series(catalog(snapshot, job).records, supersedes, symbols)
    model = max(series, key=lambda r: (r.number or 0, r.date or "", r.path), default=None)
    number = (model.number or 0) + 1 if model else 1
    affects = tuple(dict.fromkeys(map(str, symbols)))
    draft = Draft(title, number, date.today().isoformat(), affects, why.strip(), supersedes)
    is_entry = model is not None and model.is_entry
    edit = (
        _entry(snapshot, draft, model, series)
        if model and is_entry
        else _file(snapshot, draft, model)
    )
    shared_file(snapshot.root, snapshot.repository, edit.path)
    record = _written(edit, title, {old.id for old in series if is_entry})
    if supersedes is None:
        return Decision(record, (edit,))
    if supersedes.path != edit.path:
        source = snapshot.files.read(supersedes.path)
        return Decision(record, (edit, marked_superseded(supersedes, source, record.id, edit.path)))
    moved = next(r for r in parse_records(edit.path, edit.after, "log") if r.id == supersedes.id)
    marked = marked_superseded(moved, edit.after, record.id, edit.path)
    return Decision(record, (edit._replace(after=marked.after),))


def _series(
    records: Sequence[Record], supersedes: Record | None, symbols: Sequence[Symbol]
) -> list[Record]:
    """The records of one folder or log: the superseded one's, or the nearest and largest."""
    sizes = Counter(map(_home, records))

    def fitness(home: str) -> tuple[bool, int, int]:
        project = re.sub(r"(?:^|(?<=/))(?:docs?/.*|[^/]*)$", "", home, count=1)
        is_near = all(symbol.path.startswith(project) for symbol in symbols)
        return is_near, len(project) if is_near and symbols else 0, sizes[home]

    home = _home(supersedes) if supersedes else max(sizes, key=fitness, default=None)
    return [record for record in records if _home(record) == home]


def _home(record: Record) -> str:
    if record.is_entry:
        return record.path
    folder = posixpath.dirname(record.path)
    return posixpath.dirname(folder) if has_own_folder(record) else folder


def _file(snapshot: Snapshot, draft: Draft, model: Record | None) -> FileEdit:
    files = snapshot.files
    folder = _home(model) if model else next(iter(named_folders(files)), _FIRST_FOLDER)
    path = posixpath.join(folder, file_name(draft, model))
    if (snapshot.root / path).exists():
        raise StemmaError(f"{path} exists already.", fix="Choose another title.")
    source = files.read(model.path) if model else Source("")
    text = record_text(draft, style_of(model, source) if model else Style(), path)
    return FileEdit(path, None, Source(text.replace("\n", source.newline)))


def _entry(snapshot: Snapshot, draft: Draft, model: Record, series: Sequence[Record]) -> FileEdit:
    """Beside the newest entry, at whichever end of the log that is."""
    source = snapshot.files.read(model.path)
    text = record_text(draft, style_of(model, source), model.path, is_entry=True)
    if model == series[0] and len(series) > 1:
        place, text = model.span.start, text + "\n"
    else:
        last = source.data[: source.offset(series[-1].span.end)].rstrip()
        place, text = source.position(len(last)), "\n\n" + text.rstrip()
    return replace_span(
        model.path, source, Span(*place, *place), text.replace("\n", source.newline)
    )


def _written(edit: FileEdit, title: str, earlier: set[str]) -> Record:
    """The record as it will be read. One that would not be read must not be written."""
    records = parse_records(edit.path, edit.after, "log" if earlier else "folder")
    if record := next((record for record in records if record.id not in earlier), None):
        return record
    raise StemmaError(
        f'A record named "{title}" would be taken for a template or for another record.',
        fix="Choose another title.",
    )
