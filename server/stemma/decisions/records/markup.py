"""Markdown, reStructuredText and AsciiDoc as one flat list of blocks."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, Literal, NamedTuple

from stemma.syntax.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Markup = Literal["markdown", "rst", "asciidoc"]

_FRONT_MATTER = re.compile(
    r"(?P<above>(?:(?!\#|```|---|===).*\n)*?)(?P<rule>---|\+\+\+)[ \t]*\n"
    r"(?=(?:[ \t]*(?:\#.*)?\n)*[\w-]+ *[:=])(?:.*\n)*?(?:(?P=rule)|\.\.\.)[ \t]*(?:\n|$)"
)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ADORNMENT = re.compile(r"([=\-~^*#+\"'`_.:])\1{2,}\s*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]|#\.)\s")
_RST_CODE = re.compile(r"\s*\.\. (?:code|code-block|sourcecode|mermaid|uml|graphviz|raw)::")
_RST_COMMENT = re.compile(r"\s*\.\.(?:\s*$| (?![\w:-]+::|[_\[|]))")
_ASCIIDOC_HEADING = re.compile(r"(=+) +(.+)")
_ASCIIDOC_FENCE = re.compile(r"-{4,}|\.{4,}|/{4,}|```")
_INLINE_LINK = re.compile(r"!?\[([^][]*)\](?:\([^)]*\)|\[[^\]]*\])|`([^`<]+?)\s*<[^>`]*>`__?")
_INLINE_MARKS = re.compile(r"(?::\w+)+:(?=`)|`+(?:_\b)?|\*{1,3}(?=\S)|(?<=\S)\*{1,3}|</?\w+ ?/?>")
_UNDERSCORED = re.compile(r"(?<![\w`.])(__?)(?=[^\W_])([^_`]+)\1(?![\w`(])")


class Block(NamedTuple):
    kind: Literal["front-matter", "heading", "text", "item", "table", "code"]
    line: int
    end_line: int
    """The line after its last."""
    text: str
    level: int = 0


def markup_of(path: str) -> Markup:
    if path.lower().endswith((".adoc", ".asciidoc")):
        return "asciidoc"
    return "rst" if path.lower().endswith(".rst") else "markdown"


def blocks_of(source: Source, markup: Markup) -> list[Block]:
    """The blocks in order. Comments are left out."""
    text = re.sub(r"\r\n?", "\n", source.text).replace("\xa0", " ")
    if markup == "markdown":
        return list(_markdown(text))
    return list(_rst(text.split("\n")) if markup == "rst" else _asciidoc(text.split("\n")))


def section_at(blocks: Sequence[Block], at: int) -> list[Block]:
    """A heading, and all that is under it."""
    level = blocks[at].level
    inside = takewhile(lambda b: b.kind != "heading" or b.level > level, blocks[at + 1 :])
    return [blocks[at], *inside]


def plain(text: str) -> str:
    """One line without inline markup."""
    text = _INLINE_LINK.sub(lambda link: link[1] or link[2] or "", text)
    return " ".join(_INLINE_MARKS.sub("", _UNDERSCORED.sub(r"\2", text)).split())


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def _markdown(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    if front := _FRONT_MATTER.match(text):
        first, count = front["above"].count("\n"), len(front[0].rstrip("\n").split("\n"))
        yield Block("front-matter", first, count, "\n".join(lines[first + 1 : count - 1]))
        text = "\n" * count + text[front.end() :]
    tokens, lists = _markdown_parser().parse(text), 0
    for index, token in enumerate(tokens):
        lists += token.nesting if token.type.startswith("list_item") else 0
        if token.map is None:
            continue
        first, end = token.map
        written = _HTML_COMMENT.sub("", "\n".join(lines[first:end]))
        if token.type == "heading_open":
            title = _HTML_COMMENT.sub("", tokens[index + 1].content)
            yield Block("heading", first, end, title.strip(), int(token.tag[1]))
        elif token.type in ("fence", "code_block"):
            yield Block("code", first, end, token.content)
        elif token.type == "table_open" or (token.type == "paragraph_open" and written[:1] == "|"):
            yield Block("table", first, end, written)
        elif token.type in ("paragraph_open", "html_block") and written.strip():
            yield Block("item" if lists else "text", first, end, written)


def _rst(lines: list[str]) -> Iterator[Block]:
    styles: list[str] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        if not line.strip():
            at += 1
        elif heading := _rst_heading(lines, at):
            style, title, end = heading
            styles += [style] if style not in styles else []
            yield Block("heading", at, end, title, styles.index(style) + 1)
            at = end
        elif _RST_COMMENT.match(line):
            at = _end_of_indented(lines, at + 1, _indent(line))
        else:
            end = at + 1 if _RST_CODE.match(line) else _end_of_paragraph(lines, at)
            yield _paragraph(lines, at, end)
            at, last = end, lines[end - 1]
            if _RST_CODE.match(line) or (last.rstrip().endswith("::") and ".. " not in last):
                item = _LIST_ITEM.match(last)
                at = _end_of_indented(lines, end, item.end() if item else _indent(last))
                yield Block("code", end, at, "\n".join(lines[end:at]))


def _rst_heading(lines: list[str], at: int) -> tuple[str, str, int] | None:
    first, second, third = [*lines[at : at + 3], "", ""][:3]
    if _ADORNMENT.fullmatch(first):
        is_framed = second.strip() and _ADORNMENT.fullmatch(third) and third[0] == first[0]
        return (first[:2], second.strip(), at + 3) if is_framed else None
    if _ADORNMENT.fullmatch(second):
        return second[0], first.strip(), at + 2
    return None


def _asciidoc(lines: list[str]) -> Iterator[Block]:
    at = 0
    while at < len(lines):
        line, end = lines[at].rstrip(), at + 1
        if heading := _ASCIIDOC_HEADING.fullmatch(line):
            yield Block("heading", at, end, heading[2], len(heading[1]))
        elif fence := _ASCIIDOC_FENCE.match(line):
            closing = (n for n in range(end, len(lines)) if lines[n].rstrip() == fence[0])
            end = next(closing, len(lines) - 1) + 1
            if not line.startswith("/"):
                yield Block("code", at, end, "\n".join(lines[at:end]))
        elif line and not line.startswith(("//", "[")):
            end = _end_of_paragraph(lines, at)
            yield _paragraph(lines, at, end)
        at = end


def _paragraph(lines: list[str], first: int, end: int) -> Block:
    text = "\n".join(lines[first:end])
    if text.lstrip().startswith(("+-", "+=", "|")):
        return Block("table", first, end, text)
    return Block("item" if _LIST_ITEM.match(text) else "text", first, end, text)


def _end_of_paragraph(lines: list[str], at: int) -> int:
    for end in range(at + 1, len(lines)):
        line = lines[end]
        if not line.strip() or _LIST_ITEM.match(line) or _rst_heading(lines, end):
            return end
    return len(lines)


def _end_of_indented(lines: list[str], at: int, indent: int) -> int:
    outside = (n for n in range(at, len(lines)) if lines[n].strip() and _indent(lines[n]) <= indent)
    return next(outside, len(lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
