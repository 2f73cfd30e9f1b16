"""The two ways in which an answer is written: for a terminal, and as Markdown."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from stemma.core.text import markdown_code, markdown_text, one_line


class Plain:
    """Whatever other people wrote goes through `text` or `code`, so that it stays text."""

    def text(self, text: str) -> str:
        return one_line(text)

    def code(self, text: str) -> str:
        return f"`{one_line(text)}`"

    def link(self, label: str, url: str | None) -> str:
        """The label is in this style already, as is what the methods below take."""
        return label

    def place(self, label: str, path: str, line: int) -> str:
        return label

    def strong(self, label: str) -> str:
        return label

    def heading(self, label: str, level: int) -> str:
        return label

    def item(self, first: str, *rest: str) -> str:
        return self.lines([first, *(f"    {line}" for line in rest if line)])

    def lines(self, lines: Iterable[str]) -> str:
        return "\n".join(filter(None, lines))


class Markdown(Plain):
    def __init__(self, root: Path) -> None:
        self._root = root

    def text(self, text: str) -> str:
        """People quote code in backticks, and that much of their markup is kept."""
        words = re.split(r"(?<![^\s(\"'])`([^`]+)`(?!`)", one_line(text))
        for index, word in enumerate(words):
            if index % 2:
                words[index] = markdown_code(word)
            elif word.strip():
                words[index] = word.replace(word.strip(), markdown_text(word), 1)
        return "".join(words)

    def code(self, text: str) -> str:
        return markdown_code(text)

    def link(self, label: str, url: str | None) -> str:
        return f"[{label}]({quote(url, safe=':/#?=%')})" if url else label

    def place(self, label: str, path: str, line: int) -> str:
        return self.link(label, f"{(self._root / path).as_uri()}#L{line}")

    def strong(self, label: str) -> str:
        return f"**{label}**"

    def heading(self, label: str, level: int) -> str:
        return f"{'#' * level} {label}"

    def item(self, first: str, *rest: str) -> str:
        return self.lines([f"- {first}", *(f"  {line}" for line in rest if line)])

    def lines(self, lines: Iterable[str]) -> str:
        return "  \n".join(filter(None, lines))


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))
