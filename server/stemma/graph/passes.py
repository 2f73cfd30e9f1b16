"""The work on single files, which is the same in this process and in a worker."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from stemma.core.errors import explain
from stemma.graph.facts.extract import extract
from stemma.graph.facts.model import Facts
from stemma.graph.inference.alternatives import Target
from stemma.graph.inference.flows import flows_from
from stemma.graph.inference.frame import evaluate
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.program import Answers, Program
from stemma.graph.inference.targets import Targets
from stemma.graph.inference.values import NONE, Values
from stemma.graph.model import CONFIDENCE
from stemma.graph.postings import Postings, pack
from stemma.graph.records import (
    VALUES,
    Calls,
    Extract,
    Outcome,
    Record,
    decode_facts,
    decode_table,
)
from stemma.syntax.source import Source

_RANK = {kind: rank for rank, kind in enumerate(CONFIDENCE)}
# Fuel and the height of nodes bound inference, but above Python's default limit.
_RECURSION_LIMIT = 8000

Pass = Callable[["World", str], Outcome]


def extract_text(source: Source) -> Extract:
    try:
        return _extracted(source)
    except Exception as error:
        return replace(_extracted(Source("")), digest=source.digest, failure=explain(error).message)


def attempt(work: Pass, world: "World", path: str) -> Outcome:
    try:
        return work(world, path)
    except Exception as error:
        world.start_afresh()
        return Outcome(failure=explain(error).message)


def _extracted(source: Source) -> Extract:
    facts, definitions = extract(source)
    definitions.sort(key=lambda definition: definition.span)
    encoded = msgpack.encode(facts), msgpack.encode(definitions)
    lines = [] if source.data.isascii() else source.data.splitlines()
    non_ascii = frozenset(number for number, line in enumerate(lines) if not line.isascii())
    return Extract(source.digest, non_ascii, *encoded)


class World:
    """The records of all files, opened as inference asks for them. Belongs to one thread."""

    def __init__(
        self, records: Mapping[str, Record], layout: Layout, answers: Answers | None = None
    ) -> None:
        """Answers from before must have been found by the one program that will be used."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self.facts: Callable[[str], Facts] = cache(
            lambda path: decode_facts(records[path].extract.facts)
        )
        self._records, self._layout = records, layout
        self._answers = answers

    @cached_property
    def without_flows(self) -> Program:
        return Program(self.facts, self._layout, None, evaluate, self._known())

    @cached_property
    def with_flows(self) -> Program:
        return Program(self.facts, self._layout, _Flows(self._records), evaluate, self._known())

    def start_afresh(self) -> None:
        """Drop the programs, which an error has left in the middle of a question."""
        for name in ("without_flows", "with_flows"):
            vars(self).pop(name, None)

    def _known(self) -> Answers:
        return Answers() if self._answers is None else self._answers


def find_flows(world: World, path: str) -> Outcome:
    program = world.without_flows
    return _outcome(flows_from(program, path, world.facts(path)), program)


def find_calls(world: World, path: str) -> Outcome:
    facts, targets = world.facts(path), Targets(world.with_flows, path)
    table: dict[str, list[Calls]] = defaultdict(list)
    for caller in sorted(facts.sites):
        for target, spans in _reached(targets, facts, caller):
            # A method that passes a call on to an unknown object is not to be guessed as that.
            if target.kind != "guess" or (target.path, target.qualname) != (path, caller):
                sites = tuple(sorted(set(spans)) if len(spans) > 1 else spans)
                calls = Calls(caller, target.kind, target.is_one_of_many, sites)
                table[f"{target.path}::{target.qualname}"].append(calls)
    return _outcome(dict(sorted(table.items())), world.with_flows)


def _reached(targets: Targets, facts: Facts, caller: str) -> Iterable[tuple[Target, list[Any]]]:
    """Each callee as its surest site has it, with the spans of all its sites as plain tuples."""
    reached: dict[tuple[str, str], tuple[Target, list[Any]]] = {}
    for site in facts.sites_in(caller):
        for target in targets.at(site[0], caller):
            if known := reached.get(callee := (target.path, target.qualname)):
                known[1].append(site[1:])
                if target != known[0] and _doubt(target) < _doubt(known[0]):
                    reached[callee] = target, known[1]
            else:
                reached[callee] = target, [site[1:]]
    return reached.values()


def _doubt(target: Target) -> tuple[bool, int]:
    return target.is_one_of_many, _RANK[target.kind]


def changed_flows(old: Outcome, new: Outcome) -> set[str]:
    before, after = decode_table(old.table), decode_table(new.table)
    return (before.keys() ^ after.keys()) | {
        key
        for key in before.keys() & after.keys()
        # Sets are written in no fixed order, so different bytes may mean the same.
        if before[key] != after[key] and VALUES.decode(before[key]) != VALUES.decode(after[key])
    }


def _outcome(table: Mapping[str, Any], program: Program) -> Outcome:
    return Outcome(msgpack.encode(table), pack(table), program.take_reads())


class _Flows:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self._table = cache(lambda path: decode_table(records[path].flows.table))
        self.files = Postings({path: r.flows.keys for path, r in records.items()}).files_with

    def of(self, path: str, key: str) -> Values:
        encoded = self._table(path).get(key)
        return VALUES.decode(encoded) if encoded else NONE
