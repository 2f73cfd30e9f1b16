"""Citations of records: a prefix and a number, or the path of a record's file."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from stemma.decisions.references.passage import URL, Passage, blanked
from stemma.syntax.source import Span

DOCUMENT = r"\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt)"

_LABEL = re.compile(
    r"(?<![\w/.-])(?:(?P<adr>(?i:adr))s?(?:[-_\u2010\u2011–]|:?[ \xa0]?\#?)"
    r"|(?P<prefix>[A-Z]{1,8})-)(?P<number>\d{1,14})(?!\w|\.\d|-\d\d-)"
)
_MORE_NUMBERS = re.compile(r"(?:, and |, | and | & |/)(?P<number>0\d+)(?![\w-]|\.\d)")
_FILE = re.compile(rf"(?<![\w./%-])[\w./%-]*\w{DOCUMENT}(?![\w/-]|\.\w)(?:\#[\w-]+)?")
_SPHINX_DOC = re.compile(r":doc:`(?:[^`<]*<)?(?P<path>[\w./-]+)>?`")
_IN_FORGE = re.compile(
    r"https?://[^/]+/.+?/(?P<project>[^/]+)/(?:-/)?(?:blob|tree)/[^/]+/(?P<path>.+)"
)


class Citation(NamedTuple):
    text: str
    """As written."""
    span: Span
    prefix: str = ""
    number: int = 0
    path: str = ""
    """Empty for a citation by number."""
    project: str = ""
    """The repository that a link to a forge names."""


def citations_in(passage: Passage) -> list[Citation]:
    """All that has the form of a citation. Only the catalog knows which of it is one."""
    found = [*_links(passage), *_paths(passage), *_labels(passage)]
    return sorted(found, key=lambda citation: citation.span)


def _links(passage: Passage) -> Iterator[Citation]:
    for url in URL.finditer(passage.text):
        link = _IN_FORGE.fullmatch(url[0].rstrip(".,;"))
        if link and _FILE.fullmatch(link["path"]):
            span = passage.span(url.start() + link.start("path"), url.start() + link.end())
            yield Citation(link["path"], span, path=unquote(link["path"]), project=link["project"])


def _paths(passage: Passage) -> Iterator[Citation]:
    text = blanked(URL, passage.text)
    for file in _FILE.finditer(text):
        yield Citation(file[0], passage.span(*file.span()), path=unquote(file[0]))
    for role in _SPHINX_DOC.finditer(blanked(_FILE, text)):
        yield Citation(role["path"], passage.span(*role.span("path")), path=f"{role['path']}.rst")


def _labels(passage: Passage) -> Iterator[Citation]:
    text = blanked(_FILE, blanked(URL, passage.text))
    for label in _LABEL.finditer(text):
        prefix, end = label["prefix"] or "ADR", label.end()
        yield Citation(label[0], passage.span(*label.span()), prefix, int(label["number"]))
        while more := _MORE_NUMBERS.match(text, end):
            span, end = passage.span(*more.span("number")), more.end()
            yield Citation(more["number"], span, prefix, int(more["number"]))
