"""Whether enough was seen of a synthesized file to believe it. No objection is not enough."""

import re

from stemma.merge.result import Conflict
from stemma.resolve.attempt import Attempt
from stemma.resolve.checks.evidence import Check, Evidence
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.reach import is_only_added_to, is_only_documented
from stemma.resolve.checks.suites import tests_show
from stemma.resolve.drafts import Draft, place
from stemma.resolve.sides import SIDES, Side
from stemma.resolve.static import Parents
from stemma.resolve.static.names import Names
from stemma.syntax.outline import Symbol


def doubt(attempt: Attempt, draft: Draft, lab: Lab | None, evidence: Evidence) -> str | None:
    if lab is None:
        return "Both edits can be combined, but that has to be run: pass --trust."
    if evidence.suite.is_cut_short:
        return "Both edits can be combined, but the tests did not finish: raise --budget."
    if any(id.startswith(f"{draft.path}::") for id in evidence.suite.passed):
        return None
    parents, merged, is_one_way = attempt.parents, Names(attempt.files), len(draft.orders) == 1
    for dispute in draft.disputes:
        symbol = Symbol(draft.path, dispute.symbol)
        if is_one_way and any(is_only_documented(parents, side, symbol) for side in SIDES):
            continue
        checks = [check for check in evidence.checks if _covers(check, symbol, dispute, merged)]
        ran = [check for check in checks if check.status != "unchecked"]
        for side in [] if ran and is_one_way else _unseen(parents, symbol, ran):
            if not tests_show(lab, side, attempt.changed_tests(lab), evidence.suite.passed):
                why = checks[0].note if checks and not ran else f"nothing shows what {side} changed"
                return f"Both edits of {place(dispute.symbol)} can be combined, unchecked: {why}."
    return None


def _unseen(parents: Parents, symbol: Symbol, ran: list[Check]) -> list[Side]:
    """That the two orders agree means nothing unless both changes were at work."""
    unseen = [side for side in SIDES if not any(side in check.shown for check in ran)]
    # New code that shows nothing was not reached; rewritten code may be a refactoring.
    is_refactoring = len(unseen) == 1 and not is_only_added_to(parents, unseen[0], symbol)
    return [] if is_refactoring else unseen


def _covers(check: Check, disputed: Symbol, dispute: Conflict, merged: Names) -> bool:
    """A dispute outside any function is about the variables there, or what it names."""
    for symbol in (check.target.symbol, *check.target.causes):
        binding = merged.binding(*symbol)
        if binding and (binding.owner.path, binding.owner.qualname) == disputed:
            is_named = re.search(rf"\bdef {binding.name}\b", dispute.ours + dispute.theirs)
            if binding.kind == "variable" or is_named:
                return True
    return disputed in (check.target.symbol, *check.target.causes)
