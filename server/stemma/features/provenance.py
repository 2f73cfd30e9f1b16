"""What each search believed, on what evidence, and what it gave up."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from stemma.features.snapshot import Snapshot
from stemma.features.undo import open_log
from stemma.store.log import Entry

if TYPE_CHECKING:
    from stemma.synthesis.repair import Repair

_KIND = "search"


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
        return 1 - lost / changes.count("adopted")


def record_search(snapshot: Snapshot, result: "Repair", summary: str) -> Entry:
    events = [
        event._asdict() | {"belief": str(event.belief), "aspect": event.belief.aspect}
        for event in result.beliefs.events
    ]
    sections = [
        ("Failing", "\n".join(f"{f.test.id}: {f.outcome}" for f in result.failures)),
        ("Tried", ", ".join(f"{n} {family}" for family, n in result.tried.most_common())),
        *(
            (f"Patch {number}", "".join(e.diff() for e in patch.edits) + "\n".join(patch.evidence))
            for number, patch in enumerate(result.patches, 1)
        ),
    ]
    return open_log(snapshot).append(_KIND, summary, {"sections": sections, "beliefs": events})


def belief_histories(entries: list[Entry], words: str = "") -> list[BeliefHistory]:
    """Of the beliefs whose claim holds these words."""
    found: dict[str, list[Turn]] = {}
    for entry in entries:
        for event in entry.data["beliefs"] if entry.kind == _KIND else ():
            if words.casefold() in event["belief"].casefold():
                turn = Turn(entry.id, entry.time, *(event[key] for key in Turn._fields[2:]))
                found.setdefault(event["belief"], []).append(turn)
    return [BeliefHistory(claim, turns) for claim, turns in found.items()]
