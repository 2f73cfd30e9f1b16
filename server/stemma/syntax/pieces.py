"""Cutting a file into its definitions by indentation, without a parser.

History holds hundreds of versions of a file that differ in a definition or two. Cutting one is
many times quicker than parsing it, and then only the pieces that differ need a tree.
"""

import hashlib
import re
from functools import cache

from stemma.syntax.source import Source

# Atomic groups, since `(…)*+` matches wrongly before Python 3.11.5.
_STRING = (
    rb'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"""|'
    rb"'''(?>(?:[^'\\]++|\\.|'(?!''))*)'''|"
    rb'"(?>(?:[^"\\\n]++|\\.)*)"|'
    rb"'(?>(?:[^'\\\n]++|\\.)*)'"
)
_TEXT = re.compile(_STRING + rb"|\#[^\n]*", re.DOTALL)
_HEADER = re.compile(
    rb"\n( *)(?:(@)|(?:async[ \t]+)?(?:def|(class))[ \t]+([\w\x80-\xff]+)|(?=[^ ]))"
)
_TABS = re.compile(rb"^[ \t]*\t", re.MULTILINE)

Range = tuple[int, int]


class Pieces:
    """The text of each definition by qualified name. The module's is the empty name."""

    def __init__(self, source: Source) -> None:
        data = b"\n" + source.data
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\t" in data:
            data = _TABS.sub(lambda indent: indent[0].expandtabs(), data)
        self._data = data
        self._ranges: dict[str, list[Range]] = {"": [(0, len(data))]}
        self.containers = {""}
        """The module and the classes."""
        self._cut()
        self.texts = {
            qualname: b"".join([data[start:end].rstrip() for start, end in ranges])
            for qualname, ranges in self._ranges.items()
        }

    def digest(self, qualname: str) -> str:
        # A module may have the very text of its only definition.
        return hashlib.sha256(self.texts[qualname]).hexdigest()[:24] + ("" if qualname else "m")

    def members(self, qualname: str) -> list[str]:
        return [name for name in self._ranges if name and name.rpartition(".")[0] == qualname]

    def own_text(self, qualname: str) -> bytes:
        """The text with `pass` for each member."""
        holes = sorted(span for name in self.members(qualname) for span in self._ranges[name])
        parts = []
        for done, end in self._ranges[qualname]:
            for hole_start, hole_end in holes:
                if done <= hole_start < end:
                    header = _HEADER.match(self._data, hole_start)
                    assert header
                    parts += [self._data[done : header.end(1)], b"pass"]
                    done = hole_end
            parts.append(self._data[done:end])
        return b"".join(parts)

    def _cut(self) -> None:
        data = self._data
        around: list[tuple[int, str, int]] = [(-1, "", 0)]  # Indentation, name, start.
        decorated: int | None = None
        offset = statement = 0
        while header := _HEADER.match(data, _next_stop(data, offset, around[-1][0])):
            spaces, decorator, is_class, name = header.groups()
            start, offset = header.start(), header.start() + 1
            if not name and not decorator and _is_in_brackets(data[statement:start]):
                continue
            statement = start
            while around[-1][0] >= len(spaces):
                _, qualname, began = around.pop()
                self._ranges[qualname].append((began, start))
            if name:
                owner, word = around[-1][1], name.decode(errors="replace")
                qualname = f"{owner}.{word}" if owner else word
                self._ranges.setdefault(qualname, [])
                around.append((len(spaces), qualname, start if decorated is None else decorated))
                if is_class:
                    self.containers.add(qualname)
            decorated = (start if decorated is None else decorated) if decorator else None
        for _, qualname, began in around[1:]:
            self._ranges[qualname].append((began, len(data)))


def _next_stop(data: bytes, offset: int, indent: int) -> int:
    """Where the next line starts a definition, or is indented no more than this."""
    skipped = _code_before_stop(indent).match(data, offset)
    assert skipped
    return skipped.end()


@cache
def _code_before_stop(indent: int) -> re.Pattern[bytes]:
    stop = rb" *+(?:@\w|(?:async[ \t]+)?def[ \t]|class[ \t])"
    if indent >= 0:
        stop += rb"| {0,%d}+[^\s\#)\]}]" % indent
    code = rb"[^\"'\#\\\n]++|\n(?!%b)|%b|\#[^\n]*+|\\.?|[\"']" % (stop, _STRING)
    return re.compile(rb"(?>(?:%b)*)" % code, re.DOTALL)


def _is_in_brackets(text: bytes) -> bool:
    code = _TEXT.sub(b"", text)
    return sum(map(code.count, b"([{")) > sum(map(code.count, b")]}"))
