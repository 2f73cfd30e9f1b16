"""From the rewordings that findings offer to edits."""

from collections import defaultdict
from collections.abc import Iterable

from stemma.features.findings import Finding, Rewording
from stemma.syntax.edits import FileEdit
from stemma.syntax.files import FileSet


def reworded(files: FileSet, path: str, rewordings: Iterable[Rewording]) -> FileEdit:
    source = files.read(path)
    data, done = source.data, len(source.data)
    for span, text in sorted({c for one in rewordings for c in one.changes}, reverse=True):
        start, end = source.offset(span.start), source.offset(span.end)
        if end <= done:
            data, done = data[:start] + text.encode() + data[end:], start
    return FileEdit(path, source, source.with_data(data))


def sure_fixes(files: FileSet, findings: Iterable[Finding]) -> tuple[list[FileEdit], list[Finding]]:
    """The edits that need no judgement, and the findings that they mend."""
    fixed = [finding for finding in findings if any(one.is_sure for one in finding.rewordings)]
    by_path = defaultdict(list)
    for finding in fixed:
        by_path[finding.path].append(finding.rewordings[0])
    return [reworded(files, path, rewordings) for path, rewordings in by_path.items()], fixed
