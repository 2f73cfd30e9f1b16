"""Following a name through imports, re-exports and stars, to where it is bound."""

import builtins

from msgspec import Struct

from stemma.graph.facts import model
from stemma.graph.inference.layout import is_package, joined, location_of, parent_of
from stemma.graph.inference.program import Program, inference, lookup
from stemma.graph.inference.values import UNKNOWN, Module, Outside, Values, one

_BUILT_IN = frozenset(dir(builtins))
_MOST_STEPS = 200


class Binding(Struct, frozen=True):
    """A name that a module or class binds to more than an import."""

    path: str
    qualname: str


Origin = Binding | Module | Outside
_Trail = set[tuple[str, str]] | None
"""The modules and names that a search has been through. None while it may use the memo."""


@inference
def bound(program: Program, path: str, qualname: str) -> Values:
    return program.evaluate(path, program.about(path, qualname).bindings[qualname])


def values_of(program: Program, origin: Origin | None) -> Values:
    if isinstance(origin, Binding):
        return bound(program, origin.path, origin.qualname)
    return UNKNOWN if origin is None else one(origin)


def global_origin(program: Program, path: str, name: str) -> Origin | None:
    origin = _search(program, path, name, None)
    return Outside(name) if origin is None and name in _BUILT_IN else origin


@lookup
def import_origin(program: Program, folder: str, node: model.Import) -> Origin | None:
    return _imported(program, folder, node, None)


@lookup
def module_origin(program: Program, location: str, name: str) -> Origin | None:
    return _in_module(program, location, name, set())


@lookup
def locate(program: Program, folder: str, module: str) -> str | None:
    return program.layout.locate(folder, module, program.note)


def submodule_file(program: Program, folder: str, name: str) -> str | None:
    return program.layout.file(joined(folder, name), program.note)


def _imported(program: Program, folder: str, node: model.Import, seen: _Trail) -> Origin | None:
    location = locate(program, folder, node.module)
    if location is None:
        if node.module.startswith("."):
            return None
        return Outside(f"{node.module}.{node.name}" if node.name else node.module)
    if not node.name:
        return Module(location)
    if origin := _in_module(program, location, node.name, seen):
        return origin
    # A namespace package may go on in another folder.
    elsewhere = locate(program, folder, f"{node.module}.{node.name}")
    return Module(elsewhere) if elsewhere and not node.module.startswith(".") else None


def _in_module(program: Program, location: str, name: str, seen: _Trail) -> Origin | None:
    if seen is None:
        return module_origin(program, location, name)
    path = program.layout.file(location, program.note)
    if path and (step := (path, name)) not in seen and len(seen) < _MOST_STEPS:
        seen.add(step)
        if origin := _search(program, path, name, seen):
            return origin
    if (not path or is_package(path)) and submodule_file(program, location, name) is not None:
        return Module(joined(location, name))
    return None


def _search(program: Program, path: str, name: str, seen: _Trail) -> Origin | None:
    facts = program.about(path, name)
    if (ref := facts.bindings.get(name)) is not None:
        if type(node := facts.nodes[ref]) is model.Import:
            return _imported(program, parent_of(path), node, seen)
        return Binding(path, name)
    for module in reversed(program.about(path, "").stars):
        location = locate(program, parent_of(path), module)
        source = program.layout.file(location, program.note) if location is not None else None
        if source:
            listed = program.about(source, "").exported
            is_exported = name in listed if listed is not None else not name.startswith("_")
            if is_exported and (origin := _in_module(program, location_of(source), name, seen)):
                return origin
    return None
