"""Whether a text claims that what it names exists, or speaks of its past or its removal."""

import re
from typing import Literal

Stance = Literal["claim", "background", "removal"]

_REACH = 240
_SENTENCE_END = re.compile(r"[.!?][*_)\"']*\s|\n[\s#>]*(?:\n|[-*+] |\d+[.)] )|\|")

_UNDO = r"remov|delet|dropp?|renam|replac|deprecat|retir|eliminat|supers?[cs]ed|inlin|sunset"
_ORDERED_BEFORE = re.compile(
    rf"\b(?:(?:{_UNDO}|mov|split|merg|fold|consolidat)(?:e|ed|ing|al|ion|ement)?"
    r"|replaces|super[cs]edes|get rid of|phase out|git (?:mv|rm)|instead of|rather than)\b"
    # What follows "with" or "to" is the replacement, and that is claimed to exist.
    r"(?:(?!\b(?:with|by|to|into|as|from|in|when|if|so|because|via|using|use)\b)[^;])*$"
    r"|\b(?:away|(?:migrat|mov|renam|port|switch|chang)\w*) from\W+(?:\w+\W+){0,2}$",
    re.IGNORECASE,
)
_CHANGED_BEFORE = re.compile(r"\b(?:chang|convert|turn|refactor|migrat)\w*\W+(?:the\W+)?$", re.I)
_CHANGED_AFTER = re.compile(r"\W*(?:\w+\W+){0,3}(?:to|into)\W+(?:an?\W+)?\w", re.IGNORECASE)
_ORDERED_AFTER = re.compile(
    r"[^;]{0,80}?\b(?:is|are|was|were|be|been|being|gets?|got)\s+(?:\w+\s+){0,2}"
    rf"\W*(?:(?:{_UNDO}|mov|merg|fold)ed|gone|obsolete|split)\b"
    rf"|[\W_]*(?:\w+\W+)?(?:(?:{_UNDO}|mov)ed|becomes|became|goes away|will go|is now)\b"
    r"|[`*_'\"()]*\s*(?:→|=>|->|-->)\s*[`*_'\"]",
    re.IGNORECASE,
)
_OLD_BEFORE = re.compile(
    r"\b(?:old|older|legacy|former|previous|original|obsolete|prior|earlier|then|was|no|not?"
    r"(?: an?)?|without|unlike|ex)\W+(?:\w+\W+)?$",
    re.IGNORECASE,
)
_OF_THE_PAST = re.compile(
    r"\b(?:formerly|previously|originally|historically|no longer|any ?more|in the past|at the time"
    r"|(?<!is )(?<!are )(?<!be )used to (?:be|have|live|call|do|use)|backwards?.compat\w*"
    r"|(?:before|until|prior to|since|in|(?:low|old|earli)er than) (?:version |v)?\d+\.\d"
    r"|regression"
    r"|(?:adapted|copied|taken|borrowed|ported|derived|extracted|lifted|vendored) from)",
    re.IGNORECASE,
)
_PAST_AFTER = re.compile(r"\W*(?:\w+\W+)?(?:was|were|had|did|used to)\b")

_REMOVAL_HEADING = re.compile(rf"\b(?:{_UNDO})(?:e|ed|als?|ions?|ements?)?\b", re.IGNORECASE)
_BACKGROUND_HEADING = re.compile(
    r"\b(?:context|background|problems?|motivation|history|changelog|alternatives?|options?"
    r"|rejected|considered|pros and cons|drivers|(?:current|existing|previous|old|legacy|prior)"
    r" \w+|before|status quo|migration|contexto|contexte|kontext)\b",
    re.IGNORECASE,
)


def stance_of(text: str, start: int, end: int) -> Stance | None:
    """What the sentence around `text[start:end]` says of it. None if it only uses it."""
    before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    before, after = (" ".join(side.replace("#", " ").split(None)) for side in (before, after))
    before += " "
    if (
        _ORDERED_BEFORE.search(before)
        or _ORDERED_AFTER.match(after)
        or (_CHANGED_BEFORE.search(before) and _CHANGED_AFTER.match(after))
    ):
        return "removal"
    if (
        _OLD_BEFORE.search(before)
        or _PAST_AFTER.match(after)
        or _OF_THE_PAST.search(before + after)
    ):
        return "background"
    return None


def stance_under(heading: str) -> Stance | None:
    """What a heading, or the line that leads into a list, says of all below it."""
    if _BACKGROUND_HEADING.search(heading):
        return "background"
    return "removal" if _REMOVAL_HEADING.search(heading) else None
