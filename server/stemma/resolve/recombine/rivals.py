"""Edits that could both be applied, but are two answers to one question."""

import re
from collections.abc import Iterator, Sequence

from stemma.resolve.recombine.parts import Part

_NUMBERS = ("integer", "float")
_ARITHMETIC = re.compile(r"[-+*/%()]*")
_SCALING = re.compile(r"(\*|//?)([a-z_]+\.)*[A-Z\d][A-Z\d_.]*|[A-Z\d][A-Z\d_.]*\*")
_UNITS = frozenset("%$€£¥°")
_KINDRED_OPERATORS = ({"<", "<="}, {">", ">="}, {"/", "//"}, {"==", "!="})


def are_rival_additions(one: Sequence[Part], other: Sequence[Part]) -> bool:
    """Whether both add the same thing with other numbers, as `* 0.9` and `* 0.8` do."""
    if _is_scaling(one) and _is_scaling(other):
        return True
    (shape, numbers), (other_shape, other_numbers) = _shape(one), _shape(other)
    if not (numbers and other_numbers):
        return False
    if _ARITHMETIC.fullmatch(shape + other_shape):
        return True
    return shape == other_shape and numbers != other_numbers


def are_rival_wordings(base: Part, one: Part, other: Part) -> bool:
    """Whether both sides reword a string, or bring the same word or unit into it."""
    common = (one.words - base.words) & (other.words - base.words)
    is_repeated = any(word.isalnum() or word in _UNITS for word in common)
    return is_repeated or (_rewords(base, one) and _rewords(base, other))


def changes_operator_and_number(base: Part, one: Part, other: Part) -> bool:
    """A number was chosen for its operator: `* 2`, `+ 2` and `* 3` do not make `+ 3`."""
    if base.type not in ("binary_operator", "comparison_operator"):
        return False
    if not len(base.parts) == len(one.parts) == len(other.parts) == 3:
        return False
    operators = {base.parts[1].text, one.parts[1].text}
    return not any(len(operators) == 1 or operators == kin for kin in _KINDRED_OPERATORS) and any(
        old.type in _NUMBERS and not old.same(new)
        for old, new in zip(base.parts, other.parts, strict=True)
    )


def _is_scaling(parts: Sequence[Part]) -> bool:
    """By a constant. Two rates or units for one value are rivals, whatever their names."""
    return bool(_SCALING.fullmatch("".join(token for part in parts for token in part.tokens)))


def _rewords(base: Part, side: Part) -> bool:
    remaining = iter(part.text for part in side.parts)
    return not all(part.text in remaining for part in base.parts if part.type == "word")


def _shape(parts: Sequence[Part]) -> tuple[str, list[str]]:
    """The code without its amounts and messages, and the amounts."""
    shape, numbers = "", []
    for leaf in (leaf for part in parts for leaf in _leaves(part, is_raised=False)):
        # A number that is compared for equality names a case; it measures nothing.
        if leaf.type in _NUMBERS and not shape.endswith(("==", "!=", "case")):
            numbers.append(leaf.text)
        else:
            shape += leaf.text
    return shape, numbers


def _leaves(part: Part, *, is_raised: bool) -> Iterator[Part]:
    """A string of one word is a key or an option, and so says what the code is about."""
    if part.type == "string" and (is_raised or " " in part.text):
        yield Part("string", text='""')
        return
    if not (part.parts or part.type == "comment"):
        yield part
    for inner in part.parts:
        yield from _leaves(inner, is_raised=is_raised or part.type == "raise_statement")


def define_one_name(one: Sequence[Part], other: Sequence[Part]) -> bool:
    """Whether both add a function or class of the same name."""
    return not _defined(one).isdisjoint(_defined(other))


def _defined(statements: Sequence[Part]) -> set[str]:
    plain = (s.parts[-1] if s.type == "decorated_definition" else s for s in statements)
    definitions = (part for part in plain if part.type.endswith("_definition"))
    return {next(p.text for p in one.parts if p.type == "identifier") for one in definitions}
