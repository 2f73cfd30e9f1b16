"""The entries that a commit adds to a changelog or as a news fragment."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stemma.decisions.lineage.archive import Archive

_CHANGELOG = re.compile(
    r"(?:^|/)(?:change(?:s|log)|history|news|release[-_]?notes|releases|whats[-_]?new)"
    r"(?:[-_.][\d.x]+)?(?:\.(?:rst|md|txt))?$"
    r"|(?:^|/)(?:changes|releases?|whats[-_]?new|release[-_]?notes)/v?[\d.]+(?:-notes)?\.(?:rst|md|txt)$",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(
    r"(?:^|/)(?:change(?:log|s)|news(?:fragments)?|topfiles)(?:\.d)?/"
    r"(?:(?P<number>\d+)|[^/.]+)\.(?P<kind>[a-z]+)(?:\.\d+)?(?:\.(?:rst|md|txt))?$",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s{0,4}[-*+]\s+")
_UNDERLINE = re.compile(r"\s*([-=~^+*#])\1{2,}\s*")
_LONGEST_ITEM = 2000
_MOST_ENTRIES = 12
"""More is a release, or a changelog that was moved or rewrapped."""


class Entry(NamedTuple):
    text: str
    """On one line, with its markup."""
    section: str
    """The heading above it, or a fragment's kind."""


def added_entries(archive: Archive, commit_id: str) -> tuple[Entry, ...]:
    def read() -> tuple[Entry, ...]:
        entries: list[Entry] = []
        for path, before, after in archive.log.changes(commit_id):
            if after and _CHANGELOG.search(path):
                entries += _new_items(archive.source(before).data, archive.source(after).data)
            elif after and not before and (fragment := _FRAGMENT.search(path)):
                number = f" (#{fragment['number']})" if fragment["number"] else ""
                text = archive.source(after).text.strip().partition("\n\n")[0]
                entries.append(Entry(" ".join(text.split()) + number, fragment["kind"]))
        return tuple(entries) if len(entries) <= _MOST_ENTRIES else ()

    return archive.remembered("changelog", commit_id, read)


def without_markup(text: str) -> str:
    """Roles and links of reStructuredText and Markdown give way to their text."""
    text = re.sub(r"\s-+ by :user:.*", "", text)
    text = re.sub(r"\s*\(?(?::(?:issue|pr|user|ghsa|cve):?`[^`]*`[, ]*)+\)?", " ", text)
    text = re.sub(r"(?::\w+)+:`(?:~(?:\w+\.)*|[.!])?([^`<]*?)\s*(?:<[^`]*>)?`", r"`\1`", text)
    text = re.sub(r"`([^`<]*?)\s*<[^`]*>`_+|`([^`]*)`_\b", r"\1\2", text)
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text).replace("``", "`")
    text = re.sub(r"\s(?:Patch(?:es)? by|Thanks?(?: you)?(?: to)?,?|-- by)\s.*", "", text)
    return re.sub(r" (?=[.,;](?: |$))", "", " ".join(text.split()))


def _new_items(before: bytes, after: bytes) -> Iterator[Entry]:
    # Entries are added near the top of a long file, so most of the rest needs no look.
    shared = min(len(before), len(after))
    while shared and not after.endswith(before[-shared:]):
        shared = shared * 7 // 8
    shared = max(shared - _LONGEST_ITEM, 0)
    old = set(map(str.strip, before[: len(before) - shared].decode(errors="replace").splitlines()))
    lines = after[: len(after) - shared].decode(errors="replace").splitlines()
    starts = [n for n, line in enumerate(lines) if line.strip() not in old and _BULLET.match(line)]
    for start in starts[: _MOST_ENTRIES + 1]:
        item = [_BULLET.sub("", lines[start], count=1)]
        for line in lines[start + 1 : start + 20]:
            if not line.strip() or _BULLET.match(line):
                break
            item.append(line)
        yield Entry(" ".join(" ".join(item).split()), _heading_above(lines, start))


def _heading_above(lines: list[str], start: int) -> str:
    for number in range(start - 1, 0, -1):
        if _UNDERLINE.fullmatch(lines[number]):
            return lines[number - 1].strip()
        if lines[number].startswith(("#", "**")):
            return lines[number].strip("#* ")
    return ""
