"""The text of a new record, and the note in the one that it replaces."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from stemma.decisions.records.fields import fields_of
from stemma.decisions.records.markup import blocks_of, markup_of
from stemma.decisions.records.model import Record
from stemma.decisions.records.style import Style
from stemma.syntax.edits import FileEdit, replace_span
from stemma.syntax.source import Source, Span

_SLUG_LENGTH = 60
_DATE = re.compile(r"(?:19|20)\d\d(-?)[01]\d-?[0-3]\d(?!\d)")
_FILE_NAME = re.compile(r"(?P<lead>[A-Za-z]{0,8}[-_ ]?\d[\d-]*?)(?P<gap>[-_ ])(?=\D)")


class Draft(NamedTuple):
    title: str
    number: int
    date: str
    affects: tuple[str, ...] = ()
    why: str = ""
    supersedes: Record | None = None


def file_name(draft: Draft, model: Record | None) -> str:
    """The next name in the model's series, from the folder of the series."""
    model_name = posixpath.basename(model.path) if model else "0000-first.md"
    stem, extension = posixpath.splitext(model_name)
    if model and has_own_folder(model):
        stem, extension = posixpath.basename(posixpath.dirname(model.path)), f"/{model_name}"
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", draft.title.lower()))
    if found := _FILE_NAME.match(stem):
        lead, gap = _renumbered(found["lead"], draft) + found["gap"], found["gap"]
    elif re.search(r"\d$", stem) and model and model.number is not None:
        return _renumbered(stem, draft) + extension
    else:
        lead, gap = "", "-"
    return lead + (gap.join(words)[:_SLUG_LENGTH].rstrip(gap) or "decision") + extension


def has_own_folder(record: Record) -> bool:
    stem = posixpath.splitext(posixpath.basename(record.path))[0]
    return not record.is_entry and stem.lower() in ("readme", "index")


def record_text(draft: Draft, style: Style, path: str, is_entry: bool = False) -> str:
    title = style.title.around(_renumbered(style.title_lead, draft) + draft.title)
    status = "Accepted" if style.capitalises else "accepted"
    mark = "``" if style.markup == "rst" else "`"
    ties = {"Affects": ", ".join(f"{mark}{target}{mark}" for target in draft.affects)}
    if old := draft.supersedes:
        ties["Supersedes"] = _link(old.id, old.path, path)
    ties = {name: value for name, value in ties.items() if value}
    parts = [*_head(style, title, status, draft.date, ties)]
    if is_entry:
        parts.append(draft.why)
    else:
        sections = {style.context: draft.why, style.decision: draft.title, style.consequences: ""}
        parts += [p for name, text in sections.items() for p in (style.section.around(name), text)]
    return "\n\n".join(filter(None, parts)) + "\n"


def marked_superseded(old: Record, source: Source, new_id: str, new_path: str) -> FileEdit:
    """Changes only the word for its status, or adds one. The rest is history."""
    blocks = blocks_of(source, markup_of(old.path))
    own = [block for block in blocks if old.span.line <= block.line < old.span.end_line]
    link = _link(new_id, new_path, old.path)
    if (span := old.status_span) and "status" in fields_of(own):
        is_data = own[0].kind == "front-matter" and span.line < own[0].end_line
        word = "Superseded" if source.slice(span)[0].isupper() else "superseded"
        return replace_span(old.path, source, span, f"{word} by {new_id if is_data else link}")
    title = next((block for block in own if block.kind == "heading"), own[0])
    end = title.end_line - 1, len(source.line(title.end_line - 1).encode())
    return replace_span(
        old.path, source, Span(*end, *end), f"{source.newline * 2}Superseded by {link}"
    )


def _head(style: Style, title: str, status: str, date: str, ties: dict[str, str]) -> Iterator[str]:
    if style.form == "front-matter":
        yield f"---\nstatus: {status}\ndate: {date}\n---"
    yield title
    if style.form == "section":
        yield from _lines(style._replace(label=("", ":")), {"Date": date, **ties})
        yield from (style.section.around("Status"), status)
    elif style.form == "table" and style.markup == "markdown":
        yield f"| Status | Date |\n| --- | --- |\n| {status} | {date} |"
        yield from _lines(style, ties)
    elif style.form == "front-matter":
        yield from _lines(style, ties)
    else:
        yield from _lines(style, {"Status": status, "Date": date, **ties})


def _lines(style: Style, fields: dict[str, str]) -> Iterator[str]:
    before, after = style.label
    is_list = re.match(r"\s*[-*+]\s|:", before)
    yield ("\n" if is_list else "\n\n").join(f"{before}{n}{after} {v}" for n, v in fields.items())


def _link(label: str, target: str, origin: str) -> str:
    if target == origin:
        return label
    path = quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{origin}")))
    forms = {"markdown": "[{}]({})", "rst": "`{} <{}>`_", "asciidoc": "link:{1}[{0}]"}
    return forms[markup_of(origin)].format(label, path)


def _renumbered(lead: str, draft: Draft) -> str:
    """The model's date or number replaced with the draft's, in the same form."""
    if date := _DATE.search(lead):
        return lead.replace(date[0], draft.date.replace("-", date[1]))
    return re.sub(r"\d+", lambda old: f"{draft.number:0{len(old[0])}}", lead, count=1)
