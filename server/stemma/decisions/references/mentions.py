"""The names and paths that a text mentions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from stemma.decisions.references.passage import URL, Passage, blanked
from stemma.decisions.references.stance import Stance, stance_of
from stemma.syntax.source import Span

_EXTENSIONS = "pyi?|pyx|toml|cfg|ini|ya?ml|json|md|rst|txt|sh|sql|html|js|ts|c|h|rs|proto"
_PATH = re.compile(
    rf"(?<![\w./\\*{{}}$<>~@-])(?:\.{{0,2}}/)*(?:[\w.-]+/)*[\w.-]*\w\.(?:{_EXTENSIONS})"
    r"(?![\w/(-]|\.\w)(?:::(?P<member>[\w.:]*\w))?"
    r"|(?<=`)(?:[\w.-]+/)+[\w-]*(?=`)"
)
_NAME = re.compile(r"(?<![\w./\\$%@-])[^\W\d]\w*(?:\.[^\W\d]\w*)*(?![\w/*{<-])|(?<=@)\w+(?=[`(])")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?=[^\s`])[^`]+\1(?![`_])")
_LOOKS_LIKE_CODE = re.compile(
    r"[^\W_]_+[^\W_]|(?:^|\.)_[^\W_]|[A-Z][^A-Z]*[a-z][A-Z]|[A-Z]{2}[a-z]{2}"
)
_VERSION_NOTE = re.compile(
    r"^([ \t]*)\.\. version(?:added|changed|removed)::.*(?:\n(?:\1[ \t].*|[ \t\r]*$))*",
    re.MULTILINE,
)
_TO_A_BRANCH = re.compile(
    r"https?://[^/]+/.+?/(?P<project>[^/]+)/(?:-/)?(?:blob|tree)/(?:main|master|develop|trunk|HEAD)"
    r"/(?P<path>[^#?]*[^#?.,;/]).*"
)


class Mention(NamedTuple):
    text: str
    """As written."""
    span: Span
    kind: Literal["name", "path"]
    stance: Stance
    is_marked: bool = False
    """Set as code, or followed by brackets."""
    project: str = ""
    """The repository that a link to a forge names."""
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.text.rpartition(".")[2]

    @property
    def path(self) -> str:
        return unquote(self.text) if self.project else self.text


def looks_like_code(name: str) -> bool:
    """Whether a name could not be an ordinary word."""
    return _LOOKS_LIKE_CODE.search(name) is not None


def mentions_in(passage: Passage, stance: Stance = "claim", is_prose: bool = True) -> list[Mention]:
    """`stance` is that of the section. In prose, a sentence may weaken it."""
    found = list(_links(passage))
    text = blanked(URL, passage.text)

    def mention(start: int, end: int, kind: Literal["name", "path"], is_marked: bool) -> Mention:
        is_link = kind == "path" and text.endswith(("](", "` <", " <"), 0, start)
        said = stance_of(text, start, end) if is_prose else None
        own = said or ("claim" if is_link else stance)
        return Mention(text[start:end], passage.span(start, end), kind, own, is_marked, "", is_link)

    for path in _PATH.finditer(text):
        end = path.start("member") - 2 if path["member"] else path.end()
        found.append(mention(path.start(), end, "path", True))
        if path["member"]:
            found.append(mention(end + 2 + path["member"].rfind(":") + 1, path.end(), "name", True))
    code = [span.span() for span in _CODE_SPAN.finditer(text)]
    for name in _NAME.finditer(blanked(_PATH, text)):
        start, end = name.span()
        is_marked = text.startswith("()", end) or any(a < start < b for a, b in code)
        if is_marked or looks_like_code(name[0]) or name[0].count(".") > 1:
            found.append(mention(start, end, "name", is_marked))
    return sorted(found, key=lambda mention: mention.span)


def claims_in(passage: Passage) -> list[Mention]:
    """Of a comment or a docstring, without Sphinx's notes on earlier versions.

    What it once calls past, it means so in its examples too.
    """
    notes = [passage.span(*note.span()) for note in _VERSION_NOTE.finditer(passage.text)]
    mentions = [m for m in mentions_in(passage) if not any(n.touches(m.span.start) for n in notes)]
    past = {mention.text for mention in mentions if mention.stance != "claim"}
    return [mention for mention in mentions if mention.text not in past]


def _links(passage: Passage) -> Iterator[Mention]:
    """A link to a branch says that the file is there now, whatever the text around it says."""
    for url in URL.finditer(passage.text):
        if link := _TO_A_BRANCH.fullmatch(url[0]):
            span = passage.span(url.start() + link.start("path"), url.start() + link.end("path"))
            yield Mention(link["path"], span, "path", "claim", True, link["project"], True)
