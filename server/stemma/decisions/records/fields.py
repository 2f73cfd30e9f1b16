"""A record's fields, wherever it keeps them: front matter, lines, lists, tables or headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from stemma.decisions.records.markup import Block, plain

_NAMES = {
    "status": "(?:decision |adr )?status|state|estado|statut|stato|статус|状态|ステータス|상태",
    "date": "date|created|created date|date created|decided|decided on|decision date|datum|fecha",
    "makers": "deciders?|decision.makers?|decided by|authors?|owners?",
    "affects": "affects|affected|affected (?:files|code|modules|components|paths)|applies.to",
    "scope": "scope",
    "supersedes": "super[cs]edes|replaces",
    "superseded-by": "(?:super[cs]eded|replaced).by",
    "title": "title",
    "decision": "decision|decision outcome|the decision|outcome|chosen option|decisions?",
}
_KNOWN = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _NAMES.items()}
_LABELLED = re.compile(
    r"(?:^[\s>]*(?:[-*+]\s+)?|\s[·•|]\s+|\s(?=\*\*))[*_:]{0,3}(?P<label>[^\W\d_][\w -]{0,24}?)"
    r"(?:[*_]{0,3} ?[:\uff1a]+[*_]{0,3}(?!//)|\.?\*\*(?=\s))[ \t]*"
)
_RULE_ROW = re.compile(r"[\s|:+=-]*")


class Field(NamedTuple):
    name: str
    value: str
    """With its markup."""
    line: int
    end_line: int
    is_section: bool = False


def fields_of(blocks: Sequence[Block]) -> dict[str, Field]:
    """The first of each field that has a value."""
    fields: dict[str, Field] = {}
    for index, block in enumerate(blocks):
        for field in _fields_in(block, blocks[index + 1 :]):
            if field.name and field.value.strip():
                fields.setdefault(field.name, field)
    return fields


def field_name(label: str) -> str:
    """Our name for a field, or nothing if we don't read it."""
    words = re.sub(r"^[\W\d]+|\W+$", "", plain(label)).replace("_", " ")
    return next((name for name, known in _KNOWN.items() if known.fullmatch(words)), "")


def _fields_in(block: Block, following: Sequence[Block]) -> Iterator[Field]:
    if block.kind == "front-matter":
        yield from _front_matter(block)
    elif block.kind == "table":
        yield from _table(block)
    elif block.kind == "heading":
        yield from _lines(block, ())
        if name := field_name(block.text):
            yield _section(name, block, following)
    elif block.kind != "code":
        yield from _lines(block, following)


def _section(name: str, heading: Block, following: Sequence[Block]) -> Field:
    inside = takewhile(lambda b: b.kind != "heading" or b.level > heading.level, following)
    blocks = [block for block in inside if block.kind != "code"]
    if name != "decision":
        # Sloppy heading levels would make the rest of the record a part of this field.
        blocks[1:] = takewhile(lambda block: block.kind != "heading", blocks[1:])
    blocks = [b for b in blocks if b.kind != "heading" or name != "decision"]
    value = "\n\n".join(block.text for block in blocks)
    return Field(
        name, value, blocks[0].line if blocks else 0, blocks[-1].end_line if blocks else 0, True
    )


def _lines(block: Block, following: Sequence[Block]) -> Iterator[Field]:
    lines = block.text.split("\n")
    for index, line in enumerate(lines):
        labels = list(_LABELLED.finditer(line))
        for label, after in zip(labels, [*labels[1:], None], strict=False):
            if not (name := field_name(label["label"])):
                continue
            if after and not after[0].rstrip(" \t*_").endswith(":"):
                after = None  # Bold words in the value.
            value, first = line[label.end() : after.start() if after else None], block.line + index
            more = (
                []
                if after
                else [*takewhile(lambda rest: not _LABELLED.match(rest), lines[index + 1 :])]
            )
            value, end = "\n".join([value, *more]), first + 1 + len(more)
            if not value.strip() and end == block.end_line:
                below = _value_below(following)
                value, end = "\n".join(b.text for b in below), below[-1].end_line if below else end
            yield Field(name, value, first, end)


def _value_below(following: Sequence[Block]) -> list[Block]:
    """The list or the paragraph under a label that stands alone."""
    items = takewhile(lambda b: b.kind == "item" and not _LABELLED.match(b.text), following)
    paragraph = [b for b in following[:1] if b.kind == "text" and not _LABELLED.match(b.text)]
    return list(items) or paragraph


def _table(block: Block) -> Iterator[Field]:
    rows = [
        (block.line + index, line.strip().strip("|").split("|"))
        for index, line in enumerate(block.text.split("\n"))
        if not _RULE_ROW.fullmatch(line)
    ]
    is_across = len(rows) == 2 and (len(rows[0][1]) > 2 or all(map(field_name, rows[0][1])))
    if is_across:
        (_, labels), (line, values) = rows
        for label, value in zip(labels, values, strict=False):
            yield Field(field_name(label), value.strip(), line, line + 1)
    else:
        for line, cells in rows:
            if len(cells) == 2:
                yield Field(field_name(cells[0]), cells[1].strip(), line, line + 1)


def _front_matter(block: Block) -> Iterator[Field]:
    import yaml

    try:
        root = yaml.compose(block.text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        root = None
    if not isinstance(root, yaml.MappingNode):
        # TOML, or YAML that only a lenient reader takes.
        text = re.sub(r"(?m)^([\w-]+) *= *", r"\1: ", block.text).replace('"', "")
        yield from _lines(Block("text", block.line + 1, block.end_line - 1, text), ())
        return
    for key, node in root.value:
        parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
        value = ", ".join(part.value for part in parts if isinstance(part, yaml.ScalarNode))
        end = node.end_mark.line + (
            2 if isinstance(node, yaml.ScalarNode) or node.flow_style else 1
        )
        if isinstance(key, yaml.ScalarNode):
            yield Field(
                field_name(key.value), value, block.line + key.start_mark.line + 1, block.line + end
            )
