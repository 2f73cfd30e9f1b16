"""Strings that are code: quoted annotations, and names that are put together for `getattr`."""

import re

from stemma.graph.facts import model
from stemma.graph.facts.model import NOTHING, Ref
from stemma.graph.facts.reader import Reader

_TEMPLATE = re.compile(r"""[fF]?(["'])(\w*)(?:\{[^{}]*\}|%s)(\w*)\1""")
_TYPE_TOKEN = re.compile(r"[^\W\d][\w.]*|[][,]")
_LONGEST = 300


def attribute_pattern(template: str) -> tuple[str, str] | None:
    """The start and end of `f"visit_{kind}"`, `"visit_%s"` and the like, quotes included."""
    match = _TEMPLATE.fullmatch(template) if len(template) < _LONGEST else None
    return (match[2], match[3]) if match and (match[2] or match[3]) else None


def read_quoted_type(reader: Reader, text: str) -> Ref:
    """Names, brackets and commas are all that counts: names side by side are a union."""
    brackets: list[list[list[Ref]]] = [[[]]]  # Each holds arguments, and each of those options.
    for token in _TYPE_TOKEN.findall(text[:_LONGEST]):
        if token == "[":
            brackets.append([[]])
        elif token == ",":
            brackets[-1].append([])
        elif token == "]" and len(brackets) > 1:
            items = tuple(reader.either(options) for options in brackets.pop())
            index = reader.add(model.Tuple(items), *items)
            if options := brackets[-1][-1]:
                options[-1] = reader.add(model.Index(options[-1], index), options[-1], index)
        elif token not in ("]", "None"):
            first, *names = token.split(".")
            ref = reader.name(first)
            for name in names:
                ref = reader.add(model.Attribute(ref, name), ref)
            brackets[-1][-1].append(ref)
    return reader.either(brackets[0][0]) or NOTHING
