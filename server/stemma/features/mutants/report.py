"""Totals as JSON and as text."""

from collections import Counter
from typing import Any

from stemma.core.text import counted, one_line
from stemma.features.mutants.totals import Totals
from stemma.verify.mutation.model import Mutant, Status


def totals_json(totals: Totals) -> dict[str, Any]:
    return {
        "tool": totals.tool,
        **_counts_json(totals.counts),
        "by_file": {path: _counts_json(counts) for path, counts in totals.by_file.items()},
        "survivors": [
            {
                "path": mutant.path,
                "line": None if mutant.line is None else mutant.line + 1,
                "status": mutant.status,
                "text": mutant.change and "\n".join(mutant.change.after),
            }
            for mutant in totals.survivors
        ],
        "notices": list(totals.notices),
    }


def summary(totals: Totals) -> str:
    counts, share = totals.counts, _score(totals.counts)
    return (
        f"{totals.tool}: {counted(counts.total(), 'mutant')}, {counts['killed']} killed, "
        f"{counts['survived']} survived, {counts['no_coverage']} not covered"
    ) + ("" if share is None else f"; score {share:.0%}")


def survivor_line(mutant: Mutant) -> str:
    place = mutant.path if mutant.line is None else f"{mutant.path}:{mutant.line + 1}"
    text = one_line(" ".join(mutant.change.after), 80) if mutant.change else ""
    return f"{place}  {mutant.status.replace('_', ' ')}  {text}".rstrip()


def _counts_json(counts: Counter[Status]) -> dict[str, Any]:
    statuses: tuple[Status, ...] = "killed", "survived", "no_coverage", "other"
    return {"total": counts.total(), **{s: counts[s] for s in statuses}, "score": _score(counts)}


def _score(counts: Counter[Status]) -> float | None:
    """The share of the valid mutants that were killed."""
    valid = counts.total() - counts["other"]
    return round(counts["killed"] / valid, 4) if valid else None
