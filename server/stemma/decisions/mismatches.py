"""Signs that a text describes a function as it was, and not as it is."""

import re
from collections.abc import Collection

from stemma.decisions.references.mentions import looks_like_code
from stemma.decisions.references.stance import stance_of
from stemma.syntax.shapes import Shape

_MARKED = re.compile(r"`[~!.*]*(?:[\w.]+\.)?(\w+)(?:\([^`]*\))?`|\b(\w+_\w+)\b")
_SPHINX_ENTRY = re.compile(r"^[ \t]*[:@](?:param|arg)\b[^:\n]*?(\w+) ?:", re.MULTILINE)
_LISTED_UNDER_HEADING = re.compile(
    r"^(?P<indent> *)(?:Args|Arguments|Param(?:eter)?s):? *\r?\n(?P<rule> *-{3,}\s*\n)?"
    r"(?P<list>(?:(?P=indent) *\S.*\n)+)",
    re.MULTILINE,
)
_ENTRY = re.compile(r"^( *)[-*]* ?`*(\w+)`* ?(?:\([^)\n]*\))? ?[:-]", re.MULTILINE)
_RAISES = re.compile(r"^[ \t]*(?::raises?\b|Raises:?\s*$)", re.MULTILINE)
_UNLISTED = frozenset({"self", "cls", "args", "kwargs"})


def has_lists(text: str) -> bool:
    return bool(_listed(text) or _RAISES.search(text))


def tells_parameters(text: str, then: Shape, now: Shape) -> bool:
    """Whether the text names each parameter that the function had, and they have changed."""
    old = _parameters(then)
    return bool(old) and old <= _as_code(text) and old != _parameters(now)


def may_mismatch(text: str, now: Shape) -> bool:
    """Whether the text's lists disagree with the code, whatever the reason. Needs no history."""
    listed, parameters, words = _listed(text), _parameters(now), _words(text)
    lists_others = listed and (listed - parameters - _UNLISTED or parameters - words)
    return bool(lists_others or _unlisted_exceptions(text, now))


def mismatches(text: str, then: Shape, now: Shape, nearby: Collection[Shape]) -> tuple[str, ...]:
    """Each as the end of a sentence that starts with the text. `nearby` is what it calls."""
    words, listed = _words(text), _listed(text)
    as_code = _as_code(text)
    old, new = _parameters(then), _parameters(now)
    in_use = {name for shape in (now, *nearby) for name in (*shape.names, *shape.raises)}
    takes_any = any(name.startswith("**") for name in now.parameters)
    signs = {
        "still names {}, which it no longer takes": (
            set() if takes_any else (old - new) & (listed | as_code - in_use)
        ),
        "lists the parameters, but not {}": new - old - words if listed & old else set(),
        "still names {}, which it no longer raises": {
            name for name in then.raises & words - in_use if not _kinds_of(name, now.raises)
        },
        "still names {}, which it no longer uses": (
            _not_of_the_past(text, (then.names & as_code) - in_use - old - then.raises)
        ),
        "lists the exceptions, but not {}": _unlisted_exceptions(text, now) - then.raises,
    }
    return tuple(
        sign.format(", ".join(f"`{name}`" for name in sorted(names)))
        for sign, names in signs.items()
        if names
    )


def _unlisted_exceptions(text: str, now: Shape) -> frozenset[str]:
    if not _RAISES.search(text):
        return frozenset()
    return now.raises.difference(*(_kinds_of(word, now.raises) for word in _words(text)))


def _kinds_of(name: str, exceptions: Collection[str]) -> set[str]:
    """By their names: a `MissingKeyError` is a `KeyError`, but not any error is an `Error`."""
    is_compound = looks_like_code(name)
    return {
        other for other in exceptions if other == name or (is_compound and other.endswith(name))
    }


def _not_of_the_past(text: str, names: Collection[str]) -> set[str]:
    def is_past(name: str) -> bool:
        return any(stance_of(text, *at.span()) for at in re.finditer(rf"\b{name}\b", text))

    return {name for name in names if not is_past(name)}


def _as_code(text: str) -> set[str]:
    return {marked or snake_case for marked, snake_case in _MARKED.findall(text)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _parameters(shape: Shape) -> set[str]:
    names = (name.lstrip("*") for name in shape.parameters)
    return {name for name in names if not name.startswith("_")} - _UNLISTED


def _listed(text: str) -> set[str]:
    """The parameters that a docstring lists, in the style of Sphinx, Google or NumPy."""
    names = set(_SPHINX_ENTRY.findall(text))
    for section in _LISTED_UNDER_HEADING.finditer(text):
        entries = _ENTRY.findall(section["list"])
        names.update(name for indent, name in entries if indent == entries[0][0])
    return names
