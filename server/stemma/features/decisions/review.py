"""Who should review a change, and what usually changes with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.versions import Lineage, Version
from stemma.features.decisions.neighbours import Neighbours
from stemma.features.decisions.similar import is_nested
from stemma.features.impact.diff import diff_of
from stemma.features.snapshot import Snapshot
from stemma.git.commit import Commit
from stemma.git.log import Log
from stemma.syntax.outline import Symbol
from stemma.syntax.shapes import fingerprints

_YEAR = 365 * 86400
_MEMORY_HALF_LIFE = 4 * _YEAR
_ABSENCE_HALF_LIFE = _YEAR
_REVIEWERS = 5
_LEAST_SHARE = 0.005
_BOT = re.compile(r"\[bot\]|\bbot\b|dependabot|pre-commit-ci", re.IGNORECASE)
_MOST_FILES = 20
_MOST_SYMBOLS = 20
_USUALLY = 0.3
_COMPANIONS = 10


class Reviewer(NamedTuple):
    name: str
    email: str
    share: float
    decisions: int
    last_active: str
    weightiest: Version


class Companion(NamedTuple):
    symbol: Symbol
    """A definition, or any file."""
    follows: Symbol
    times: int
    out_of: int
    is_changed: bool
    """Whether the change has it already."""


class Change(NamedTuple):
    symbols: Sequence[Symbol]
    paths: Collection[str] = ()
    """Every file that differs."""
    base: str | None = None
    """The commits after this one are the change itself."""


class Review(NamedTuple):
    symbols: Sequence[Symbol]
    reviewers: list[Reviewer]
    companions: list[Companion]


def change_since(snapshot: Snapshot, revision: str, job: Job) -> Change:
    """The definitions whose behaviour differs from where HEAD left a revision."""
    diff, symbols = diff_of(snapshot, revision, job), []
    for path, (before, after) in diff.edits.items():
        old, new = fingerprints(before), fingerprints(after)
        symbols += [
            Symbol(path, name)
            for name in {**old, **new}
            if name not in old
            or name not in new
            or old[name].own_behaviour != new[name].own_behaviour
        ]
    return Change(symbols, {*diff.edits, *diff.others}, diff.base)


def review(snapshot: Snapshot, change: Change, job: Job) -> Review:
    history, neighbours = snapshot.require_history(), Neighbours(snapshot, job)
    log = history.log(job)
    neighbours.read(change.symbols)
    lineages, authors = {}, {history.repository.own_address()}
    for symbol in change.symbols:
        # Those who know the class or the file around it are the best judges of new code.
        for known in (symbol, Symbol(symbol.path, symbol.qualname.rpartition(".")[0])):
            lineage = neighbours.lineage(known) or Lineage(known, ())
            earlier = tuple(v for v in lineage.decisions if _is_before(log, v, change.base))
            authors |= {v.commit.email.lower() for v in lineage.decisions if v not in earlier}
            if earlier:
                lineages[known] = lineage._replace(versions=earlier)
                break
    companions: dict[Symbol, Companion] = {}
    own = [lineages[symbol] for symbol in change.symbols if symbol in lineages]
    own = [lineage for lineage in own if not neighbours.is_test(lineage.symbol)] or own
    found = (c for lineage in own for c in _companions(neighbours, log, lineage, change))
    for companion in sorted(
        found, key=lambda c: (c.is_changed, -c.times / (c.out_of + 2), c.symbol)
    ):
        companions.setdefault(companion.symbol, companion)
    reviewers = _reviewers(log, list(lineages.values()), authors)
    return Review(change.symbols, reviewers, list(companions.values())[:_COMPANIONS])


def _is_before(log: Log, version: Version, base: str | None) -> bool:
    return base is None or base not in log or log.is_ancestor(version.commit.id, base)


def _reviewers(log: Log, lineages: list[Lineage], authors: Collection[str]) -> list[Reviewer]:
    """Weighty decisions count, the more so the more recent they are and their maker is."""
    now = log.commit(log.ids[0]).time
    made: dict[str, list[Version]] = defaultdict(list)
    for version in (version for lineage in lineages for version in lineage.versions):
        made[version.commit.author].append(version)
    for name, versions in list(made.items()):
        if _BOT.search(name) or any(v.commit.email.lower() in authors for v in versions):
            del made[name]
    latest: dict[str, Commit] = {}
    for commit in map(log.commit, log.ids):
        if len(latest) == len(made):
            break
        if commit.author in made and commit.author not in latest:
            latest[commit.author] = commit
    scores = {
        name: _faded(now - latest[name].time, _ABSENCE_HALF_LIFE)
        * sum(v.weight * _faded(now - v.commit.time, _MEMORY_HALF_LIFE) for v in versions)
        for name, versions in made.items()
    }
    total = sum(scores.values())
    return [
        Reviewer(
            name=name,
            email=latest[name].email,
            share=round(scores[name] / (total or 1), 2),
            decisions=len({version.commit.id for version in made[name]}),
            last_active=latest[name].date,
            weightiest=max(made[name], key=lambda version: version.weight),
        )
        for name in sorted(scores, key=lambda name: -scores[name])[:_REVIEWERS]
        if scores[name] >= _LEAST_SHARE * total
    ]


def _faded(seconds: int, half_life: int) -> float:
    return float(0.5 ** (max(seconds, 0) / half_life))


def _companions(
    neighbours: Neighbours, log: Log, lineage: Lineage, change: Change
) -> Iterator[Companion]:
    focused = [v for v in lineage.versions if log.breadth(v.commit.id) <= _MOST_FILES]
    definitions, files = Counter[Symbol](), Counter[Symbol]()
    for version in focused:
        definitions.update(set(neighbours.companions(version, _MOST_FILES, _MOST_SYMBOLS)))
        others = (c.path for c in log.changes(version.commit.id) if c.path != version.symbol.path)
        files.update(map(Symbol, set(neighbours.present_paths(others))))
    for other, times in (definitions + files).items():
        if times >= max(2, _USUALLY * len(focused)) and not is_nested(other, lineage.symbol):
            is_changed = other in change.symbols if other.qualname else other.path in change.paths
            yield Companion(other, lineage.symbol, times, len(focused), is_changed)
