"""The last resort for an attribute of an object of unknown type: its name."""

import io
import re
from collections import deque

from msgspec import Struct

from stemma.graph.inference import classes
from stemma.graph.inference.layout import is_package, parent_of
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Function

STANDARD_METHODS = frozenset().union(
    *map(dir, (str, bytes, int, list, dict, set, deque, io.TextIOWrapper))
)
_REGEX_METHODS = frozenset([*dir(re.Pattern), *dir(re.Match)])
_MOST_OWNERS = 100
_MOST_FAMILIES = 2
_MOST_METHODS = 8


class _Namesake(Struct, frozen=True, gc=False):
    method: Function
    is_first: bool
    """Whether it overrides nothing."""
    package: str


@lookup
def guessed_methods(program: Program, path: str, name: str) -> list[Function]:
    if name in STANDARD_METHODS:
        return []
    if name in _REGEX_METHODS and "re" in program.about(path, "").imported:
        return []
    methods = [found for found in _namesakes(program, name) if found.method.role != "property"]
    return _if_few(program, path, methods)


def guessed_properties(program: Program, path: str, name: str) -> list[Function]:
    """Only if no class has a plain attribute of that name."""
    if not program.contributed(property_key(name)):
        return []
    properties = [found for found in _namesakes(program, name) if found.method.role == "property"]
    is_always = len(properties) == len(classes.owners_of(program, name))
    return _if_few(program, path, properties) if is_always else []


def property_key(name: str) -> str:
    """Under it flow the classes that have such a property."""
    return f"property {name}"


def is_compound(name: str) -> bool:
    """A name of several words is seldom also that of something in another package."""
    return "_" in name.rstrip("_")


@lookup
def is_rare(program: Program, name: str) -> bool:
    return 0 < sum(found.is_first for found in _namesakes(program, name)) <= _MOST_FAMILIES


def _if_few(program: Program, path: str, namesakes: list[_Namesake]) -> list[Function]:
    """Those in the packages that a file can see."""
    if not namesakes:
        return []
    own, imported = _top_package(program, parent_of(path)), program.about(path, "").imported
    near = [n for n in namesakes if n.package == own or n.package.rpartition("/")[2] in imported]
    if sum(found.is_first for found in near) > _MOST_FAMILIES:
        return []
    return [found.method for found in near if found.is_first or len(near) <= _MOST_METHODS]


@lookup
def _namesakes(program: Program, name: str) -> list[_Namesake]:
    if len(owners := classes.owners_of(program, name)) > _MOST_OWNERS:
        return []
    found = []
    for cls in owners:
        qualname = f"{cls.qualname}.{name}"
        if facts := program.about(cls.path, qualname).functions.get(qualname):
            is_first = not classes.lineage(program, cls.path, cls.qualname).definer(name, 1)
            method = Function(cls.path, qualname, facts.role, via="guess")
            found.append(_Namesake(method, is_first, _top_package(program, parent_of(cls.path))))
    return found


@lookup
def _top_package(program: Program, folder: str) -> str:
    while (parent := parent_of(folder)) and is_package(
        program.layout.file(parent, program.note) or ""
    ):
        folder = parent
    return folder
