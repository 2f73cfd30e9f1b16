"""The map: the workspace's code as a tree of named parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import is_under
from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.graph.model import CallGraph
from stemma.graph.partitions.parts import Part, partition
from stemma.graph.partitions.ties import Call
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Kind, Symbol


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
            fix="Give a number such as 2.1, from `stemma map` with the same paths and options.",
        )


def map_of(snapshot: Snapshot, job: Job, within: Sequence[str] = (), tests: bool = False) -> Map:
    """The map of some files and folders, or of all. Without `tests`, of the product alone."""
    graph, paths = snapshot.graph(job), _paths(snapshot.files, within, tests)
    job.report("Finding the parts")
    places = sorted(_places(graph, paths), key=lambda place: place.symbol)
    if not places:
        raise StemmaError(
            f"There is no function or class in {', '.join(within) or snapshot.root}.",
            fix="Run Stemma in a Python project, or give a folder that holds Python code.",
        )
    symbols = [place.symbol for place in places]
    calls = _calls(graph, {symbol: number for number, symbol in enumerate(symbols)}, job)
    name = ", ".join(filter(None, within)) or snapshot.root.name
    return Map(places, calls, partition(name, symbols, calls, job))


def _paths(files: FileSet, within: Sequence[str], tests: bool) -> set[str]:
    paths = {p for p in files.python_paths if any(is_under(p, place) for place in within or [""])}
    # Whoever names a folder of tests wants to see them.
    return paths if tests else paths - paths_of_tests(files) or paths


def _places(graph: CallGraph, paths: set[str]) -> Iterable[Place]:
    for symbol in graph.symbols():
        if symbol.path not in paths:
            continue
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
