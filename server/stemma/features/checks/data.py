"""Findings as JSON. The keys are public."""

from typing import Any

from stemma.features.check import Report
from stemma.features.findings import Finding
from stemma.syntax.files import FileSet
from stemma.syntax.source import Span


def report_json(files: FileSet, report: Report) -> dict[str, Any]:
    return {
        "findings": [_finding_json(files, f) for f in report.findings],
        "notices": report.notices,
    }


def column_of(files: FileSet, path: str, span: Span) -> int:
    """In characters, from 1."""
    return len(files.read(path).slice(Span(span.line, 0, *span.start))) + 1


def _finding_json(files: FileSet, finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "path": finding.path,
        "line": finding.span.line + 1,
        "column": column_of(files, finding.path, finding.span),
        "severity": finding.severity,
        "message": finding.message,
        "related": [
            {"path": note.path, "line": note.span.line + 1, "message": note.message}
            for note in finding.notes
        ],
        "fixes": [rewording.title for rewording in finding.rewordings],
    }
