"""Showing other people's text so that it stays text."""

import re

# Terminal escapes start with a control character; the rest reorder text or cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Only where a sign could be markup, since Neovim shows each backslash.
_MARKUP = re.compile(
    r"""[\\`\[\]|$]
    | (?<![ ])[*~] | [*~](?![ ])          # emphasis
    | (?<![^\W_])_ | _(?![^\W_])
    | <(?!=?[ ]) | &(?=\#?\w*(;|$)) | !$  # a tag, an entity, an image of a link that follows
    | ^> | ^\#(?=\#*([ ]|$)) | ^[+=-](?![+=-]*\w)  # the start of a block
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey. Newlines and tabs stay."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def markdown_text(text: str) -> str:
    """One line of Markdown that renders as exactly this text."""
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def markdown_code(text: str) -> str:
    """A Markdown code span around the text, whatever backticks it holds."""
    line = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    pad = " " if "`" in line else ""
    return f"{fence}{pad}{line}{pad}{fence}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 caller" and "4 callers"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
