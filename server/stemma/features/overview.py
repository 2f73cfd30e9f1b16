"""A few figures for each definition of a file."""

from typing import NamedTuple

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.decisions.history import History
from stemma.features.decisions.glance import count_callers
from stemma.features.records import linked_records
from stemma.features.snapshot import Snapshot
from stemma.features.staleness import staleness_by_symbol
from stemma.syntax.outline import Definition, Symbol, outline


class Overview(NamedTuple):
    definition: Definition
    callers: int
    decisions: int
    staleness: float | None
    """Only where it is high enough to be reported."""

    def __str__(self) -> str:
        figures = [counted(self.callers, "caller"), counted(self.decisions, "decision")]
        stale = [f"staleness {self.staleness:.1f}"] if self.staleness else []
        return " · ".join(figures + stale)


def overviews(snapshot: Snapshot, path: str, job: Job) -> list[Overview]:
    # Of overloads and accessors, the last one stands for all.
    definitions = {Symbol(path, d.qualname): d for d in outline(snapshot.files.read(path))}
    graph, history = snapshot.graph(job), snapshot.history
    lineages = history.lineages(definitions, job) if isinstance(history, History) else {}
    staleness = staleness_by_symbol(snapshot, job, [path])
    found = []
    for symbol, definition in definitions.items():
        job.checkpoint()
        lineage, score = lineages.get(symbol), staleness.get(symbol, 0)
        commits = lineage.decisions if lineage else ()
        decisions = len(commits) + len(linked_records(snapshot, symbol, job, lineage))
        reported = score if score >= snapshot.settings.check.staleness else None
        found.append(Overview(definition, count_callers(graph, symbol), decisions, reported))
    return found
