"""`stemma: ignore[rule]` beside a text, and `stemma: ignore-file[rule]` anywhere in its file."""

import re
from collections.abc import Iterator

from stemma.decisions.references.comments import comments_in
from stemma.features.findings import Finding
from stemma.syntax.files import is_python
from stemma.syntax.outline import definition_at
from stemma.syntax.source import Source

_MARKER = re.compile(
    r"(?:#|<!--|\.\.|//)\s*stemma:\s*ignore(?P<file>-file)?(?![\w-]) ?(?:\[(?P<rules>[^\]]*)\])?",
    re.IGNORECASE,
)


def is_suppressed(finding: Finding, source: Source) -> bool:
    markers = [marker for marker in _MARKER.finditer(source.text) if _covers(marker, finding.rule)]
    if not markers or any(marker["file"] for marker in markers):
        return bool(markers)
    lines = _in_code(finding, source) if is_python(finding.path) else _in_record(finding, source)
    near = (marker for line in lines for marker in _MARKER.finditer(source.line(line)))
    return any(_covers(marker, finding.rule) for marker in near)


def _covers(marker: re.Match[str], rule: str) -> bool:
    return not marker["rules"] or rule in re.findall(r"[\w-]+", marker["rules"].lower())


def _in_code(finding: Finding, source: Source) -> Iterator[int]:
    """The comment or docstring, and for a docstring or a name the head of its definition."""
    start = finding.span.start
    comment = next((c for c in comments_in(source) if c.span.touches(start)), None)
    yield from range(comment.span.line, comment.span.end_line + 1) if comment else [start.line]
    if (not comment or comment.is_docstring) and (definition := definition_at(source, start)):
        yield from range(definition.span.line, start.line)
        if source.line(definition.span.line - 1).lstrip().startswith("#"):
            yield definition.span.line - 1


def _in_record(finding: Finding, source: Source) -> Iterator[int]:
    """The line, and a marker that stands alone above its paragraph."""
    yield (line := finding.span.line)
    while line > 0 and source.line(line).strip():
        line -= 1
        if _MARKER.match(source.line(line).strip()):
            yield line
    if line > 0 and _MARKER.match(source.line(line - 1).strip()):
        yield line - 1
