"""Edges from other tools. They are laid over an answer, and never enter the graph or its cache."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from stemma.graph.model import CONFIDENCE, Edge
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol, symbol_at
from stemma.syntax.source import Span


class Sighting(NamedTuple):
    """A call, and the place where a tool says that its callee is defined."""

    site: Span
    file: Path
    line: int


def edges_of(files: FileSet, path: str, sightings: Iterable[Sighting], kind: str) -> list[Edge]:
    """Tools read other files from disk, so that is where their line numbers hold."""
    on_disk = FileSet(files.root, files.disk)
    sites: dict[tuple[Symbol, Symbol], set[Span]] = {}
    for site, file, line in sightings:
        home = file.relative_to(files.root).as_posix() if file.is_relative_to(files.root) else ""
        if home in files:
            source = (files if home == path else on_disk).read(home)
            caller = symbol_at(path, files.read(path), site.line)
            if (callee := symbol_at(home, source, line)).qualname:
                sites.setdefault((caller, callee), set()).add(site)
    return [
        Edge(caller, callee, kind, CONFIDENCE[kind], tuple(sorted(spans)))
        for (caller, callee), spans in sorted(sites.items())
    ]


def laid_over(edges: Iterable[Edge], overlay: Iterable[Edge]) -> list[Edge]:
    """The surer edge of each pair wins, and a guess goes once its sites are all explained."""
    overlay = list(overlay)
    explained = {(edge.caller, site) for edge in overlay for site in edge.sites}
    merged = {
        (edge.caller, edge.callee): edge
        for edge in edges
        if edge.kind != "guess" or any((edge.caller, s) not in explained for s in edge.sites)
    }
    for edge in overlay:
        ours = merged.setdefault((edge.caller, edge.callee), edge)
        if edge.confidence >= ours.confidence:
            merged[edge.caller, edge.callee] = edge._replace(sites=ours.sites)
    return [merged[pair] for pair in sorted(merged)]
