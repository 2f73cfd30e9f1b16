"""Questions about the decisions of many definitions at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import is_under
from stemma.core.job import Job
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Reason, Version
from stemma.features.decisions.model import RECORD_WEIGHT, Decision, Node, ranked
from stemma.features.lineage import symbols_in
from stemma.features.records import catalog, find_record, linked_symbols
from stemma.features.related import related
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target, workspace_path

_SCOPES = "local", "module", "project", "system"


class Patterns(NamedTuple):
    """A commit counts once, with the reason and the scope of its weightiest version."""

    total: int
    makers: Mapping[str, Counter[str]]
    """The reasons of each, the busiest maker first."""
    reasons: Counter[str]
    scopes: Mapping[str, int]
    months: Mapping[str, int]
    """Oldest first."""


def find_node(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> Node:
    """The record or the symbol that a target names."""
    return find_record(snapshot, text, job, cwd) or find_target(snapshot, text, job, cwd)


def find_area(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> Node | str:
    """As `find_node`, or a folder as its path from the root."""
    if text.startswith("ucxl://") and text.endswith("/any") and text.count("/") == 3:
        return ""
    if ((cwd or snapshot.root) / text).is_dir():
        return workspace_path(snapshot.files, text, cwd)
    return find_node(snapshot, text, job, cwd)


def decisions_in(snapshot: Snapshot, area: Node | str, job: Job) -> list[Decision]:
    """Behind today's code in a folder, file or definition, newest first."""
    if isinstance(area, Record):
        return _newest_first(related(snapshot, area, job).decisions)
    files, history = snapshot.files, snapshot.require_history()
    if isinstance(area, str):
        paths = [path for path in files.python_paths if is_under(path, area)]
        symbols = symbols_in(files, paths)
    else:
        inside = f"{area.qualname}." if area.qualname else ""
        symbols = [s for s in symbols_in(files, [area.path]) if f"{s.qualname}.".startswith(inside)]
    decisions = [
        # A commit is told of the function that it changed, rather than of the file around that.
        Decision(version, symbol, version.weight * (1 if symbol.qualname else 0.1))
        for symbol, lineage in history.lineages(symbols, job).items()
        for version in lineage.decisions
        if not version.only_members
    ]
    chosen = set(symbols)
    for record in catalog(snapshot, job).records:
        if area == "" or not chosen.isdisjoint(linked_symbols(snapshot, record, job)):
            decisions.append(Decision(record, None, RECORD_WEIGHT))
    return _newest_first(ranked(decisions))


def made_by(decisions: Iterable[Decision], maker: str) -> list[Decision]:
    """By any part of a name or an address."""
    if not (wanted := maker.strip().casefold()):
        raise StemmaError("The maker is empty.", fix="Give a part of a name or an address.")

    def makers(source: Version | Record) -> Iterable[str]:
        if isinstance(source, Record):
            return source.makers
        return source.commit.author, source.commit.email

    return [d for d in decisions if any(wanted in name.casefold() for name in makers(d.source))]


def patterns(decisions: list[Decision]) -> Patterns:
    makers: dict[str, Counter[str]] = defaultdict(Counter)
    reasons, scopes = Counter[str](), Counter[str]()
    for source in (decision.source for decision in decisions):
        if isinstance(source, Record):
            names, reason = source.makers, Reason.DESIGN_DECISION
        else:
            names, reason = (source.commit.author,), source.reason
        reasons[reason.value] += 1
        scopes[source.scope or "module"] += 1
        for name in names:
            makers[name][reason.value] += 1
    months = Counter(decision.date[:7] for decision in decisions if decision.date)
    return Patterns(
        total=len(decisions),
        makers=dict(sorted(makers.items(), key=lambda item: (-item[1].total(), item[0]))),
        reasons=reasons,
        scopes={scope: scopes[scope] for scope in _SCOPES if scopes[scope]},
        months=dict(sorted(months.items())),
    )


def _newest_first(decisions: Iterable[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda decision: decision.moment, reverse=True)
