"""The folders, files and definitions around a symbol."""

from typing import NamedTuple

from stemma.syntax.outline import Symbol


class Scope(NamedTuple):
    """A folder, a file, or a definition in that file."""

    place: tuple[str, ...]
    names: tuple[str, ...] = ()


def scopes_of(symbol: Symbol) -> list[Scope]:
    """From the outermost folder to the symbol itself. An `__init__.py` stands for its folder."""
    place = tuple(symbol.path.removesuffix(".py").removesuffix("/__init__").split("/"))
    names = tuple(symbol.qualname.split(".")) if symbol.qualname else ()
    return [Scope(place[: depth + 1]) for depth in range(len(place))] + [
        Scope(place, names[: depth + 1]) for depth in range(len(names))
    ]
