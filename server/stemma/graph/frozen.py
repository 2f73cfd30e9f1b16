"""The call graph over a set of records. It decodes only what a question needs."""

import logging
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.build import Builder
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.symbols import imported_files, symbols_named
from stemma.graph.inference.targets import Targets
from stemma.graph.model import Edge
from stemma.graph.passes import World
from stemma.graph.postings import Postings
from stemma.graph.records import CALLS, Record, decode_definitions, decode_table
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Definition, Symbol
from stemma.syntax.source import Position, Span

_FILE_START = Span(0, 0, 0, 0)

log = logging.getLogger(__name__)


def graph_of(files: FileSet, job: Job) -> "Graph":
    """A graph from nothing, without a cache or processes."""
    return Graph({}).updated(files, job)


class Graph:
    """See `CallGraph`."""

    def __init__(
        self,
        records: Mapping[str, Record],
        layout: Layout | None = None,
        files: FileSet | None = None,
    ) -> None:
        self.records = records
        self.redone: set[str] = set()
        """The files that were read or resolved again, to get here from the graph before."""
        self._layout = layout
        # A copy, since a snapshot's own set keeps each text that was ever read from it.
        self._files = files and FileSet(files.root, files.disk, files.buffers)

    def callers(self, symbol: Symbol) -> list[Edge]:
        key, edges = str(symbol), []
        for path in self._callers.files(key):
            if encoded := decode_table(self.records[path].calls.table).get(key):
                edges += [
                    Edge(Symbol(path, c.caller), symbol, c.kind, c.confidence, c.sites)
                    for c in CALLS.decode(encoded)
                ]
        return edges

    def callees(self, symbol: Symbol) -> list[Edge]:
        return list(self._edges_in(symbol.path).get(symbol.qualname, ()))

    def called_at(self, path: str, position: Position) -> list[Symbol]:
        edges = [
            edge
            for outgoing in self._edges_in(path).values()
            for edge in outgoing
            if edge.kind != "reference" and any(site.touches(position) for site in edge.sites)
        ]
        edges.sort(key=lambda edge: -edge.confidence)
        return list(dict.fromkeys(edge.callee for edge in edges))

    def definition(self, symbol: Symbol) -> Definition | None:
        if (record := self.records.get(symbol.path)) is None:
            return None
        if not symbol.qualname:
            return Definition("", "module", _FILE_START, _FILE_START)
        return decode_definitions(record.extract.definitions).get(symbol.qualname)

    def symbols(self) -> Iterator[Symbol]:
        for path, record in self.records.items():
            for qualname in ("", *decode_definitions(record.extract.definitions)):
                yield Symbol(path, qualname)

    def edges(self) -> Iterator[Edge]:
        for path in self.records:
            for outgoing in self._edges_in(path).values():
                yield from outgoing

    def resolve(self, path: str, dotted: str) -> list[Symbol]:
        known = path if path in self.records else ""
        return symbols_named(self._world().without_flows, known, dotted)

    def imports(self, path: str) -> list[str]:
        return imported_files(self._world().without_flows, path) if path in self.records else []

    def unresolved(self, symbol: Symbol) -> list[Span]:
        if symbol.path not in self.records:
            return []
        world = self._world()
        targets = Targets(world.with_flows, symbol.path)
        return [
            Span(*span)
            for ref, *span in world.facts(symbol.path).sites_in(symbol.qualname)
            if targets.is_unresolved(ref)
        ]

    def non_ascii_lines(self, path: str) -> frozenset[int]:
        return self.records[path].extract.non_ascii_lines if path in self.records else frozenset()

    def updated(self, files: FileSet, job: Job) -> "Graph":
        return self.advanced(files, Builder(Workers()), job)

    def advanced(self, files: FileSet, builder: Builder, job: Job) -> "Graph":
        if self._files and self._files.root == files.root:
            suspects = files.changed_since(self._files)
        else:
            suspects = self.records.keys() - files.disk.keys() | files.buffers.keys()
            for path, stamp in files.disk.items():
                if (record := self.records.get(path)) is None or record.stamp != stamp:
                    suspects.add(path)
        records, layout, resolved = builder.advance(
            self.records, self._layout, files, suspects, job
        )
        for path in sorted(resolved & records.keys()):
            record = records[path]
            if failure := record.extract.failure or record.flows.failure or record.calls.failure:
                log.warning(f"The call graph lacks {path}. {failure} Please report this.")
        graph = Graph(records, layout, files)
        graph.redone = resolved | (suspects & records.keys())
        return graph

    @cached_property
    def _callers(self) -> Postings:
        return Postings({path: record.calls.keys for path, record in self.records.items()})

    def _edges_in(self, path: str) -> Mapping[str, list[Edge]]:
        record = self.records.get(path)
        return _edges_by_caller(path, record.calls.table) if record else {}

    def _world(self) -> World:
        self._layout = self._layout or Layout(self.records)
        return World(self.records, self._layout)


@lru_cache(maxsize=64)
def _edges_by_caller(path: str, table: bytes) -> dict[str, list[Edge]]:
    edges: dict[Symbol, list[Edge]] = {}
    for key, encoded in decode_table(table).items():
        home, _, qualname = key.rpartition("::")
        callee = Symbol(home, qualname)
        for calls in CALLS.decode(encoded):
            caller = Symbol(path, calls.caller)
            edge = Edge(caller, callee, calls.kind, calls.confidence, calls.sites)
            edges.setdefault(caller, []).append(edge)
    return {caller.qualname: edges[caller] for caller in sorted(edges)}
