"""What outlasts a run: the applied files, conflict nodes in the log, and invariants."""

import hashlib
import itertools
import json
import posixpath
import textwrap
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stemma.core.atomic import write_atomically
from stemma.core.job import Job
from stemma.features.resolve.run import Report
from stemma.features.resolve.wording import outcomes
from stemma.features.snapshot import Snapshot
from stemma.features.undo import apply_edits, open_log
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.invariants import disputed_tests, invariants_file
from stemma.resolve.result import Result
from stemma.syntax.edits import FileEdit
from stemma.syntax.files import FileSet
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
    log, ids = open_log(snapshot), []
    known = {entry.data.get("digest"): entry.id for entry in log.entries(_KIND)}
    for node in _nodes(report.result):
        data = {"path": node.path, **report.merging._asdict(), "sections": _sections(report, node)}
        data["digest"] = digest = hashlib.sha256(json.dumps(data).encode()).hexdigest()
        ids.append(known.get(digest) or log.append(_KIND, f"Could not merge {node.path}", data).id)
    return ids


class _Node(NamedTuple):
    path: str
    qualnames: list[str]
    reason: str
    row: Row | None


def _nodes(result: Result) -> Iterator[_Node]:
    for one in result.unsettled:
        if one.disputes or one.row:
            qualnames = list(dict.fromkeys(dispute.symbol for dispute in one.disputes))
            yield _Node(one.path, qualnames, one.reason, one.row)
    for objection in result.objections:
        path, _, qualname = objection.subject.partition("::")
        if objection.row:
            yield _Node(path, [qualname], objection.reason, objection.row)


def _sections(report: Report, node: _Node) -> list[list[str]]:
    sections = [["Reason", node.reason]]
    sections += [[name.title(), _code(report.sides.trees[name], node)] for name in PARENTS]
    if node.row:
        sections.append(["Input", textwrap.dedent("\n".join(outcomes(node.row)))])
        sections.append(["Invariants", disputed_tests(node.row)])
    return sections


def _code(files: FileSet, node: _Node) -> str:
    """The definitions in dispute, or else the whole file."""
    if node.path not in files:
        return "(no such file)"
    source = files.read(node.path)
    found = [find_definition(source, qualname) for qualname in node.qualnames]
    texts = [source.slice(one.span._replace(column=0)) for one in found if one]
    return "\n\n".join(texts) if found and all(found) else source.text
