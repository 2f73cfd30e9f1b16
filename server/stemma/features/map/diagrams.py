"""The map in the languages of Graphviz and Mermaid."""

import re
from collections.abc import Iterator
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
    boxes: tuple["_Box", ...] = ()


class _Arrow(NamedTuple):
    tail: _Box
    head: _Box
    label: str = ""
    is_tangled: bool = False


def dot(code: Map, top: Part, depth: int) -> str:
    def quoted(lines: tuple[str, ...]) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", one_line(line)) for line in lines)
        return '"' + "\\n".join(line.replace("&", "&amp;") for line in escaped) + '"'

    def draw(box: _Box, indent: str) -> Iterator[str]:
        if not box.boxes:
            yield f"{indent}{box.id} [label={quoted(box.lines)}];"
            return
        yield f"{indent}subgraph cluster_{box.id} {{"
        yield f"{indent}  label={quoted(box.lines)};"
        for inner in box.boxes:
            yield from draw(inner, indent + "  ")
        yield f"{indent}}}"

    def anchor(box: _Box) -> str:  # An edge cannot end at a cluster, only be clipped by one.
        return anchor(box.boxes[0]) if box.boxes else box.id

    def connect(arrow: _Arrow) -> str:
        ends = ("ltail", arrow.tail), ("lhead", arrow.head)
        style = [f"{key}=cluster_{box.id}" for key, box in ends if box.boxes]
        style.append("color=red" if arrow.is_tangled else f'label="{arrow.label}"')
        return f"  {anchor(arrow.tail)} -> {anchor(arrow.head)} [{', '.join(style)}];"

    boxes, arrows = _diagram(code, top, depth)
    return "\n".join(
        [
            f"digraph {quoted((top.name,))} {{",
            '  graph [rankdir=LR, compound=true, style=rounded, fontname="sans-serif"];',
            '  node [shape=box, style=rounded, fontname="sans-serif"];',
            '  edge [color=gray50, fontname="sans-serif"];',
            *(line for box in boxes for line in draw(box, "  ")),
            *map(connect, arrows),
            "}",
        ]
    )


def mermaid(code: Map, top: Part, depth: int) -> str:
    def quoted(lines: tuple[str, ...], between: str) -> str:
        # An underscore too, or Mermaid's Markdown would print `__init__` as a bold "init".
        escaped = (re.sub(r"[^\w ,./]|_", lambda c: f"#{ord(c[0])};", line) for line in lines)
        return '"' + between.join(escaped) + '"'

    def draw(box: _Box, indent: str) -> Iterator[str]:
        if not box.boxes:
            yield f"{indent}{box.id}[{quoted(box.lines, '<br>')}]"
            return
        yield f"{indent}subgraph {box.id}[{quoted(box.lines, ', ')}]"
        for inner in box.boxes:
            yield from draw(inner, indent + "  ")
        yield f"{indent}end"

    def connect(arrow: _Arrow) -> str:
        shaft = "==>" if arrow.is_tangled else f"-->|{arrow.label}|" if arrow.label else "-->"
        return f"  {arrow.tail.id} {shaft} {arrow.head.id}"

    boxes, arrows = _diagram(code, top, depth)
    drawn = (line for box in boxes for line in draw(box, "  "))
    return "\n".join(["flowchart LR", *drawn, *map(connect, arrows)])


def _diagram(code: Map, top: Part, depth: int) -> tuple[list[_Box], list[_Arrow]]:
    return _parts(top, depth) if top.parts else _symbols(code, top)


def _parts(outer: Part, depth: int) -> tuple[list[_Box], list[_Arrow]]:
    boxes, arrows = {}, []
    for part in outer.parts if depth else ():
        inner_boxes, inner_arrows = _parts(part, depth - 1)
        lines = f"{part.id} {part.name}", counted(len(part.members), "definition")
        boxes[part.id] = _Box(f"p{part.id.replace('.', '_')}", lines, tuple(inner_boxes))
        arrows += inner_arrows
    for part in outer.parts if depth else ():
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
