"""Functions, calls, parts and decisions as tables that Cypher can ask about."""

import hashlib
import re
from collections.abc import Iterator

from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.decisions.history import History
from stemma.features.map.model import map_of
from stemma.features.records import catalog, links
from stemma.features.snapshot import Snapshot
from stemma.git.clone import log_stamp
from stemma.store.cypher import Answer, Table, ask
from stemma.syntax.conventions import paths_of_tests

_TEXT, _COUNT = "STRING", "INT64"


def query(snapshot: Snapshot, text: str, job: Job) -> Answer:
    """Parts and decisions take long to find, so they are loaded only if the query names them."""
    words = set(re.findall(r"\w+", text.lower()))
    layers = [_code]
    if words & {"part", "in_part", "part_of"}:
        layers.append(_parts)
    if words & {"decision", "shapes", "supersedes"}:
        layers.append(_decisions)

    def tables() -> Iterator[Table]:
        for layer in layers:
            yield from layer(snapshot, job)

    state = _state(snapshot, [layer.__name__ for layer in layers])
    return ask(snapshot.cache.file.with_name("cypher"), state, tables, text, job)


def _state(snapshot: Snapshot, layers: list[str]) -> str:
    files, history = snapshot.files, snapshot.history
    buffers = sorted((path, source.digest) for path, source in files.buffers.items())
    head = isinstance(history, History) and (history.head, log_stamp(history.repository))
    inputs = layers, sorted(files.disk.items()), buffers, head, snapshot.settings.records
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]


def _code(snapshot: Snapshot, job: Job) -> Iterator[Table]:
    graph, tests = snapshot.graph(job), paths_of_tests(snapshot.files)
    yield Table(
        "Function",
        dict.fromkeys(["target", "path", "name", "kind"], _TEXT)
        | {"line": _COUNT, "is_test": "BOOLEAN"},
        (
            (s, s.path, s.name, found.kind, found.name_span.line + 1, s.path in tests)
            for s in graph.symbols()
            if (found := graph.definition(s))
        ),
    )
    yield Table(
        "CALLS",
        {"kind": _TEXT, "confidence": "DOUBLE", "line": _COUNT},
        ((e.caller, e.callee, e.kind, e.confidence, e.sites[0].line + 1) for e in graph.edges()),
        ends=("Function", "Function"),
    )


def _parts(snapshot: Snapshot, job: Job) -> Iterator[Table]:
    code = map_of(snapshot, job)
    parts = [part for part in code.whole.walk() if part.id]
    yield Table(
        "Part",
        {"id": _TEXT, "name": _TEXT, "size": _COUNT, "depth": _COUNT},
        ((part.id, part.name, len(part.members), part.id.count(".") + 1) for part in parts),
    )
    yield Table(
        "PART_OF",
        {},
        ((inner.id, part.id) for part in parts for inner in part.parts),
        ends=("Part", "Part"),
    )
    yield Table(
        "IN_PART",
        {},
        ((code.places[member].symbol, part.id) for part in parts for member in part.members),
        ends=("Function", "Part"),
    )


def _decisions(snapshot: Snapshot, job: Job) -> Iterator[Table]:
    symbols, records = set(snapshot.graph(job).symbols()), catalog(snapshot, job)
    decisions: dict[str, tuple[str | None, ...]] = {}
    shapes: dict[tuple[str, str], str] = {}
    # Records may share a number, but not a place.
    keys = {r: f"{r.path}:{r.title_span.line + 1}" for r in records.records}
    for record, key in keys.items():
        facts = record.status, record.date, ", ".join(record.makers), None
        decisions[key] = "record", record.id, record.title, *facts, record.summary
        for tie in links(snapshot, job).of_record(record):
            if tie.symbol in symbols:
                shapes.setdefault((key, str(tie.symbol)), tie.kind)
    history = snapshot.history
    lineages = history.lineages(symbols, job) if isinstance(history, History) else {}
    for symbol, lineage in lineages.items():
        for version in lineage.decisions:
            commit, story = version.commit, version.story
            told = None, commit.date, commit.author, story.reason
            rationale = story.rationale.text if story.rationale else None
            decisions[commit.id] = "commit", commit.short_id, story.summary, *told, rationale
            shapes[commit.id, str(symbol)] = version.change
    columns = "key", "kind", "id", "title", "status", "date", "maker", "reason", "rationale"
    yield Table(
        "Decision",
        dict.fromkeys(columns, _TEXT),
        ((key, *(one_line(text or "") for text in row)) for key, row in decisions.items()),
    )
    yield Table(
        "SHAPES",
        {"how": _TEXT},
        ((*ends, how) for ends, how in shapes.items()),
        ends=("Decision", "Function"),
    )
    yield Table(
        "SUPERSEDES",
        {},
        (
            (key, keys[other])
            for record, key in keys.items()
            for relation, other in records.related(record)
            if relation == "supersedes"
        ),
        ends=("Decision", "Decision"),
    )
