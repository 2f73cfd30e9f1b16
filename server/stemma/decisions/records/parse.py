"""From a file to the records in it: one, the entries of a log, or none."""

import posixpath
import re
from collections.abc import Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from stemma.decisions.records.contents import citations_of, mentions_of
from stemma.decisions.records.fields import Field, field_name, fields_of
from stemma.decisions.records.find import Place
from stemma.decisions.records.markup import Block, blocks_of, markup_of, plain, section_at
from stemma.decisions.records.model import Record, Status
from stemma.decisions.records.values import (
    STATUS_WORD,
    date_in,
    items_in,
    offers_choices,
    status_in,
)
from stemma.decisions.references.passage import Passage
from stemma.syntax.source import Source, Span

_DATED = re.compile(r"(?:(?i:adr)[-_ ]?)?(?:19|20)\d\d-?[01]\d-?[0-3]\d(?!\d)")
_LABEL = re.compile(
    r"\[?(?:(?P<prefix>(?i:adr|decision)|[A-Z]{1,8})[-_ \u2011]?\#?|(?P<lower>[a-z]{1,4})[-_])?"
    r"(?P<digits>\d{1,6})(?![^\W_]|\.\d)\]?"
)
_BEFORE_TITLE = re.compile(r"(?:(?:title|adr|decision(?: record)?)\s*:)?[\s.:)|·—–-]*", re.I)
_ABOUT_RECORDS = re.compile(
    r"_?(?:readme|index|toc|summary|sidebar|overview|contributing|changelog|agents|claude|about"
    r"|process|guide(?:lines)?|how.?to.*|adrs?|decisions?|(?:decision.)?log)(?:\.\w\w)?",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"(?:[\W\d_]|x{2,}|n{3,}|m?adr|decision|record|short|long|full|bare|minimal)*"
    r"(?:template|skeleton|(?:short.)?title)(?:[\W\d_]|m?adr|short|long|full|bare|minimal|v\d)*",
    re.IGNORECASE,
)
_FIRST_SECTION = re.compile(r"context(?: and problem statement)?", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?i:[\[{<].*(?:title|name|decision|problem).*[\]}>])|\{.*\}|.*\b(?:N{3,4}|X{3,4}|YYYY)\b.*"
)
_BANNER = re.compile(
    r"[\W_]*(?:(?:note|warning|update)\W+)*"
    r"(?:this (?:adr|decision|document|proposal|record) (?:is|was|has been) )?",
    re.I,
)
_STATUS_AFTER_TITLE = re.compile(r"(?:\s[·|—–-]\s+|\s[(\[])(?P<words>[^·|—–(\[]+?)[\W_]*$")


class _Label(NamedTuple):
    id: str
    prefix: str = "ADR"
    number: int | None = None


def parse_records(path: str, source: Source, place: Place) -> tuple[Record, ...]:
    blocks = blocks_of(source, markup_of(path))
    stem = _stem(path)
    if not blocks or _TEMPLATE.fullmatch(stem):
        return ()
    is_numbered = bool(_DATED.match(stem) or _label_in(stem))
    if not is_numbered and place != "elsewhere" and (entries := _entries(blocks)):
        found = (
            _record(path, source, entry, _label_in(plain(entry[0].text)), True) for entry in entries
        )
        return tuple(record for record in found if record)
    if _ABOUT_RECORDS.fullmatch(stem):
        return ()
    fields = fields_of(blocks)
    heading = next((plain(block.text) for block in blocks if block.kind == "heading"), "")
    label = _Label(stem) if _DATED.match(stem) else _label_in(stem) or _label_in(heading)
    record = _record(path, source, blocks, label or _Label(stem), False)
    signs = [record is not None and record.status != "unknown", "decision" in fields]
    is_record = (is_numbered or any(signs)) if place == "folder" else all(signs)
    return (record,) if record and is_record else ()


