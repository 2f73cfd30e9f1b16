"""How far the last decisions about a symbol can be trusted."""

from collections.abc import Sequence

from stemma.decisions.versions import Reason, Version

WITH_RECORD = 0.9
WITH_RATIONALE = 0.75
UNEXPLAINED = 0.65
CONFIRMED = 0.15
WINDOW = 5
ADJUSTMENTS = {
    Reason.TEAM_INPUT: 0.15,
    Reason.RETRIEVAL_ENHANCEMENT: 0.1,
    Reason.LEARNING: 0.1,
    Reason.ARCHITECTURE_CHANGE: -0.05,
    Reason.BUG_DISCOVERY: -0.15,
}


def confidence_of(
    decisions: Sequence[Version], has_record: bool = False, recent_from: int = 0
) -> float:
    """From decisions, newest first. A trailer's figure replaces all that came before it.

    Code that has run without trouble since `recent_from` has lived down its earlier bugs.
    """
    recent = decisions[:WINDOW]
    explained = any(version.story.rationale for version in recent)
    start = WITH_RECORD if has_record else WITH_RATIONALE if explained else UNEXPLAINED
    moved = 0.0
    for version in recent:
        if version.story.confidence is not None:
            start = version.story.confidence
            break
        step = ADJUSTMENTS.get(version.reason, 0)
        moved += step if step > 0 or version.commit.time >= recent_from else 0
    return round(min(max(start + moved, 0), 1), 2)


def confirmed_confidence(figure: float, since: Sequence[Version]) -> float:
    """A confirmation answers for all before it, until the decisions since push it out of view."""
    later = [version for version in since if version.is_decision]
    if len(later) >= WINDOW or any(version.story.confidence is not None for version in later):
        return figure
    afresh = WITH_RATIONALE + sum(ADJUSTMENTS.get(version.reason, 0) for version in later)
    return round(min(max(figure + CONFIRMED, afresh), 1), 2)
