"""Splitting code and questions into the same words."""

import re

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")
_MOST_TERMS = 32
_FILLER = re.compile(
    "a|an|and|are|as|at|be|been|by|can|cls|def|did|do|does|for|from|has|have|how|if|in|into|is|it"
    "|its|of|on|or|our|s|self|should|so|than|that|the|their|them|then|there|these|this|to|was|we"
    "|were|what|when|where|whether|which|why|will|with|would|you|your"
)


def spaced(text: str) -> str:
    """As in `read HTTP Header name` for `readHTTPHeader_name`."""
    return " ".join(_WORD.findall(_HUMP.sub(" ", text)))


def terms_of(question: str) -> list[str]:
    """Its telling words, or all of them if none is."""
    words = list(
        dict.fromkeys([*spaced(question).lower().split(), *_WORD.findall(question.lower())])
    )
    return ([word for word in words if not _FILLER.fullmatch(word)] or words)[:_MOST_TERMS]


def with_compounds(name: str) -> str:
    """A name's words, and also the ones that its humps run together."""
    words = spaced(name)
    return " ".join([words, *(word for word in _WORD.findall(name) if word not in words)])
