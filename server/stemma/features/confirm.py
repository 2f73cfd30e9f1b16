"""Saying "still true": a person's word, kept in the journal, that texts still fit the code."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions import journal
from stemma.decisions.confirmations import KIND, Confirmation, Pin
from stemma.decisions.records.model import Record
from stemma.features.check import REFERENCE_RULES, check
from stemma.features.confirmations import reference_fingerprint, user_name
from stemma.features.contexts import Context, contexts_of, neighbours_of, state_of
from stemma.features.findings import Finding
from stemma.features.records import catalog, find_record, linked_symbols, require_record
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target, workspace_path
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol, symbol_at


class Claim(NamedTuple):
    """What one confirmation vouches for."""

    name: str
    pins: tuple[Pin, ...]


def confirm(snapshot: Snapshot, claim: Claim, note: str = "") -> journal.Event:
    confirmation = Confirmation(journal.now(), user_name(snapshot.repository), claim.pins, note)
    return journal.append(
        snapshot.root, snapshot.repository, KIND, msgspec.to_builtins(confirmation)
    )


def claim_of(snapshot: Snapshot, target: str, job: Job, cwd: Path | None = None) -> Claim:
    """For a record, a symbol, or `PATH:LINE` as a finding gives it."""
    if place := re.fullmatch(r"([^:]+|\w:[^:]+):([1-9]\d{0,8})(?::\d+)?", target):
        path = workspace_path(snapshot.files, place[1], cwd)
        if is_python(path):
            find_target(snapshot, target, job, cwd)  # Says so if there is no such line.
        return claim_at(snapshot, path, int(place[2]) - 1, job)
    if record := find_record(snapshot, target, job, cwd):
        return _of_record(snapshot, record, job)
    if re.fullmatch(r"[A-Za-z]+[- ]\d+", target):
        return _of_record(snapshot, require_record(snapshot, target, job), job)
    return _of_symbol(snapshot, find_target(snapshot, target, job, cwd), job)


def claim_at(snapshot: Snapshot, path: str, line: int, job: Job, subject: str = "") -> Claim:
    """What a line says, if it has findings; else the whole symbol or record around it."""
    references = [f for f in _references(snapshot, path, job) if f.span.line == line]
    references = [finding for finding in references if subject in ("", finding.subject)]
    if references:
        names = ", ".join(finding.subject for finding in references)
        return Claim(f"{names} in {path}", _reference_pins(snapshot, references))
    if is_python(path):
        return _of_symbol(snapshot, symbol_at(path, snapshot.files.read(path), line), job)
    records = [
        r for r in catalog(snapshot, job).in_file(path) if r.span.line <= line <= r.span.end_line
    ]
    if not records:
        raise StemmaError(
            f"{path}:{line + 1} is neither in Python code nor in a decision record.",
            fix="Name a function, a class or a record.",
        )
    named = [
        c
        for c in _record_contexts(snapshot, records[-1], job)
        if (c.path, c.span.line) == (path, line)
    ]
    named = [c for c in named if not subject or subject.startswith(f"{c.symbol.qualname} ")]
    if named:
        names = ", ".join(context.symbol.name for context in named)
        return Claim(f"{records[-1].id} on {names}", tuple(_pins(snapshot, named, job)))
    return _of_record(snapshot, records[-1], job)


def _of_symbol(snapshot: Snapshot, symbol: Symbol, job: Job) -> Claim:
    references = [
        finding
        for finding in _references(snapshot, symbol.path, job)
        if symbol_at(symbol.path, snapshot.files.read(symbol.path), finding.span.line) == symbol
    ]
    if not symbol.qualname and not references:
        raise StemmaError(
            f"{symbol} as a whole has nothing to confirm.",
            fix="Name a function, a class, a record, or the PATH:LINE of a finding.",
        )
    texts = [context.fingerprint for context in contexts_of(snapshot, symbol, job)]
    pins = _pin(snapshot, symbol, texts, job), *_reference_pins(snapshot, references)
    return Claim(str(symbol), pins)


def _of_record(snapshot: Snapshot, record: Record, job: Job) -> Claim:
    references = [
        f for f in _references(snapshot, record.path, job) if record.span.touches(f.span.start)
    ]
    contexts = _record_contexts(snapshot, record, job)
    pins = *_pins(snapshot, contexts, job), *_reference_pins(snapshot, references)
    if not pins:
        why = "is tied to no function or class" if record.is_live else f"is {record.status}"
        raise StemmaError(
            f"{record.id} {why}, so there is nothing to confirm.",
            fix="Confirm a live record that names code, or that code cites.",
        )
    return Claim(record.id, pins)


def _record_contexts(snapshot: Snapshot, record: Record, job: Job) -> list[Context]:
    symbols = linked_symbols(snapshot, record, job)
    return [
        c for symbol in symbols for c in contexts_of(snapshot, symbol, job) if c.record == record
    ]


def _pins(snapshot: Snapshot, contexts: Sequence[Context], job: Job) -> Iterator[Pin]:
    texts = defaultdict(list)
    for context in contexts:
        texts[context.symbol].append(context.fingerprint)
    return (_pin(snapshot, symbol, found, job) for symbol, found in texts.items())


def _pin(snapshot: Snapshot, symbol: Symbol, texts: Sequence[str], job: Job) -> Pin:
    files = snapshot.files
    neighbours = neighbours_of(snapshot, symbol, job) if texts else []
    callees = sorted({mark for other in neighbours for mark in state_of(files, other) if mark})
    return Pin(str(symbol), tuple(texts), *state_of(files, symbol), tuple(callees))


def _reference_pins(snapshot: Snapshot, findings: Sequence[Finding]) -> tuple[Pin, ...]:
    texts = tuple(reference_fingerprint(snapshot.files, finding) for finding in findings)
    return (Pin(findings[0].path, texts),) if findings else ()


def _references(snapshot: Snapshot, path: str, job: Job) -> list[Finding]:
    return check(snapshot, job, [path], rules=REFERENCE_RULES).findings