def _stem(path: str) -> str:
    """The file's name, or its folder's where each record has a folder of its own."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    own = posixpath.basename(folder)
    is_in_own = name.lower() in ("readme", "index") and re.match(r"(?i)(?:adr\W?)?\d{3,}[-_]", own)
    return own if is_in_own else name


def _label_in(text: str) -> _Label | None:
    label = None if _DATED.match(text) else _LABEL.match(text)
    if not label:
        return None
    prefix = (label["prefix"] or label["lower"] or "ADR").upper().replace("DECISION", "ADR")
    return _Label(f"{prefix}-{label['digits']}", prefix, int(label["digits"]))


def _entries(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """The sections that are each a record, at the highest level that has such sections."""
    headings = sorted((b.level, at) for at, b in enumerate(blocks) if b.kind == "heading")
    for level, places in groupby(headings, key=lambda heading: heading[0]):
        sections = [section_at(blocks, at) for _, at in places]
        entries: list[Sequence[Block]] = [section for section in sections if _is_entry(section)]
        is_whole_file = len(sections) == 1 and headings[0][0] == level
        if entries and not is_whole_file:
            return entries
    return []


def _is_entry(section: Sequence[Block]) -> bool:
    heading, *body = section
    title = plain(heading.text)
    if not body or field_name(title) or _TEMPLATE.fullmatch(title):
        return False
    if (label := _LABEL.match(title)) and label["prefix"] and re.match(r"\[?(?:ADR|D|\w+-)", title):
        # An index gives each record a heading and a link to its file.
        return not re.search(r"\]\([^)]+\.md\)", heading.text)
    own = list(takewhile(lambda b: b.kind != "heading" or bool(field_name(b.text)), body))
    fields = fields_of(own)
    if "status" in fields:
        return status_in(fields["status"].value) != "unknown"
    return "affects" in fields or bool((label or _DATED.match(title)) and "decision" in fields)


def _record(
    path: str, source: Source, blocks: Sequence[Block], label: _Label | None, is_entry: bool
) -> Record | None:
    heading = next((block for block in blocks if block.kind == "heading"), None)
    is_title = (
        heading and not field_name(heading.text) and not _FIRST_SECTION.fullmatch(heading.text)
    )
    heading = heading if is_title else None
    fields = fields_of(blocks)
    front = fields["title"].value if "title" in fields and not is_entry else ""
    written = plain(heading.text if heading and (heading.level == 1 or not front) else front)
    status_in_title: Status
    title, status_in_title = _title(written) if written else (_title_of_file(path), "unknown")
    status, status_span = _status(source, blocks, fields, status_in_title)
    is_untitled = _PLACEHOLDER.fullmatch(title)
    if is_untitled or ("status" in fields and offers_choices(fields["status"].value)):
        # An author may leave a part of the template as it was, but gives the file a number.
        if is_entry or not (label and label.number) or (is_untitled and status == "unknown"):
            return None
        title = _title_of_file(path) if is_untitled else title
    label = label or _Label(title)
    values = {name: field.value for name, field in fields.items()}
    dates = (values.get("date"), values.get("status"), written if is_entry else label.id)
    scope = plain(values.get("scope", "")).lower().removesuffix("-wide")
    first_line, end_line = (blocks[0].line if is_entry else 0), blocks[-1].end_line
    return Record(
        id=label.id,
        path=path,
        title=title,
        status=status,
        span=Span(first_line, 0, end_line, 0),
        title_span=_title_span(source, heading or blocks[0]),
        prefix=label.prefix,
        number=label.number,
        is_entry=is_entry,
        date=next(filter(None, (date_in(text) for text in dates if text)), None),
        makers=tuple(map(plain, items_in(values.get("makers", "").split("\n\n")[0]))),
        summary=_summary(blocks, fields),
        scope="project" if scope == "project" else "system" if scope == "system" else None,
        affects=_affected(values.get("affects", "")),
        status_span=status_span,
        mentions=mentions_of(source, blocks),
        citations=citations_of(source, blocks, fields),
    )


def _title_of_file(path: str) -> str:
    words = _title(_stem(path))[0].replace("-", " ").replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def _title(written: str) -> tuple[str, Status]:
    """A heading without its number, its date and the status at its end."""
    title = written
    for leading in (_BEFORE_TITLE, _DATED, _LABEL, _BEFORE_TITLE):
        if found := leading.match(title):
            title = title[found.end() :]
    if re.fullmatch(r"\[[^][]*\]", title) and not _PLACEHOLDER.fullmatch(title):
        title = title[1:-1]  # Typed between the brackets of a template.
    tail = _STATUS_AFTER_TITLE.search(title)
    if tail and (word := STATUS_WORD.match(tail["words"])):
        rest = tail["words"][word.end() :]
        if not rest or rest.startswith(" by") or date_in(rest):
            return title[: tail.start()], status_in(tail["words"])
    return title or written, "unknown"


def _status(
    source: Source, blocks: Sequence[Block], fields: dict[str, Field], in_title: Status
) -> tuple[Status, Span | None]:
    field = fields.get("status") or _banner(blocks)
    status = status_in(field.value) if field else in_title
    successor, banner = fields.get("superseded-by"), _banner(blocks)
    if successor and re.search(r"\d", successor.value) and "part" not in successor.value.lower():
        status = "superseded"
    elif banner and status_in(banner.value) in ("superseded", "deprecated"):
        status = status_in(banner.value)
    if field is None:
        return status, None
    passage = Passage.of_lines(source, field.line, field.end_line)
    value_start = max(passage.text.find(field.value.strip().split("\n")[0]), 0)
    word = STATUS_WORD.search(passage.text, value_start)
    return status, passage.span(*word.span()) if word else None


def _banner(blocks: Sequence[Block]) -> Field | None:
    """A line under the title that opens with a status, as in "Superseded by ADR 9"."""
    below_title = [block for block in blocks if block.kind != "front-matter"][1:]
    for block in takewhile(lambda block: block.kind != "heading", below_title[:3]):
        text = plain(block.text)
        opening = _BANNER.match(text)
        word = STATUS_WORD.match(text, opening.end() if opening else 0)
        is_status = word and re.match(
            r"\s*(?:$|by\b(?!\W*(?:$|none|n/a))|in favou?r|on \d|[.,(·—–\d-])",
            text[word.end() :],
            re.I,
        )
        if block.kind in ("text", "item") and (
            is_status or "shields.io/badge/status" in block.text.lower()
        ):
            return Field("status", block.text, block.line, block.end_line)
    return None


def _title_span(source: Source, block: Block) -> Span:
    passage = Passage.of_lines(source, block.line, block.end_line)
    text = block.text.split("\n")[0]
    start = max(passage.text.find(text), 0)
    return passage.span(start, start + len(text))


def _summary(blocks: Sequence[Block], fields: dict[str, Field]) -> str:
    if "decision" in fields:
        return plain(fields["decision"].value.strip().split("\n\n")[0]).lstrip("-*> ")
    taken = {line for field in fields.values() for line in range(field.line, field.end_line)}
    paragraphs = (b for b in blocks if b.kind == "text" and b.line not in taken)
    return next((plain(block.text) for block in paragraphs), "")


def _affected(value: str) -> tuple[str, ...]:
    spans = re.findall(r"`+([^`\s]+)`+", value)
    words = (item.split()[0].strip("\"'[].") for item in items_in(re.sub(r"`+[^`]*`+", "", value)))
    return tuple(dict.fromkeys([*spans, *(word for word in words if re.search(r"\w[./:_]", word))]))
