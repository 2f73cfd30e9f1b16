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
    staleness = staleness_by_symbol(snapshot, job, [path], snapshot.settings.check.staleness)
    found = []
    for symbol, definition in definitions.items():
        job.checkpoint()
        lineage = lineages.get(symbol)
        commits = lineage.decisions if lineage else ()
        decisions = len(commits) + len(linked_records(snapshot, symbol, job, lineage))
        callers = count_callers(graph, symbol)
        found.append(Overview(definition, callers, decisions, staleness.get(symbol)))
    return found
