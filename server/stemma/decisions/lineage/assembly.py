"""From the steps of a definition and the stories of their commits to its versions."""

import math
import re
from collections.abc import Collection, Sequence

from stemma.decisions.confidence import WINDOW, confidence_of
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.lineage.steps import Step, Trace
from stemma.decisions.stories.telling import brief_story, story_of
from stemma.decisions.versions import Lineage, Reason, Story, Version
from stemma.git.forge import Forge
from stemma.git.log import Log
from stemma.syntax.outline import Symbol

_NAMES_REVERTED = re.compile(
    r"\b(?:revert|back(?:ed)? ?out|undo)\w*\b.{0,30}?\b([0-9a-f]{7,64})\b", re.I
)
_SAYS_REVERT = re.compile(r"\b(?:revert|back(?:ed)? ?out|roll(?:ed)? ?back|undo|restore)", re.I)
_REASON_WEIGHTS = {
    Reason.SECURITY_REVIEW: 2.0,
    Reason.DESIGN_DECISION: 1.3,
    Reason.ARCHITECTURE_CHANGE: 1.3,
    Reason.LEARNING: 1.3,
    Reason.BUG_DISCOVERY: 1.2,
    Reason.PERFORMANCE_INSIGHT: 1.2,
    Reason.REQUIREMENTS_CHANGE: 0.7,
    Reason.REFACTORING: 0.25,
}


def assemble(
    archive: Archive, symbol: Symbol, trace: Trace, forge: Forge | None, ignored: Collection[str]
) -> Lineage:
    """`ignored` are the commits that count as cosmetic whatever they did."""
    versions: list[Version] = []
    decided: list[int] = []
    steps = _without_repeats(trace.steps[::-1], archive.log)
    for step in steps:
        commit, change = archive.log.commit(step.commit_id), step.change
        if change == "created" and decided:
            change = "behaviour"  # Two branches each made it.
        if change == "behaviour" and commit.id in ignored:
            change = "moved" if step.former else "cosmetic"
        if change in ("created", "behaviour"):
            story = story_of(archive, commit, forge, step.symbol.name, step.names)
        else:
            story = brief_story(commit, forge)
        version = Version(
            commit=commit,
            change=change,
            symbol=step.symbol,
            former=step.former,
            behaviour=step.behaviour,
            digest=step.digest,
            docstring=step.docstring,
            edits_docstring=step.edits_docstring,
            only_members=step.only_members,
            details=step.details,
            story=story,
            reason=Reason.INITIAL_CREATION if change == "created" else story.reason,
            scope=story.scope or ("module" if step.details or change == "created" else "local"),
        )
        if version.is_decision:
            weight = _weight(step, story, archive.log.breadth(commit.id))
            version = version._replace(weight=weight)
            named = _NAMES_REVERTED.findall(commit.message)
            for index in reversed(decided):
                tried = versions[index]
                if not tried.reverted_by and _undoes(version, step, named, tried, steps[index]):
                    versions[index] = tried._replace(reverted_by=commit)
                    version = version._replace(reverts=tried.commit)
                    break
            decided.append(len(versions))
        versions.append(version._replace(number=len(decided)))
        recent = [versions[index] for index in reversed(decided[-WINDOW:])]
        versions[-1] = versions[-1]._replace(confidence=confidence_of(recent))
    return Lineage(symbol, tuple(reversed(versions)), trace.cut)


def _without_repeats(steps: Sequence[Step], log: Log) -> list[Step]:
    """A backport, or a branch that was both rebased and merged, makes one change twice."""
    kept: list[Step] = []
    made: dict[tuple[str, str], str] = {}
    for step in steps:
        earlier = step.commit_id
        if step.change in ("created", "behaviour"):
            earlier = made.setdefault((step.former_behaviour, step.behaviour), step.commit_id)
        if log.is_ancestor(earlier, step.commit_id):
            kept.append(step)
    return kept


def _undoes(
    version: Version, step: Step, named: Sequence[str], tried: Version, tried_step: Step
) -> bool:
    """By its message, or by bringing back the very behaviour that the other commit replaced."""
    if tried.change == "created" or tried.reverts:
        return False
    commit = version.commit
    if any(map(tried.commit.id.startswith, named)):
        return True
    if commit.message.startswith('Revert "') and commit.subject[8:].startswith(
        f'{tried.commit.subject}"'
    ):
        return True
    if (step.former_behaviour, step.behaviour) != (tried.behaviour, tried_step.former_behaviour):
        return False
    # Otherwise it is a workaround that served its time, or a slip within one piece of work.
    days = (commit.time - tried.commit.time) / 86400
    return bool(_SAYS_REVERT.search(commit.message)) or 1 <= days <= 365


def _weight(step: Step, story: Story, breadth: int) -> float:
    """High for a focused, explained change of which much is left in today's code."""
    substance = 0.1 + math.sqrt(step.share) + 0.15 * bool(step.details)
    told = 1 + 0.6 * bool(story.rationale) + 0.2 * bool(story.references)
    focus = 1 / (1 + max(breadth - 5, 0) / 15)
    return round(substance * told * focus * _REASON_WEIGHTS.get(story.reason, 1), 3)
