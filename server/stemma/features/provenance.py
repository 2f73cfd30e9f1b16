"""What each search believed, on what evidence, and what it gave up."""

import shlex
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from stemma.features.snapshot import Snapshot
from stemma.features.undo import open_log
from stemma.store.log import Entry

if TYPE_CHECKING:
    from stemma.synthesis.repair import Repair
    from stemma.verify.testing import Selection

_KIND = "search"
_FAILURES_KEPT = 50


class _Event(msgspec.Struct, frozen=True):
    """As the log stores it, in an entry's `beliefs`."""

    belief: str
    round: int
    change: Literal["adopted", "retracted"]
    strength: float
    evidence: str
    failure: str | None = None


class Turn(NamedTuple):
    """A belief's adoption or retraction."""

    search: str
    time: str
    round: int
    change: str
    strength: float
    evidence: str
    failure: str | None


class BeliefHistory(NamedTuple):
    claim: str
    turns: list[Turn]
    """Oldest first."""

    @property
    def is_held(self) -> bool:
        return self.turns[-1].change == "adopted"

    @property
    def searches(self) -> int:
        return len({turn.search for turn in self.turns})

    @property
    def stability(self) -> float:
        """The share of its adoptions that no retraction followed."""
        changes = [turn.change for turn in self.turns]
        lost = sum(pair == ("adopted", "retracted") for pair in pairwise(changes))
        return 1 - lost / max(changes.count("adopted"), 1)


def record_search(
    snapshot: Snapshot, selection: "Selection", result: "Repair", summary: str
) -> Entry:
    events = [
        _Event(str(e.belief), e.round, e.change, e.strength, e.evidence, e.failure)
        for e in result.beliefs.events
    ]
    failures = [f"{f.test.id}: {f.outcome}" for f in result.failures[:_FAILURES_KEPT]]
    sections = [
        ("Tests", f"{shlex.join(['pytest', *selection.arguments])}, in {selection.folder}"),
        ("Failing", "\n".join(failures)),
        ("Tried", ", ".join(f"{n} {family}" for family, n in result.tried.most_common())),
        ("Notes", "\n".join(result.notes)),
    ]
    for number, patch in enumerate(result.patches, 1):
        sections.append((f"Patch {number}", "".join(edit.diff() for edit in patch.edits)))
        sections.append((f"Evidence for patch {number}", "\n".join(patch.evidence)))
    data = {"sections": sections, "beliefs": msgspec.to_builtins(events)}
    return open_log(snapshot).append(_KIND, summary, data)


def belief_histories(entries: list[Entry], words: str = "") -> list[BeliefHistory]:
    """Of the beliefs whose claim holds these words."""
    found: dict[str, list[Turn]] = {}
    for entry in entries:
        for e in _events_in(entry):
            if words.casefold() in e.belief.casefold():
                turn = Turn(
                    entry.id, entry.time, e.round, e.change, e.strength, e.evidence, e.failure
                )
                found.setdefault(e.belief, []).append(turn)
    return [BeliefHistory(claim, turns) for claim, turns in found.items()]


def _events_in(entry: Entry) -> list[_Event]:
    """None of a damaged entry, which must not hide the others."""
    try:
        return msgspec.convert(entry.data.get("beliefs", ()), list[_Event])
    except msgspec.ValidationError:
        return []
