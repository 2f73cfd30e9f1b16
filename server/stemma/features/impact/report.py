"""An impact as JSON, as text and as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from stemma.core.text import counted, markdown_code, markdown_text, one_line
from stemma.decisions.versions import Version
from stemma.features.impact.model import Impact
from stemma.features.records import record_json
from stemma.graph.search import Reach
from stemma.syntax.outline import Symbol

_ROWS_IN_TEXT = 12
_ROWS_ON_A_PAGE = 200
_LONGEST_QUOTE = 200
_FIRST_TESTS = 100


def impact_json(impact: Impact) -> dict[str, Any]:
    stakes = impact.stakes
    return {
        "targets": [str(target) for target in impact.targets],
        "callers": [
            _place(reach.symbol, line)
            | {"via": reach.via and str(reach.via)}
            | _nearness(reach.distance, reach.confidence)
            for reach, line in impact.reachers
        ],
        "tests": [
            {"id": case.id, "path": case.function.path, "line": case.line + 1}
            | _nearness(distance, confidence)
            for case, distance, confidence in impact.tests
        ],
        "untested": [str(target) for target in impact.untested],
        "decisions": [
            {"kind": kind, "target": str(symbol), **fields}
            for kind, symbol, fields in [
                *(("record", s, record_json(record)) for record, s in stakes.records.items()),
                *(
                    ("undone", s, _commit(revert.tried) | {"undone_by": _commit(revert.undone)})
                    for revert, s in stakes.undone
                ),
                *(("commit", s, _commit(version)) for version, s in stakes.commits),
            ]
        ],
        "notices": list(impact.notices),
    }


def impact_text(impact: Impact) -> str:
    lines = []
    for title, rows in _sections(impact):
        lines += ["", title]
        for row in rows[:_ROWS_IN_TEXT]:
            lines.append(f"  {row.label}  {row.note}".rstrip())
            lines += [f"    {detail}" for detail in row.details]
        if len(rows) > _ROWS_IN_TEXT:
            lines.append(f"  and {len(rows) - _ROWS_IN_TEXT} more (--json has all)")
    return "\n".join([_title(impact), *lines, *(f"\n{notice}" for notice in impact.notices)])


def impact_markdown(impact: Impact, uri_of: Callable[[str], str]) -> str:
    lines = [f"# {markdown_text(_title(impact))}"]
    for title, rows in _sections(impact):
        lines += ["", f"## {title}", ""]
        for row in rows[:_ROWS_ON_A_PAGE]:
            label = markdown_code(row.label)
            if row.path:
                label = f"[{label}](<{uri_of(row.path)}#L{row.line}>)"
            lines.append(f"- {label} {markdown_text(row.note)}".rstrip())
            lines += [f"  - {markdown_text(detail)}" for detail in row.details]
        if len(rows) > _ROWS_ON_A_PAGE:
            lines.append(f"- and {len(rows) - _ROWS_ON_A_PAGE} more: see `stemma impact --json`")
    return "\n".join([*lines, *(f"\n{markdown_text(notice)}" for notice in impact.notices), ""])


class _Row(NamedTuple):
    label: str
    note: str = ""
    path: str | None = None
    line: int = 1
    details: Sequence[str] = ()


def _title(impact: Impact) -> str:
    if len(impact.targets) == 1:
        return f"Impact of {impact.targets[0]}"
    return f"Impact of {counted(len(impact.targets), 'definition')}"


def _sections(impact: Impact) -> Iterator[tuple[str, list[_Row]]]:
    """What a reader must not miss comes before the long lists."""
    if len(impact.targets) > 1:
        yield "Definitions", [_Row(str(target)) for target in impact.targets]
    yield from ((title, rows) for title, rows in _decisions(impact) if rows)
    yield from _callers(impact)
    yield from _tests(impact)


def _callers(impact: Impact) -> Iterator[tuple[str, list[_Row]]]:
    rows = [_Row(str(r.symbol), _how(r), r.symbol.path, line) for r, line in impact.reachers]
    direct = sum(reach.distance <= 1 for reach, _ in impact.reachers)
    title = f"Reached from {counted(len(rows), 'definition')} outside the tests"
    yield title + (f", {direct} of them directly" if 0 < direct < len(rows) else ""), rows


def _tests(impact: Impact) -> Iterator[tuple[str, list[_Row]]]:
    """Most of a suite can reach the core of a project. Then the order tells more than the list."""
    if impact.untested and impact.test_count:
        yield "No known call leads from a test to", [_Row(str(s)) for s in impact.untested]
    rows = [
        _Row(case.id, "by its words only" * (distance is None), case.function.path, case.line + 1)
        for case, distance, _ in impact.tests
    ]
    order = ", the likeliest first" * (len(rows) > 1)
    yield f"Tests to run: {len(rows)} of {impact.test_count}{order}", rows
    if len(rows) > _FIRST_TESTS:
        files = Counter(test.id.partition("::")[0] for test in impact.tests[:_FIRST_TESTS])
        rows = [_Row(path, str(count), path) for path, count in files.most_common()]
        yield f"The first {_FIRST_TESTS} of them are in", rows


def _decisions(impact: Impact) -> Iterator[tuple[str, list[_Row]]]:
    def about(symbol: Symbol) -> str:
        return "" if impact.targets == [symbol] else f" · {symbol.qualname or symbol.path}"

    def row(version: Version, symbol: Symbol, details: Sequence[str]) -> _Row:
        note = f"{version.commit.month}  {one_line(version.story.summary)}{about(symbol)}"
        return _Row(version.commit.short_id, note, details=details)

    undone = []
    for (tried, undoing), symbol in impact.stakes.undone:
        when = f"undone in {undoing.commit.short_id}, {undoing.commit.month}"
        undone.append(row(tried, symbol, [when, *_quote(undoing)]))
    records = [
        _Row(r.id, f"{one_line(r.title)} ({r.status}){about(s)}", r.path, r.title_span.line + 1)
        for r, s in impact.stakes.records.items()
    ]
    yield "Tried before and undone", undone
    yield "Decisions at stake", records + [row(v, s, _quote(v)) for v, s in impact.stakes.commits]


def _how(reach: Reach) -> str:
    if reach.via is None:
        return "uses what changed"
    via = reach.via.qualname or reach.via.path
    way = "directly" if reach.distance == 1 else f"{reach.distance} calls, via {via}"
    return way if reach.confidence >= 1 else f"{way}, confidence {reach.confidence:.2f}"


def _quote(version: Version) -> list[str]:
    rationale = version.story.rationale
    return [f'"{one_line(rationale.text, _LONGEST_QUOTE)}"'] if rationale else []


def _place(symbol: Symbol, line: int) -> dict[str, Any]:
    return {"target": str(symbol), "path": symbol.path, "line": line}


def _nearness(distance: int | None, confidence: float) -> dict[str, Any]:
    return {"distance": distance, "confidence": round(confidence, 3)}


def _commit(version: Version) -> dict[str, Any]:
    return {
        "commit": version.commit.id,
        "date": version.commit.date,
        "summary": version.story.summary,
        "rationale": version.story.rationale and version.story.rationale.text,
    }
