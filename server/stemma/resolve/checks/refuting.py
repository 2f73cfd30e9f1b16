"""From a suspicious input to an objection: replayed, shrunk and judged again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from stemma.resolve.checks.endings import crashes, is_retyped_twice
from stemma.resolve.checks.evidence import Objection
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.checks.oracle import Oracle
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SIDES
from stemma.verify.differential import Function, Row

MOST_REPLAYS = 3
REPLAY_SECONDS = 5
_GROSS_SLOWDOWN = 10
_NOTICEABLE_SECONDS = 0.05


def wrong_outcome(lab: Lab, function: Function, target: Target, oracle: Oracle) -> Objection | None:
    subject = str(target.symbol)
    tried = {row.input: row for row in oracle.rows}

    def is_objected_to(row: Row) -> bool:
        tried[row.input] = row
        return bool(oracle.objection(row))

    for _ in range(MOST_REPLAYS):
        if not (row := _confirmed(lab, function, oracle.rows, is_objected_to)):
            break
        # Shrinking tries the input's neighbours, which may show a change that seemed missing.
        oracle = Oracle(list(tried.values()), target)
        if reason := oracle.objection(row):
            return Objection(subject, reason, target.paths, row)
    is_ruled_out = OTHER_ORDER in function.overlays and any(
        crashes(row, OTHER_ORDER) for row in oracle.rows
    )
    if is_ruled_out and not any(map(is_retyped_twice, oracle.rows)):
        return None
    if row := _confirmed(lab, function, oracle.rows, oracle.depends_on_order):
        reason = "The result depends on whose edit is applied first"
        return Objection(subject, reason, target.paths, row, is_about_order=True)
    return None


def too_slow(lab: Lab, function: Function, target: Target, rows: list[Row]) -> Objection | None:
    def is_gross(rows: Sequence[Row]) -> bool:
        merge, side = seconds_taken(rows)
        return merge > _GROSS_SLOWDOWN * side + _NOTICEABLE_SECONDS

    if not is_gross(rows):
        return None
    worst = sorted(rows, key=lambda row: -row.outcomes[MERGE].seconds)[:8]
    again = function.run([row.input for row in worst], max(lab.seconds, REPLAY_SECONDS))
    if not is_gross(again):
        return None
    reason = "The merge takes {:.3f} s where the slower side takes {:.3f} s".format(
        *seconds_taken(again)
    )
    return Objection(str(target.symbol), reason, target.paths, again[0])


def seconds_taken(rows: Sequence[Row]) -> tuple[float, float]:
    """Of the merge and of the slower side, on the inputs that all three answer."""
    timed = [r for r in rows if all(r.outcomes[v].kind == "returned" for v in (*SIDES, MERGE))]
    *sides, merge = (sum(row.outcomes[v].seconds for row in timed) for v in (*SIDES, MERGE))
    return merge, max(sides)


def _confirmed(
    lab: Lab, function: Function, rows: Sequence[Row], test: Callable[[Row], bool]
) -> Row | None:
    """The first finding that survives a replay, shrunk. One that outlasts the time stands."""
    suspects = sorted(filter(test, rows), key=lambda row: len(str(row.input)))
    for suspect in suspects[:MOST_REPLAYS]:
        replay = replace(lab, deadline=max(lab.deadline, time.monotonic() + REPLAY_SECONDS))
        if row := function.confirm(suspect.input, test, replay.seconds):
            return row
        if not replay.seconds:
            return suspect
    return None
