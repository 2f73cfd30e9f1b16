"""The findings that a project has accepted for now, so that only new ones are reported."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions.journal import shared_file
from stemma.features.findings import Finding
from stemma.features.snapshot import Snapshot
from stemma.store.lock import leading

FILE = ".stemma/baseline.json"
VERSION = 1


class Entry(Struct, frozen=True, order=True):
    """Without a line, so that it holds when the text around it changes."""

    path: str
    rule: str
    subject: str


class Baseline(NamedTuple):
    entries: frozenset[Entry] = frozenset()
    problem: StemmaError | None = None


def entry_of(finding: Finding) -> Entry:
    return Entry(finding.path, finding.rule, finding.subject)


def read_baseline(snapshot: Snapshot, job: Job) -> Baseline:
    if FILE not in snapshot.files:
        return Baseline()
    try:
        match json.loads(snapshot.files.read(FILE).text):
            case {"version": int(version)} if version > VERSION:
                message = f"{FILE} was written by a newer Stemma, so it is passed over."
                return Baseline(problem=StemmaError(message, fix="Upgrade Stemma to use it."))
            case {"version": int(), "findings": findings}:
                return Baseline(msgspec.convert(findings, frozenset[Entry]))
    except (ValueError, RecursionError, msgspec.ValidationError):
        pass
    fix = "Restore it with git, or delete it and run `stemma check --accept`."
    return Baseline(problem=StemmaError(f"{FILE} is damaged, so it is passed over.", fix))


def write_baseline(snapshot: Snapshot, entries: Iterable[Entry]) -> None:
    """One finding a line, so that git can merge it."""
    rows = ",\n".join(f"  {json.dumps(msgspec.structs.asdict(e))}" for e in sorted(set(entries)))
    text = f'{{"version": {VERSION}, "findings": [\n{rows}\n]}}\n'
    file = shared_file(snapshot.root, snapshot.repository, FILE)
    with leading(snapshot.root):
        write_atomically(file, text.encode())
