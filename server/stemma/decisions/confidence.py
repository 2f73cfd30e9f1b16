"""How far the last decisions about a symbol can be trusted."""

from collections.abc import Sequence

from stemma.decisions.versions import Reason, Version

WITH_RECORD = 0.9
WITH_RATIONALE = 0.75
UNEXPLAINED = 0.65
CONFIRMED = 0.15
WINDOW = 5
SETBACKS = Reason.BUG_DISCOVERY, Reason.ARCHITECTURE_CHANGE
_BUG = 0.15
_NEW_ARCHITECTURE = 0.05
_GAINS = {Reason.TEAM_INPUT: 0.15, Reason.RETRIEVAL_ENHANCEMENT: 0.1, Reason.LEARNING: 0.1}


def confidence_of(
    decisions: Sequence[Version], has_record: bool = False, recent_from: int = 0
) -> float:
    """From decisions, newest first. A trailer's figure replaces all that came before it."""
    last = decisions[:WINDOW]
    explained = any(version.story.rationale for version in last)
    start = WITH_RECORD if has_record else WITH_RATIONALE if explained else UNEXPLAINED
    for index, version in enumerate(last):
        if version.story.confidence is not None:
            start, last = version.story.confidence, last[:index]
            break
    return round(min(max(start + _moved_by(last, recent_from), 0), 1), 2)


def confirmed_confidence(figure: float, since: Sequence[Version]) -> float:
    """A confirmation answers for all before it, until the decisions since push it out of view."""
    later = [version for version in since if version.is_decision]
    if len(later) >= WINDOW or any(version.story.confidence is not None for version in later):
        return figure
    return round(min(max(figure + CONFIRMED, WITH_RATIONALE + _moved_by(later, 0)), 1), 2)


def lowest_after(setbacks: int) -> float:
    """The least that this many recent ones can leave, unless a trailer states a figure."""
    return round(UNEXPLAINED - max(_BUG * (setbacks - 1), _NEW_ARCHITECTURE * setbacks), 2)


def bug_fixes(decisions: Sequence[Version], recent_from: int) -> list[Version]:
    """One for each pull request. Code that has run without trouble has lived down its old bugs."""
    fixes = {
        version.story.merge or version.commit.id: version
        for version in decisions
        if version.reason == Reason.BUG_DISCOVERY and version.commit.time >= recent_from
    }
    return list(fixes.values())


def _moved_by(decisions: Sequence[Version], recent_from: int) -> float:
    """Any code needs a fix now and then, so only those after the first count."""
    gains = sum(_GAINS.get(version.reason, 0) for version in decisions)
    repeats = max(len(bug_fixes(decisions, recent_from)) - 1, 0)
    upheavals = sum(
        version.reason == Reason.ARCHITECTURE_CHANGE and version.commit.time >= recent_from
        for version in decisions
    )
    return gains - _BUG * repeats - _NEW_ARCHITECTURE * upheavals
