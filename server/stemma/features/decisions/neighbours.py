"""What lies one hop from a symbol or a record."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Lineage, Version
from stemma.features.decisions.model import RECORD_WEIGHT, Decision, Hop, Node
from stemma.features.lineage import lineage_of, symbols_in
from stemma.features.records import catalog, linked_records, linked_symbols
from stemma.features.snapshot import Snapshot
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol

SURE_CALL = 0.5
_SMALL_COMMIT_FILES = 6
_SMALL_COMMIT_SYMBOLS = 6
_TEST_STRENGTH = 0.2


class Neighbours:
    """The graph of decisions, made as it is explored."""

    def __init__(self, snapshot: Snapshot, job: Job) -> None:
        self._snapshot = snapshot
        self._job = job
        self._history = snapshot.history if isinstance(snapshot.history, History) else None
        self._today: dict[Symbol, Symbol | None] = {}
        self._defined: dict[str, set[Symbol]] = {}

    def read(self, nodes: Iterable[Node]) -> None:
        """Reads the history of many nodes at once, ahead of the questions about each."""
        if self._history:
            self._history.lineages((n for n in nodes if isinstance(n, Symbol)), self._job)

    def lineage(self, symbol: Symbol) -> Lineage | None:
        return lineage_of(self._snapshot, symbol, self._job)

    def decisions(self, node: Node, via: tuple[Hop, ...] = ()) -> Iterator[Decision]:
        """A node's own."""
        strength = prod(hop.strength for hop in via)
        if isinstance(node, Record):
            yield Decision(node, None, strength * RECORD_WEIGHT, via)
            return
        lineage = self.lineage(node)
        for link in linked_records(self._snapshot, node, self._job, lineage):
            yield Decision(link.record, node, strength * link.weight * RECORD_WEIGHT, via)
        for version in lineage.decisions if lineage else ():
            yield Decision(version, node, strength * version.weight, via)

    def around(self, node: Node) -> list[Hop]:
        """Strongest first."""
        if isinstance(node, Record):
            hops = [*self.related_records(node), *self.governed(node)]
        else:
            hops = [*self.callees(node), *self.callers(node), *self.changed_with(node)]
            for record in self.records(node):
                hops += self.related_records(record)
        strongest: dict[Node, Hop] = {}
        for hop in sorted(hops, key=lambda hop: -hop.strength):
            strongest.setdefault(hop.node, hop)
        return [hop for hop in strongest.values() if hop.node != node]

    def records(self, symbol: Symbol) -> list[Record]:
        links = linked_records(self._snapshot, symbol, self._job, self.lineage(symbol))
        return [link.record for link in links]

    def related_records(self, record: Record) -> list[Hop]:
        related = catalog(self._snapshot, self._job).related(record)
        return [Hop(kind, other, 1 if "supersede" in kind else 0.6) for kind, other in related]

    def governed(self, record: Record) -> list[Hop]:
        symbols = linked_symbols(self._snapshot, record, self._job)
        return [self._to("decides", symbol, 0.8) for symbol in symbols]

    def callees(self, symbol: Symbol) -> list[Hop]:
        edges = self._snapshot.graph(self._job).callees(symbol)
        return [
            self._to("calls", e.callee, e.confidence) for e in edges if e.confidence >= SURE_CALL
        ]

    def callers(self, symbol: Symbol) -> list[Hop]:
        edges = self._snapshot.graph(self._job).callers(symbol)
        sure = (edge for edge in edges if edge.confidence >= SURE_CALL)
        return [self._to("called-by", edge.caller, 0.8 * edge.confidence) for edge in sure]

    def changed_with(self, symbol: Symbol) -> list[Hop]:
        lineage = self.lineage(symbol)
        return [
            self._to("changed-with", other, 0.6)
            for version in (lineage.decisions if lineage else ())
            if not version.only_members
            for other in self.companions(version, _SMALL_COMMIT_FILES, _SMALL_COMMIT_SYMBOLS)
        ]

    def companions(self, version: Version, most_files: int, most_symbols: int) -> Sequence[Symbol]:
        """What else a commit changed, by today's names. Nothing if it changed too much."""
        history, commit_id = self._history, version.commit.id
        if not history or history.log(self._job).breadth(commit_id) > most_files:
            return []
        if len(changed := history.changed_symbols(commit_id, self._job)) > most_symbols:
            return []
        others = [symbol for symbol in changed if symbol != version.symbol]
        self._today |= {symbol: symbol for symbol in others if self._is_present(symbol)}
        if unknown := [symbol for symbol in others if symbol not in self._today]:
            self._today |= history.present_names(unknown, self._job)
        present = (self._today[symbol] for symbol in others)
        return [s for s in present if s and s.path in self._snapshot.files]

    def present_paths(self, paths: Iterable[str]) -> Iterator[str]:
        """Today's paths of files of any time, without those that are gone."""
        for path in paths:
            if path in self._snapshot.files:
                yield path
                continue
            if (file := Symbol(path)) not in self._today:
                fate = self._history and self._history.path_fate(path, self._job)
                self._today[file] = fate.successor if fate else None
            if present := self._today[file]:
                yield present.path

    def is_test(self, node: Node) -> bool:
        return node.path in self._snapshot.derived(_test_paths, self._job)

    def _is_present(self, symbol: Symbol) -> bool:
        files, path = self._snapshot.files, symbol.path
        if path not in self._defined:
            self._defined[path] = set(symbols_in(files, [path] if path in files else []))
        return symbol in self._defined[path]

    def _to(self, relation: str, symbol: Symbol, strength: float) -> Hop:
        return Hop(relation, symbol, strength * (_TEST_STRENGTH if self.is_test(symbol) else 1))


def _test_paths(snapshot: Snapshot, _job: Job) -> set[str]:
    return paths_of_tests(snapshot.files)
