"""What is indexed of a definition, a record and a commit."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from stemma.core.text import one_line, printable
from stemma.decisions.records.model import Record
from stemma.decisions.stories.messages import read_message
from stemma.git.commit import Commit
from stemma.search.terms import spaced, with_compounds
from stemma.store.words import Entry, Indexed, Kind
from stemma.syntax.outline import Definition, definitions_in
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_LONGEST_TITLE = 120
_LONGEST_DETAIL = 240
_LONGEST_GIST = 900
_LONGEST_BODY = 20_000
_SYNTAX = re.compile(r"\b(?:self|cls|def|None|t|typing|Optional|Any)\b ?")
_OVERLOAD = re.compile(rb"@(?:\w+\.)?overload\b")
_ABOUT_A_MERGE = re.compile(r"Merge (?:pull request|branch|remote|tag|commit)\b|Merge \S+ into ")


def code_entries(files: Sequence[tuple[str, str]]) -> list[Indexed]:
    """Of each path and its text. Workers run this."""
    return [one for path, text in files for one in _definitions(path, Source(text))]


def record_entry(record: Record, source: Source) -> Indexed:
    text = source.slice(record.span)
    gist = f"{record.title}. {record.summary} {spaced(text)}"
    place = record.path, record.id, record.title_span.line
    entry = _entry("record", *place, record.title, record.summary, gist)
    return Indexed(entry, with_compounds(record.title), spaced(record.id), _body(text))


def commit_entry(commit: Commit) -> Indexed | None:
    """None for a merge that says only what it merged."""
    message = read_message(commit.message)
    told = [message.summary, *message.paragraphs, message.trailers.get("rationale", "")]
    if len(commit.parents) > 1 and _ABOUT_A_MERGE.match(commit.subject):
        del told[0]
    title, *rest = [text for text in told if text] or [""]
    if not title:
        return None
    rationale = " ".join(rest)
    entry = _entry("commit", commit.id, commit.date, 0, title, rationale, f"{title}. {rationale}")
    return Indexed(entry, "", with_compounds(title), _body(commit.message))


def _definitions(path: str, source: Source) -> Iterator[Indexed]:
    by_name: dict[str, list[tuple[Definition, Node]]] = defaultdict(list)
    for definition, node in definitions_in(parse_tolerantly(source)):
        if not _OVERLOAD.match(source.data, node.start_byte):
            by_name[definition.qualname].append((definition, node))
    module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    for qualname, parts in by_name.items():
        definition, node = parts[0]
        owner, _, name = qualname.rpartition(".")
        text = "\n".join(_own_text(*part) for part in parts)
        gist = f"{spaced(qualname)}: {_SYNTAX.sub('', spaced(text[:_LONGEST_BODY]))}"
        line = definition.name_span.line
        entry = _entry("code", path, qualname, line, _signature(node), _summary(node), gist)
        yield Indexed(entry, with_compounds(name), with_compounds(f"{owner} {module}"), _body(text))


def _own_text(definition: Definition, node: Node) -> str:
    """Of a class's methods only the names, since they have entries of their own."""
    if definition.kind != "class":
        return text_of(node)
    lines = [_signature(node)]
    for statement in _statements(node):
        inner = _undecorated(statement)
        name = inner.child_by_field_name("name") if inner.type.endswith("_definition") else None
        lines.append(text_of(name or statement))
    return "\n".join(lines)


def _signature(node: Node) -> str:
    parts = _undecorated(node).children
    head = " ".join(text_of(part) for part in parts if part.type not in ("block", "comment", ":"))
    return re.sub(r" (?=\()|(?<=\()\s+|,?\s+(?=\))", "", head)


def _summary(node: Node) -> str:
    """The first paragraph of the docstring."""
    first = next((s for s in _statements(node) if s.type != "comment"), None)
    is_alone = first and first.type == "expression_statement" and first.named_child_count == 1
    if not (first and is_alone and first.named_children[0].type == "string"):
        return ""
    parts = first.named_children[0].named_children
    text = "".join(text_of(part) for part in parts if part.type == "string_content")
    return re.split(r"\n\s*\n", text.strip())[0]


def _statements(node: Node) -> list[Node]:
    body = _undecorated(node).child_by_field_name("body")
    return body.named_children if body else []


def _undecorated(node: Node) -> Node:
    return node.child_by_field_name("definition") or node


def _body(text: str) -> str:
    return spaced(text[:_LONGEST_BODY])


def _entry(
    kind: Kind, unit: str, name: str, line: int, title: str, detail: str, gist: str
) -> Entry:
    gist = one_line(gist[:_LONGEST_GIST])
    digest = hashlib.sha256(gist.encode()).hexdigest()[:24]
    title, detail = one_line(title, _LONGEST_TITLE), one_line(detail, _LONGEST_DETAIL)
    return Entry(kind, unit, printable(name), line, title, detail, digest, gist)
