"""The map in the languages of Graphviz and Mermaid."""

import re
from typing import NamedTuple

from stemma.core.text import counted, one_line
from stemma.features.map.model import Map
from stemma.graph.partitions.parts import Part
from stemma.graph.partitions.ties import SURE

_MOST_ARROWS = 3
"""From one part. Most parts call most others a little, and drawing it all shows nothing."""


class _Box(NamedTuple):
    id: str
    lines: tuple[str, ...]


class _Arrow(NamedTuple):
    tail: _Box
    head: _Box
    label: str = ""
    is_tangled: bool = False


def dot(code: Map, top: Part) -> str:
    def quoted(lines: tuple[str, ...]) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", one_line(line)) for line in lines)
        return '"' + "\\n".join(line.replace("&", "&amp;") for line in escaped) + '"'

    def connect(arrow: _Arrow) -> str:
        style = "color=red" if arrow.is_tangled else f'label="{arrow.label}"'
        return f"  {arrow.tail.id} -> {arrow.head.id} [{style}];"

    boxes, arrows = _diagram(code, top)
    return "\n".join(
        [
            f"digraph {quoted((top.name,))} {{",
            "  graph [rankdir=LR];",
            '  node [shape=box, style=rounded, fontname="sans-serif"];',
            '  edge [color=gray50, fontname="sans-serif"];',
            *(f"  {box.id} [label={quoted(box.lines)}];" for box in boxes),
            *map(connect, arrows),
            "}",
        ]
    )


def mermaid(code: Map, top: Part) -> str:
    def quoted(lines: tuple[str, ...]) -> str:
        # An underscore too, or Mermaid's Markdown would print `__init__` as a bold "init".
        escaped = (re.sub(r"[^\w ,./]|_", lambda c: f"#{ord(c[0])};", line) for line in lines)
        return '"' + "<br>".join(escaped) + '"'

    def connect(arrow: _Arrow) -> str:
        shaft = "==>" if arrow.is_tangled else f"-->|{arrow.label}|" if arrow.label else "-->"
        return f"  {arrow.tail.id} {shaft} {arrow.head.id}"

    boxes, arrows = _diagram(code, top)
    drawn = (f"  {box.id}[{quoted(box.lines)}]" for box in boxes)
    return "\n".join(["flowchart LR", *drawn, *map(connect, arrows)])


def _diagram(code: Map, top: Part) -> tuple[list[_Box], list[_Arrow]]:
    return _parts(top) if top.parts else _symbols(code, top)


def _parts(outer: Part) -> tuple[list[_Box], list[_Arrow]]:
    boxes, arrows = {}, []
    for part in outer.parts:
        lines = f"{part.id} {part.name}", counted(len(part.members), "definition")
        boxes[part.id] = _Box(f"p{part.id.replace('.', '_')}", lines)
    for part in outer.parts:
        called = sorted(part.calls.items(), key=lambda item: -item[1])[:_MOST_ARROWS]
        arrows += [_Arrow(boxes[part.id], boxes[other], str(count)) for other, count in called]
    return list(boxes.values()), arrows


def _symbols(code: Map, part: Part) -> tuple[list[_Box], list[_Arrow]]:
    symbols = {member: code.places[member].symbol for member in part.members}
    boxes = {n: _Box(f"s{n}", (symbol.qualname or symbol.path,)) for n, symbol in symbols.items()}
    tangled = part.tangle.arcs if part.tangle else ()
    return list(boxes.values()), [
        _Arrow(boxes[caller], boxes[callee], is_tangled=(caller, callee) in tangled)
        for caller, callee, confidence in code.calls
        if confidence >= SURE and caller in boxes and callee in boxes
    ]
