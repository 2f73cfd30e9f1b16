"""Matches as JSON, as text and as Markdown."""

from typing import Any

from stemma.core.text import markdown_code, markdown_text, one_line
from stemma.features.search.find import Match, Matches

_SHORT_ID = 8
_LONGEST_DETAIL = 160


def matches_json(found: Matches) -> dict[str, Any]:
    return {
        "results": [_match_json(found, match) for match in found.matches],
        "vectors": found.used_vectors,
        "notices": found.notices,
    }


def matches_text(found: Matches) -> str:
    lines = []
    for match in found.matches:
        path, entry = path_of(found, match), match.entry
        place = f"{path}:{entry.line + 1}  " if path else ""
        lines.append(place + label_of(found, match))
        lines += [f"    {one_line(entry.detail, _LONGEST_DETAIL)}"] if entry.detail else []
    return "\n".join(lines) or "Nothing matches."


def matches_markdown(heading: str, found: Matches) -> str:
    code = [_item(found, m) for m in found.matches if m.entry.kind == "code"]
    decisions = [_item(found, m) for m in found.matches if m.entry.kind != "code"]
    blocks = [f"# {markdown_text(heading)}"]
    for title, items in (("Code", code), ("Decisions", decisions)):
        blocks += [f"## {title}", "\n".join(items) or "Nothing matches."]
    return "\n\n".join([*blocks, *map(markdown_text, found.notices)]) + "\n"


def path_of(found: Matches, match: Match) -> str | None:
    """From the root, or whole if it is in another repository. A commit has none."""
    if match.entry.kind == "commit":
        return None
    is_own = match.snapshot is found.snapshot
    return match.entry.unit if is_own else (match.snapshot.root / match.entry.unit).as_posix()


def label_of(found: Matches, match: Match) -> str:
    entry = match.entry
    if entry.kind == "code":
        return entry.name + (f"  ({match.via})" if match.via else "")
    if entry.kind == "record":
        status = match.record.status if match.record else "unknown"
        return f"{entry.name} {entry.title}" + (f" ({status})" if status != "unknown" else "")
    where = "" if match.snapshot is found.snapshot else f" in {match.snapshot.root.name}"
    return f"{entry.unit[:_SHORT_ID]}{where}  {entry.name}  {entry.title}"


def _match_json(found: Matches, match: Match) -> dict[str, Any]:
    entry, path = match.entry, path_of(found, match)
    targets = {"code": f"{entry.unit}::{entry.name}", "record": entry.name, "commit": entry.unit}
    date = entry.name if entry.kind == "commit" else match.record and match.record.date
    return {
        "target": targets[entry.kind],
        "kind": entry.kind,
        "path": path,
        "line": entry.line + 1 if path else None,
        "title": entry.title,
        "detail": entry.detail,
        "score": round(match.score, 3),
        "via": match.via,
        "status": match.record and match.record.status,
        "date": date,
        "repository": None if match.snapshot is found.snapshot else str(match.snapshot.root),
    }


def _item(found: Matches, match: Match) -> str:
    entry = match.entry
    is_code = entry.kind == "code"
    label = markdown_code(entry.name) if is_code else markdown_text(label_of(found, match))
    if entry.kind != "commit":
        label = f"[{label}](<{(match.snapshot.root / entry.unit).as_uri()}#L{entry.line + 1}>)"
    notes = [entry.unit if is_code else None, match.via]
    first = " · ".join([label, *(markdown_text(note) for note in notes if note)])
    return f"- {first}" + (f"  \n  {markdown_text(entry.detail)}" if entry.detail else "")
