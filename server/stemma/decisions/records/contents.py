"""What the body of a record refers to."""

import re
from collections.abc import Iterator, Mapping, Sequence

from stemma.decisions.records.fields import Field
from stemma.decisions.records.markup import Block, plain
from stemma.decisions.records.model import RelationKind
from stemma.decisions.references.citations import Citation, citations_in
from stemma.decisions.references.mentions import Mention, mentions_in
from stemma.decisions.references.passage import Passage
from stemma.decisions.references.stance import Stance, stance_under
from stemma.syntax.source import Source

_RUN_IN_HEADING = re.compile(
    r"[\s>*+-]*(?:\*\*(?P<bold>[^*]{1,80})\*\*|(?P<label>\w[\w ]{0,24}):\s)"
)
_REPLACING = re.compile(
    r"(?P<part>\bpart(?:ial|ially|ly)\W+)?\b(?:(?P<by>(?:super[cs]eded|replaced|obsoleted).by)"
    r"|super[cs]edes|replaces|obsoletes)\b[\W_]*(?:(?:the|adr)\b\W*)?(?P<number>\d{1,4}\b(?![.-]\d))?",
    re.IGNORECASE,
)
_CHOSEN = re.compile(r"(?i)\b(?:chosen|proposed|selected) option\W+(.+?)(?:\W+because\b|$)")
_OLD_OR_NEW = re.compile(
    r"(?i)#\s*(?:(?P<old>old|before|previously)|new|after|now)\b *(?:[:(\r\n])"
)
_END_OF_CLAUSE = re.compile(r"[.;]\s|\n\s*\n|\n[\s>*+-]*\w[\w -]*[*_]*:|\(see|\bwhich\b")


def mentions_of(source: Source, blocks: Sequence[Block]) -> tuple[Mention, ...]:
    """If the record orders a removal anywhere, it does so for each mention of that name."""
    found = [
        mention
        for block, stance in _stances(blocks)
        for mention in _mentions_in_block(source, block, stance)
    ]
    removed = {_last_part(mention) for mention in found if mention.stance == "removal"}
    return tuple(
        mention._replace(stance="removal") if _last_part(mention) in removed else mention
        for mention in found
    )


def citations_of(
    source: Source, blocks: Sequence[Block], fields: Mapping[str, Field]
) -> tuple[tuple[RelationKind, Citation], ...]:
    found: dict[Citation, RelationKind] = {}
    for block in blocks:
        if block.kind != "code":
            passage = Passage.of_lines(source, block.line, block.end_line)
            found |= dict.fromkeys(citations_in(passage), "cites")
            found |= _replacements(passage)
    kinds: tuple[RelationKind, ...] = ("supersedes", "superseded-by")
    for kind in kinds:
        if (field := fields.get(kind)) and field.is_section:
            passage = Passage.of_lines(source, field.line, field.end_line)
            found |= dict.fromkeys(citations_in(passage), kind)
    return tuple((kind, citation) for citation, kind in found.items())


def _mentions_in_block(source: Source, block: Block, stance: Stance) -> Iterator[Mention]:
    """In an example, a comment may say that what follows is how things were."""
    passage = Passage.of_lines(source, block.line, block.end_line)
    marks = list(_OLD_OR_NEW.finditer(passage.text)) if block.kind == "code" else []
    for mention in mentions_in(passage, stance, block.kind != "code"):
        above = [mark for mark in marks if mark.end() <= passage.indices(mention.span)[0]]
        yield mention._replace(stance="background") if above and above[-1]["old"] else mention


def _replacements(passage: Passage) -> Iterator[tuple[Citation, RelationKind]]:
    for verb in _REPLACING.finditer(passage.text):
        if verb["part"]:
            continue
        kind: RelationKind = "superseded-by" if verb["by"] else "supersedes"
        end = _END_OF_CLAUSE.search(passage.text, verb.end() + 2)
        clause = passage.span(verb.start(), end.start() if end else len(passage.text))
        cited = [c for c in citations_in(passage) if clause.touches(c.span.start)]
        if not cited and verb["number"]:
            span = passage.span(*verb.span("number"))
            cited = [Citation(verb["number"], span, "", int(verb["number"]))]
        # "Replaces the cache of ADR 3" leaves the rest of that record standing.
        if cited and cited[0].span.start <= passage.span(verb.end(), verb.end() + 2).end:
            yield from ((citation, kind) for citation in cited)
        elif cited and re.match(r"[^\]\n]*\]\(|[^`\n]*<", passage.text[verb.end() :]):
            yield cited[0], kind


def _stances(blocks: Sequence[Block]) -> Iterator[tuple[Block, Stance]]:
    """Each block, with the stance of its section and of the line that leads into it."""
    sections: list[tuple[int, Stance | None]] = []
    led: Stance | None = None
    chosen = _chosen_option(blocks)
    title = next((block for block in blocks if block.kind == "heading"), None)
    for block in blocks:
        if block.kind == "heading":
            sections = [section for section in sections if section[0] < block.level]
            under = "claim" if _is_among(block.text, chosen) else stance_under(block.text)
            sections.append((block.level, None if block is title else under))
        if block.kind in ("heading", "text"):
            led = None
        opening = _RUN_IN_HEADING.match(block.text) if block.kind in ("text", "item") else None
        own = stance_under(opening["bold"] or opening["label"]) if opening else None
        if opening and opening["bold"] and block.kind == "item" and not block.text[0].isspace():
            led = "claim" if _is_among(opening["bold"], chosen) else None if led == "claim" else led
        inherited = next((stance for _, stance in reversed(sections) if stance), None)
        yield block, own or led or inherited or "claim"
        if block.kind == "text":
            last_sentence = plain(block.text).rpartition(". ")[2]
            is_lead = last_sentence.endswith(":") and len(last_sentence) < 60
            led = own or (stance_under(last_sentence) if is_lead else None)


def _chosen_option(blocks: Sequence[Block]) -> str:
    """Options are background, but what the record says of the one that it chose is its decision."""
    named = (_CHOSEN.search(plain(block.text)) for block in blocks if block.kind != "code")
    return next((found[1] for found in named if found), "")


def _is_among(option: str, chosen: str) -> bool:
    words = " ".join(re.findall(r"\w+", plain(option).lower()))
    return " " in words and f" {words} " in " ".join(["", *re.findall(r"\w+", chosen.lower()), ""])


def _last_part(mention: Mention) -> str:
    return mention.name if mention.kind == "name" else mention.text.rstrip("/").rpartition("/")[2]
