"""What outlasts a run: the applied files, conflict nodes in the log, and invariants."""

import hashlib
import itertools
import json
import posixpath
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from stemma.core.atomic import write_atomically
from stemma.core.job import Job
from stemma.features.resolve.run import Report
from stemma.features.resolve.wording import outcomes
from stemma.features.snapshot import Snapshot
from stemma.features.undo import apply_edits, open_log
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.invariants import disputed_tests, invariants_file
from stemma.syntax.edits import FileEdit
from stemma.syntax.outline import find_definition
from stemma.syntax.source import Source
from stemma.verify.differential import Row

_KIND = "conflict"
_TRIAL_SECONDS = 30


def apply_on_disk(snapshot: Snapshot, report: Report) -> None:
    apply_edits(snapshot, report.title, report.edits)
    delete_emptied(snapshot, report)


def delete_emptied(snapshot: Snapshot, report: Report) -> None:
    for path in report.deletions:
        (snapshot.root / path).unlink(missing_ok=True)


def write_invariants(report: Report, file: Path, job: Job) -> bool:
    """False if nothing was observed."""
    if text := _invariants(report, job):
        write_atomically(file, text.encode(errors="replace"))
    return bool(text)


def invariants_edits(report: Report, job: Job) -> list[FileEdit]:
    """A new file beside the project's tests."""
    if not (report.lab and (text := _invariants(report, job))):
        return []
    folder = min(map(posixpath.dirname, report.lab.test_files), key=len, default="")
    stem = posixpath.join(folder, f"test_merge_{report.merging.theirs[:8]}")
    names = (f"{stem}_{n}.py" if n else f"{stem}.py" for n in itertools.count())
    path = next(name for name in names if not (report.sides.files.root / name).exists())
    return [FileEdit(path, None, Source(text))]


def _invariants(report: Report, job: Job) -> str:
    if report.lab is None:
        return ""
    lab = replace(report.lab, job=job, deadline=time.monotonic() + _TRIAL_SECONDS)
    return invariants_file(report.result, report.sides, lab)


def keep_conflict_nodes(snapshot: Snapshot, report: Report) -> list[str]:
    """One entry for each failure, which a second run does not repeat. Returns their ids."""
    log, result = open_log(snapshot), report.result
    known = {entry.data.get("digest"): entry.id for entry in log.entries(_KIND)}
    failures = [
        *(
            (one.path, one.reason, [c.symbol for c in one.disputes], one.row)
            for one in result.unsettled
            if one.disputes or one.row
        ),
        *(
            (one.subject.partition("::")[0], one.reason, [one.subject.partition("::")[2]], one.row)
            for one in result.objections
            if one.row
        ),
    ]
    ids = []
    for path, reason, names, row in failures:
        sections = [["Reason", reason], *_sections(report, path, names, row)]
        data = {"path": path, **report.merging._asdict(), "sections": sections}
        digest = hashlib.sha256(json.dumps(data).encode()).hexdigest()
        summary = f"Could not merge {path}"
        ids.append(known.get(digest) or log.append(_KIND, summary, data | {"digest": digest}).id)
    return ids


def _sections(report: Report, path: str, names: list[str], row: Row | None) -> Iterator[list[str]]:
    for version in PARENTS:
        source = (
            report.sides.trees[version].read(path) if path in report.sides.trees[version] else None
        )
        found = [source and find_definition(source, name) for name in dict.fromkeys(names)]
        if source is None:
            text = "(no such file)"
        elif found and all(found):
            text = "\n\n".join(source.slice(d.span._replace(column=0)) for d in found if d)
        else:
            text = source.text
        yield [version.title(), text]
    if row:
        yield ["Input", "\n".join(line[4:] for line in outcomes(row))]
        yield ["Invariants", disputed_tests(row)]
