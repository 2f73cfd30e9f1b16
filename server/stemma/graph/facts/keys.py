"""The keys under which facts are read, and which of them an edit changes.

`path:qualname` stands for all that a file says about one name, and `path:` for its star
imports, `__all__` and imported packages.
"""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from stemma.graph.facts.model import Facts


def name_key(path: str, qualname: str) -> str:
    return f"{path}:{qualname}"


def changed_keys(path: str, old: Facts | None, new: Facts | None) -> set[str]:
    """Moving code, or editing a body without changing what it returns or stores, changes none."""
    shapes: dict[Any, int] = {}
    before, after = (_meanings(path, facts, shapes) if facts else {} for facts in (old, new))
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _meanings(path: str, facts: Facts, shapes: dict[Any, int]) -> dict[str, Any]:
    """What each key stands for, with nodes numbered by their shape instead of their place."""
    numbers: list[int] = []

    def shape(part: Any) -> Any:
        if type(part) is int:
            return numbers[part]
        if isinstance(part, Struct):
            return type(part), *map(shape, astuple(part))
        return tuple(map(shape, part)) if type(part) is tuple else part

    for node in facts.nodes:
        numbers.append(shapes.setdefault(shape(node), len(shapes)))
    meanings: dict[str, Any] = {name_key(path, ""): (facts.stars, facts.exported, facts.imported)}
    tables: list[dict[str, Any]] = [facts.bindings, facts.fields, facts.functions, facts.classes]
    for number, table in enumerate(tables):
        for qualname, entry in table.items():
            meanings.setdefault(name_key(path, qualname), []).append((number, shape(entry)))
    return meanings
