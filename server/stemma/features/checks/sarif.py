"""Findings as SARIF 2.1.0, for code scanning services."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from stemma import __version__
from stemma.features.check import RULES
from stemma.features.findings import Finding, Rewording
from stemma.features.snapshot import Snapshot
from stemma.syntax.source import Span

_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})
_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}


def sarif(snapshot: Snapshot, findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in RULES.items()]
    run = {
        "tool": {"driver": {"name": "Stemma", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(snapshot, finding) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(snapshot: Snapshot, finding: Finding) -> dict[str, Any]:
    identity = os.fsencode(f"{finding.rule} {finding.path} {finding.subject}")
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [_location(snapshot, finding.path, finding.span)],
        "relatedLocations": [
            {
                "id": at,
                **_location(snapshot, note.path, note.span),
                "message": _message(note.message),
            }
            for at, note in enumerate(finding.notes)
        ],
        "fixes": [_fix(snapshot, finding.path, rewording) for rewording in finding.rewordings],
        "partialFingerprints": {"stemma/v1": hashlib.sha256(identity).hexdigest()[:32]},
    }


def _fix(snapshot: Snapshot, path: str, rewording: Rewording) -> dict[str, Any]:
    replacements = [
        {"deletedRegion": _region(snapshot, path, span), "insertedContent": {"text": text}}
        for span, text in rewording.changes
    ]
    change = {"artifactLocation": _artifact(snapshot, path), "replacements": replacements}
    return {"description": _message(rewording.title), "artifactChanges": [change]}


def _message(text: str) -> dict[str, str]:
    # In SARIF's plain text, square brackets would make a link, and braces a placeholder.
    return {"text": text.translate(_ESCAPES)}


def _location(snapshot: Snapshot, path: str, span: Span) -> dict[str, Any]:
    place = {"artifactLocation": _artifact(snapshot, path), "region": _region(snapshot, path, span)}
    return {"physicalLocation": place}


def _artifact(snapshot: Snapshot, path: str) -> dict[str, str]:
    """From the top of the repository, which is where those services look."""
    prefix = snapshot.repository.prefix if snapshot.repository else ""
    return {"uri": quote(os.fsencode(prefix + path))}


def _region(snapshot: Snapshot, path: str, span: Span) -> dict[str, int]:
    source = snapshot.files.read(path)
    return {
        "startLine": span.line + 1,
        "startColumn": len(source.slice(Span(span.line, 0, *span.start))) + 1,
        "endLine": span.end_line + 1,
        "endColumn": len(source.slice(Span(span.end_line, 0, *span.end))) + 1,
    }
