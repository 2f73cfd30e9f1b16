"""How a project writes its records, as learned from one of them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from stemma.decisions.records.fields import Field, field_name, fields_of
from stemma.decisions.records.markup import Block, Markup, blocks_of, markup_of, plain
from stemma.decisions.records.model import Record
from stemma.syntax.source import Source

Form = Literal["front-matter", "section", "table", "line"]

_LABELLED = re.compile(
    r"(?P<open>[#>\s]*(?:[-*+]\s+)?[*_:]*)(?P<label>\w[\w ]*?)(?P<close>[*_]*:[*_]*)"
)
_BEFORE_TITLE = re.compile(r"(?i)(?:title:\s*)?(?:\[?[a-z]{0,8}[-_ #]*\d[\d-]*\]?[\s.:)|·—–-]+)?")
_SECTIONS = {"context": r"context|background|problem", "consequences": r"consequences"}


class Heading(NamedTuple):
    """How a heading is marked, around its text."""

    prefix: str = "## "
    underline: str = ""
    has_overline: bool = False

    def around(self, text: str) -> str:
        rule = [self.underline * max(len(text), 3)] if self.underline else []
        return "\n".join([*(rule if self.has_overline else []), self.prefix + text, *rule])


class Style(NamedTuple):
    """The defaults are MADR's."""

    markup: Markup = "markdown"
    title: Heading = Heading("# ")
    title_lead: str = ""
    """What stands before the title in the model, such as its id and a colon."""
    form: Form = "front-matter"
    label: tuple[str, str] = ("* ", ":")
    """What stands before and after the name of a field on a line."""
    capitalises: bool = False
    """Whether a status starts with a capital."""
    section: Heading = Heading()
    context: str = "Context and Problem Statement"
    decision: str = "Decision Outcome"
    consequences: str = "Consequences"


def style_of(model: Record, source: Source) -> Style:
    markup = markup_of(model.path)
    blocks = [
        b for b in blocks_of(source, markup) if model.span.line <= b.line < model.span.end_line
    ]
    headings = [block for block in blocks if block.kind == "heading"]
    title = headings[0] if headings and not field_name(headings[0].text) else None
    sections = [heading for heading in headings if heading is not title]
    status = fields_of(blocks).get("status")
    style = _plain_style(markup)
    lead = _BEFORE_TITLE.match(plain(title.text)) if title else None
    return style._replace(
        title=_heading(source, title) if title else style.title,
        title_lead=lead[0] if lead else "",
        form=_form(status, blocks),
        label=(status and _label(source.line(status.line))) or style.label,
        capitalises=not model.status_span or source.slice(model.status_span)[0].isupper(),
        section=_heading(source, sections[0]) if sections else style.section,
        context=_named(sections, _SECTIONS["context"]) or style.context,
        decision=next(
            (s.text for s in sections if field_name(s.text) == "decision"), style.decision
        ),
        consequences=_named(sections, _SECTIONS["consequences"]) or style.consequences,
    )


def _plain_style(markup: Markup) -> Style:
    style = Style(markup, context="Context", decision="Decision")
    if markup == "rst":
        return style._replace(title=Heading("", "="), section=Heading("", "-"), label=(":", ":"))
    if markup == "asciidoc":
        return style._replace(title=Heading("= "), section=Heading("== "))
    return style


def _heading(source: Source, block: Block) -> Heading:
    height = block.end_line - block.line
    if height == 1:
        return Heading(source.line(block.line).split()[0] + " ")
    return Heading("", source.line(block.end_line - 1).strip()[0], height == 3)


def _form(status: Field | None, blocks: Sequence[Block]) -> Form:
    if status is None:
        return "line"
    if status.is_section:
        return "section"
    kind = next((b.kind for b in blocks if b.line <= status.line < b.end_line), "text")
    return "front-matter" if kind == "front-matter" else "table" if kind == "table" else "line"


def _label(line: str) -> tuple[str, str] | None:
    found = _LABELLED.match(line)
    return (found["open"], found["close"]) if found and field_name(found["label"]) else None


def _named(sections: Sequence[Block], pattern: str) -> str | None:
    return next((s.text for s in sections if re.search(pattern, s.text, re.IGNORECASE)), None)
