"""Taking a commit message apart into its summary, its prose, its trailers and its references."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from stemma.decisions.versions import Reference
from stemma.git.forge import Forge

_TRAILER = re.compile(
    r"(?:decision-)?(reason|scope|confidence|rationale)\s*:\s*(.*)"
    r"|([\w-]+-(?:by|id|to|on)|cc|refs?|see(?:-also)?|link|bug|issue|closes|fixes|resolves)\s*:\s(.*)",
    re.IGNORECASE,
)
_NUMBER = r"(?:[\w.-]+/[\w.-]+)?(?:#|gh-)\d+"
_ONLY_LINKS = re.compile(
    r"(?>(?:(?:this|it|also|and|partial(?:ly)?|should|fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?"
    rf"|see|relate[sd]|to|part|of|for|issues?|pr|bug)\b|{_NUMBER}|https?://\S+|[\W_])*)",
    re.IGNORECASE,
)
_BOOKKEEPING = re.compile(
    r"\(cherry[ -]picked from|This reverts commit [0-9a-f]+[.,]?\s*(reversing)?$|changes made to "
    r"|See merge request|# |Merge (remote-tracking )?branch|Merge pull request #"
    r"|for more information, see",
    re.IGNORECASE,
)
_END_OF_PROSE = re.compile(r"^(?:--HG--|-{3,}|(?:# )?Conflicts:)\s*$", re.MULTILINE)
_LEADING_NOISE = re.compile(r"^\s*(?:[-*]\s+|feat!?:\s+)?")
_BY_A_TOOL = re.compile(r"\s*(?:\[(?:svn r\d+|project @ [^]\n]*)\]|Merge commit from fork\b)\s*")
_ITEM = "*"
_NARROWEST_WRAP = 64
_BULLET = re.compile(r"\s{0,3}[-*+]\s+")
_TICKET = rf"(?:(?:this|fix(?:e[sd])?|close[sd]?|refs?|see|issue|resolves)\b:?\s*)*{_NUMBER}"
_LEADING_TICKET = re.compile(rf"^(?:{_TICKET}[,\s]*)+(?::|--?)\s+", re.IGNORECASE)
_TRAILING_TICKET = re.compile(
    rf"(?:\s*\((?:{_TICKET}[,\s]*)+\)|[.,;]\s+{_TICKET}|\s+(?=fixes|closes|refs){_TICKET})\.?$",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"(?P<cve>\bCVE-\d{4}-\d{4,})|(?P<advisory>\bGHSA(?:-[a-z0-9]{4}){3})"
    r"|(?P<url>https://[\w.-]+/[\w./-]+/(?:issues|pull|merge_requests)/(?P<linked>\d+))"
    r"|(?P<pull>(?:pull request |\bPR ?)#|merge request [\w./-]*!|:pr:`#?)(?P<pulled>\d+)"
    r"|(?:(?<![\w/&])#|\b(?:gh|GH)-|(?<=issue)#|:issue:`#?)(?P<issue>[1-9]\d{0,6})\b"
)


class Message(NamedTuple):
    summary: str
    paragraphs: tuple[str, ...]
    """Each on one line. An item of a list is a paragraph."""
    items: frozenset[str]
    """The paragraphs that are items of a list."""
    trailers: Mapping[str, str]
    """By lower-case key."""
    is_squash: bool
    """Its items are then the subjects of a branch's commits, which tell of the review."""


@lru_cache(maxsize=4096)
def read_message(text: str) -> Message:
    tool = _BY_A_TOOL.match(text)
    text = (tool and text[tool.end() :]) or text
    subject, *lines = _END_OF_PROSE.split(text)[0].splitlines() or [""]
    # A first sentence that is wrapped goes on in the next line.
    while lines and _continues(subject, lines[0]):
        subject = f"{subject.rstrip()} {lines.pop(0).strip()}"
    summary, rest = _first_sentence(without_tickets(_LEADING_NOISE.sub("", subject)))
    blocks: list[tuple[str | None, list[str]]] = [(None, [rest] if rest else []), (None, [])]
    for line in lines:
        if trailer := _TRAILER.fullmatch(line):
            blocks.append(((trailer[1] or trailer[3]).lower(), [trailer[2] or trailer[4] or ""]))
        elif not line.strip() or _BOOKKEEPING.match(line) or _is_only_links(line, blocks[-1][1]):
            blocks.append((None, []))
        elif bullet := _BULLET.match(line):
            blocks.append((_ITEM, [line[bullet.end() :]]))
        else:
            blocks[-1][1].append(line)
    joined = [(key, _unwrapped(block)) for key, block in blocks if block]
    return Message(
        summary=summary,
        paragraphs=tuple(paragraph for key, paragraph in joined if key in (None, _ITEM)),
        items=frozenset(paragraph for key, paragraph in joined if key == _ITEM),
        trailers={key: value for key, value in joined if key and key != _ITEM},
        is_squash=bool(re.search(r"^\* |\(#\d+\)\s*$", subject)),
    )


def without_tickets(text: str) -> str:
    """References are listed apart."""
    shorter = _LEADING_TICKET.sub("", text)
    while (ticket := _TRAILING_TICKET.search(shorter)) and ticket.start():
        shorter = shorter[: ticket.start()]
    return shorter.rstrip(" .") or text


def references_in(text: str, forge: Forge | None) -> Iterator[Reference]:
    for found in _REFERENCE.finditer(text):
        if found["cve"]:
            yield Reference(found[0], f"https://www.cve.org/CVERecord?id={found[0]}")
        elif found["advisory"]:
            yield Reference(found[0], f"https://github.com/advisories/{found[0]}")
        elif found["url"]:
            project = found[0].replace("/-/", "/").split("/")[-3]
            if forge and forge.url.lower().endswith(f"/{project.lower()}"):  # Owners change.
                project = ""
            yield Reference(f"{project}#{found['linked']}", found[0])
        else:
            number = found["pulled"] or found["issue"]
            sign = "!" if (found["pull"] or "").endswith("!") else "#"
            yield Reference(sign + number, forge and forge.number_url(number, bool(found["pull"])))


def _first_sentence(subject: str) -> tuple[str, str]:
    end = re.search(r"(?<=\w\w\w)\.\s+(?=\w)", subject[20:]) if len(subject) > 72 else None
    return (subject[: 20 + end.start()], subject[20 + end.end() :]) if end else (subject, "")


def _unwrapped(lines: list[str]) -> str:
    """A line that ends though the next word would have fitted is an item of a list."""
    width, words = max(_NARROWEST_WRAP, *map(len, lines)), []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        has_room = following.strip() and len(line) + len(following.split()[0]) + 12 < width
        is_open = line[-1:].isalnum() and not following.startswith((" ", "\t"))
        is_list = not lines[-1].rstrip().endswith(".")
        words += (line + ";" if has_room and is_open and is_list else line).split()
    return " ".join(words)


def _continues(subject: str, line: str) -> bool:
    is_open = len(subject) >= 55 and not subject.rstrip().endswith((".", ")"))
    return (
        is_open
        and len(subject) < 200
        and line.lstrip()[:1].islower()
        and not _ONLY_LINKS.fullmatch(line)
    )


def _is_only_links(line: str, paragraph: list[str]) -> bool:
    is_sentence_end = bool(paragraph) and not re.search(r"\d", line)
    return not is_sentence_end and bool(_ONLY_LINKS.fullmatch(line))
