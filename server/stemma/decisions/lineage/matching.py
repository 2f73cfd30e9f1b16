"""Whether a definition that came is one that went."""

from difflib import SequenceMatcher
from typing import NamedTuple

from stemma.syntax.shapes import Shape, likeness

_SIMILAR_NAME = 0.6
_STUB_SIZE = 3
_TELLING_SIZE = 10
"""With fewer token pairs, code is like too much other code."""


class Evidence(NamedTuple):
    """What speaks for a match, beside the code."""

    qualnames: tuple[str, str]
    same_owner: bool = False
    """They are members of one class, as far as its own lineage goes."""
    same_file: bool = False
    is_only_namesake: bool = False
    """No other definition of that name came or went."""
    takes_calls: bool = False
    """Some code that used the old name uses the new one instead."""


def resemblance(old: Shape, new: Shape) -> float:
    """From 0 to 1, by code and by docstring."""
    if old.behaviour == new.behaviour:
        return 1
    code, prose = (
        likeness(old.code_pairs, new.code_pairs),
        likeness(old.prose_pairs, new.prose_pairs),
    )
    is_documented = min(len(old.prose_pairs), len(new.prose_pairs)) >= _TELLING_SIZE
    return max(code, 0.3 * code + 0.7 * prose if is_documented else 0.7 * code + 0.3 * prose)


def is_telling(shape: Shape) -> bool:
    has_named_member = any(not name.startswith("__") for name in shape.members)
    return has_named_member or len(shape.code_pairs) + len(shape.prose_pairs) >= _TELLING_SIZE


def are_similar_names(one: str, other: str) -> bool:
    matcher = SequenceMatcher(None, one.strip("_").lower(), other.strip("_").lower())
    return matcher.quick_ratio() >= _SIMILAR_NAME and matcher.ratio() >= _SIMILAR_NAME


def match_score(old: Shape, new: Shape, evidence: Evidence) -> float:
    """Above 0 for a match, and higher for a better one."""
    (old_name, new_name), same_owner, same_file, is_only_namesake, takes_calls = evidence
    found, is_near = resemblance(old, new), same_owner or same_file
    is_stub = len(new.code_pairs) <= _STUB_SIZE and not is_telling(new)
    if is_stub and not is_near and old_name != new_name:
        return 0  # Any number of classes have this method with nothing in it.
    if new_name.endswith("__") and not (same_owner or old_name == new_name or is_telling(new)):
        return 0  # Likewise an `__init__` that only stores its argument.
    old_name, new_name = old_name.rpartition(".")[2], new_name.rpartition(".")[2]
    if old_name == new_name:
        needed, bonus = -0.1 if same_owner else 0.15 if is_only_namesake else 0.5, 0.4
    elif takes_calls and is_near and is_telling(old) and is_telling(new):
        needed, bonus = 0.25, 0.15
    elif found <= 0.3:
        return 0
    else:
        is_similar = are_similar_names(old_name, new_name)
        bonus = 0.15 * is_similar
        if is_telling(old) and is_telling(new):
            needed = (0.45 if is_near else 0.6) - bonus
        elif old.docstring and new.docstring and not old.prose_pairs & new.prose_pairs:
            needed = 1  # Two short exceptions, say, differ in nothing but their words.
        elif is_near:
            needed = 0.5 if is_similar else 0.99 if len(new.code_pairs) > _STUB_SIZE else 1
        else:
            needed = 0.99 if is_similar else 1
    return found + bonus + 0.2 * same_owner + 0.1 * same_file if found > needed else 0
