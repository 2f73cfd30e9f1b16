"""The map as a tree for the terminal."""

from collections.abc import Iterable, Iterator

from stemma.core.text import counted, one_line
from stemma.features.map.model import Map
from stemma.graph.partitions.parts import Part

_MOST_CALLED = 3
_NAME_WIDTH = 64
_MOST_ROWS = 40


def text_tree(code: Map, top: Part) -> str:
    """The parts of `top`, and theirs if they fit on a screen. Without parts, its symbols."""
    title = f"{top.id} {top.name}: {counted(len(top.members), 'definition')}".lstrip()
    if not top.parts:
        return "\n".join([title, *_symbols(code, top), *_knots(code, top)])
    depth = 2 if sum(1 + len(part.parts) for part in top.parts) <= _MOST_ROWS else 1
    rows = [("", "size", "calls most"), *_rows(top, depth, "")]
    width = max(len(name) for name, _, _ in rows)
    lines = [f"{name:{width}}  {size:>5}  {notes}".rstrip() for name, size, notes in rows]
    hint = f"Look inside with --part {top.parts[0].id}, or explore with --output map.html."
    title += f" in {counted(len(top.parts), 'part')}"
    return "\n".join([title, *lines, *_knots(code, top), "", hint])


def _rows(outer: Part, depth: int, indent: str) -> Iterator[tuple[str, str, str]]:
    for part in outer.parts if depth else ():
        branch, below = ("└─ ", "   ") if part is outer.parts[-1] else ("├─ ", "│  ")
        name = indent + branch + one_line(f"{part.id} {part.name}", _NAME_WIDTH)
        called = sorted(part.calls, key=lambda other: -part.calls[other])[:_MOST_CALLED]
        notes = [", ".join(f"{other} ×{part.calls[other]}" for other in called)]
        if tangles := sum(inner.tangle is not None for inner in part.walk()):
            notes.append(f"[{counted(tangles, 'tangle')}]")
        yield name, str(len(part.members)), "  ".join(filter(None, notes))
        yield from _rows(part, depth - 1, indent + below)


def _symbols(code: Map, part: Part) -> Iterator[str]:
    width = max(len(_names(code, [member])) for member in part.members)
    for member in part.members:
        symbol, _, line = code.places[member]
        yield f"  {_names(code, [member]):{width}}  {symbol.path}:{line}"


def _knots(code: Map, part: Part) -> Iterator[str]:
    for cycle in part.cycles:
        yield f"Cycle: {_names(code, cycle)}"
    if part.tangle:
        yield f"Tangle ({part.tangle.kind}): {_names(code, part.tangle.corners)}"


def _names(code: Map, members: Iterable[int]) -> str:
    symbols = (code.places[member].symbol for member in members)
    return ", ".join(symbol.qualname or symbol.path for symbol in symbols)
