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
from stemma.graph.model import ALTERNATIVES, CONFIDENCE, UNLIKELY, Edge
from stemma.graph.passes import World
from stemma.graph.postings import Postings
from stemma.graph.records import CALLS, Calls, Record, decode_definitions, decode_table
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Definition, Symbol
from stemma.syntax.source import Position, Span

_RIVALS = ALTERNATIVES | {"constructor"}
_FILE_START = Span(0, 0, 0, 0)

log = logging.getLogger(__name__)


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
        self._contested: dict[Symbol, bool] = {}
        # A copy, since a snapshot's own set keeps each text that was ever read from it.
        self._files = files and FileSet(files.root, files.disk, files.buffers)

    def callers(self, symbol: Symbol) -> list[Edge]:
        found = self._calls_of(symbol)
        is_contested = _is_contested(found)
        return [_edge(Symbol(path, c.caller), symbol, c, is_contested) for path, c in found]

    def callees(self, symbol: Symbol) -> list[Edge]:
        return [
            _edge(symbol, callee, calls, calls.is_one_of_many and self._has_rivals(callee))
            for callee, calls in self._calls_in(symbol.path).get(symbol.qualname, ())
        ]

    def called_at(self, path: str, position: Position) -> list[Symbol]:
        found = [
            (-CONFIDENCE["call" if calls.kind == "abstract" else calls.kind], callee)
            for outgoing in self._calls_in(path).values()
            for callee, calls in outgoing
            if calls.kind != "reference" and any(site.touches(position) for site in calls.sites)
        ]
        return list(dict.fromkeys(callee for _, callee in sorted(found)))

    def definition(self, symbol: Symbol) -> Definition | None:
        if (record := self.records.get(symbol.path)) is None:
            return None
        if not symbol.qualname:
            return Definition("", "module", _FILE_START, _FILE_START)
        return decode_definitions(record.extract.definitions).get(symbol.qualname)

    def symbols(self) -> Iterator[Symbol]:
        for path in self.records:
            yield from self.symbols_in(path)

    def symbols_in(self, path: str) -> list[Symbol]:
        if (record := self.records.get(path)) is None:
            return []
        return [
            Symbol(path, name) for name in ("", *decode_definitions(record.extract.definitions))
        ]

    def edges(self) -> Iterator[Edge]:
        for path in self.records:
            for caller in self._calls_in(path):
                yield from self.callees(Symbol(path, caller))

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

    def _calls_of(self, callee: Symbol) -> list[tuple[str, Calls]]:
        """With the path of each caller."""
        key = str(callee)
        return [
            (path, calls)
            for path in self._callers.files(key)
            if (encoded := decode_table(self.records[path].calls.table).get(key))
            for calls in CALLS.decode(encoded)
        ]

    def _has_rivals(self, callee: Symbol) -> bool:
        if callee not in self._contested:
            self._contested[callee] = _is_contested(self._calls_of(callee))
        return self._contested[callee]

    def _calls_in(self, path: str) -> Mapping[str, list[tuple[Symbol, Calls]]]:
        record = self.records.get(path)
        return _by_caller(record.calls.table) if record else {}

    def _world(self) -> World:
        self._layout = self._layout or Layout(self.records)
        return World(self.records, self._layout)


def _is_contested(callers: list[tuple[str, Calls]]) -> bool:
    """What only one caller may pick, among however many others, is there to be picked by it."""
    return sum(calls.kind in _RIVALS for _, calls in callers) > 1


def _edge(caller: Symbol, callee: Symbol, calls: Calls, is_contested: bool) -> Edge:
    confidence = UNLIKELY if calls.is_one_of_many and is_contested else CONFIDENCE[calls.kind]
    return Edge(caller, callee, calls.kind, confidence, calls.sites)


@lru_cache(maxsize=64)
def _by_caller(table: bytes) -> dict[str, list[tuple[Symbol, Calls]]]:
    found: dict[str, list[tuple[Symbol, Calls]]] = {}
    for key, encoded in decode_table(table).items():
        home, _, qualname = key.rpartition("::")
        callee = Symbol(home, qualname)
        for calls in CALLS.decode(encoded):
            found.setdefault(calls.caller, []).append((callee, calls))
    return dict(sorted(found.items()))
