"""The last resort for a method call on an object of unknown type: the method's name."""

import io
import re
from collections import deque

from stemma.graph.inference import classes
from stemma.graph.inference.layout import is_package, parent_of
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Function

_STANDARD_TYPES = (str, bytes, int, list, dict, set, deque, io.TextIOWrapper, re.Pattern, re.Match)
_STANDARD_METHODS = frozenset(name for kind in _STANDARD_TYPES for name in dir(kind))
_MOST_OWNERS = 100
_MOST_FAMILIES = 2
_MOST_METHODS = 8


@lookup
def guesses(program: Program, path: str, name: str) -> list[Function]:
    """The methods of that name, if they are few, among the packages that the file can see."""
    if name in _STANDARD_METHODS:
        return []
    own, imported = _top_package(program, parent_of(path)), program.about(path, "").imported
    found = [
        (function, is_first)
        for function, is_first, package in _methods_named(program, name)
        if package == own or package.rpartition("/")[2] in imported
    ]
    if sum(is_first for _, is_first in found) > _MOST_FAMILIES:
        return []
    return [function for function, is_first in found if is_first or len(found) <= _MOST_METHODS]


@lookup
def _methods_named(program: Program, name: str) -> list[tuple[Function, bool, str]]:
    """Each with whether it overrides nothing, and with its top-level package."""
    if len(owners := classes.owners_of(program, name)) > _MOST_OWNERS:
        return []
    found = []
    for cls in owners:
        qualname = f"{cls.qualname}.{name}"
        facts = program.about(cls.path, qualname).functions.get(qualname)
        if facts and facts.role != "property":
            is_first = not classes.lineage(program, cls.path, cls.qualname).definer(name, 1)
            method = Function(cls.path, qualname, facts.role, via="guess")
            found.append((method, is_first, _top_package(program, parent_of(cls.path))))
    return found


@lookup
def _top_package(program: Program, folder: str) -> str:
    while (parent := parent_of(folder)) and is_package(
        program.layout.file(parent, program.reads) or ""
    ):
        folder = parent
    return folder
