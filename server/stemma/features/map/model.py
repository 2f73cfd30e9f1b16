"""The map: the workspace's code as a tree of named parts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import is_under
from stemma.core.job import Job
from stemma.decisions.references.code import is_aside
from stemma.features.snapshot import Snapshot
from stemma.graph.model import CallGraph
from stemma.graph.parallel import collection_paused
from stemma.graph.partitions.parts import Part, partition
from stemma.graph.partitions.ties import Call
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Kind, Symbol

_TOOL = re.compile(r"^(?:setup|versioneer)\.py$|(?:^|/)(?:benchmarks/|(?:nox|fab|tox)file\.py$)")


class Place(NamedTuple):
    symbol: Symbol
    kind: Kind
    line: int
    """From 1."""


@dataclass(frozen=True)
class Map:
    """Calls and parts refer to places by their index."""

    places: Sequence[Place]
    calls: Sequence[Call]
    whole: Part

    def part(self, part_id: str) -> Part:
        if found := next((part for part in self.whole.walk() if part.id == part_id), None):
            return found
        raise StemmaError(
            f"The map has no part {part_id}.",
            fix="Give a number such as 2.1, from `stemma map` with the same paths.",
        )


def map_of(snapshot: Snapshot, job: Job, within: Sequence[str] = ()) -> Map:
    """The map of some files and folders, or of all."""
    graph = snapshot.graph(job)
    paths = {path for place in within or [""] for path in _paths(snapshot.files, place)}
    job.report("Finding the parts")
    with collection_paused():
        places = sorted(_places(graph, paths), key=lambda place: place.symbol)
        symbols = [place.symbol for place in places]
        calls = _calls(graph, {symbol: number for number, symbol in enumerate(symbols)}, job)
    if not places:
        raise StemmaError(
            f"There is no function or class in {', '.join(within) or snapshot.root}.",
            fix="Run Stemma in a Python project, or give a folder that holds Python code.",
        )
    name = ", ".join(filter(None, within)) or snapshot.root.name
    return Map(places, calls, partition(name, symbols, calls, job))


def _paths(files: FileSet, place: str) -> list[str]:
    """The product's files in a place. Whoever names a folder of tests or examples wants those."""
    paths = [path for path in files.python_paths if is_under(path, place)]
    return [p for p in paths if not (is_aside(p, files) or _TOOL.search(p))] or paths


def _places(graph: CallGraph, paths: set[str]) -> Iterable[Place]:
    for symbol in chain.from_iterable(map(graph.symbols_in, paths)):
        if symbol.qualname and (definition := graph.definition(symbol)):
            yield Place(symbol, definition.kind, definition.name_span.line + 1)
        elif graph.callees(symbol):
            yield Place(symbol, "module", 1)


def _calls(graph: CallGraph, numbers: Mapping[Symbol, int], job: Job) -> list[Call]:
    """One for each pair, with the confidence of its surest edge."""
    surest: dict[tuple[int, int], float] = {}
    for symbol, caller in numbers.items():
        job.checkpoint()
        for edge in graph.callees(symbol):
            if (callee := numbers.get(edge.callee, caller)) != caller:
                surest[caller, callee] = max(edge.confidence, surest.get((caller, callee), 0))
    return [Call(*pair, confidence) for pair, confidence in sorted(surest.items())]
