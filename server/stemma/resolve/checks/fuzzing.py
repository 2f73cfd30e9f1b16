"""Running one function of base, ours, theirs and the merge on the same inputs."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from stemma.resolve.checks.endings import crashes, is_retyped_twice
from stemma.resolve.checks.evidence import Check, Objection
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER, PARENTS, fields, fits, is_telling
from stemma.resolve.checks.oracle import Oracle
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SIDES
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Found, Function, Input, Row, Seen, Versions
from stemma.verify.provers import Z3, Equivalent, MergeHolds, prove

_FEWEST_INPUTS = 20
_MOST_SEQUENCES = 24
_MOST_REPLAYS = 3
_REPLAY_SECONDS = 5
_EXAMPLES_OF_A_KIND = 2
_GROSS_SLOWDOWN = 10
_NOTICEABLE_SECONDS = 0.05


def check(lab: Lab, versions: Versions, target: Target, seen: Seen) -> Check:
    first = _check(lab, versions, target, seen, like=MERGE)
    if first.status != "unchecked" or not (first.function and first.function.guesses):
        return first
    # Types are guessed by what works, and in a broken merge nothing does.
    second = _check(lab, versions, target, seen, like=target.author or "ours")
    return first if second.status == "unchecked" else second


def _check(lab: Lab, versions: Versions, target: Target, seen: Seen, like: str) -> Check:
    try:
        function = versions.function(target.symbol, seen, like, lab.seconds / 2, target.origins)
    except CannotRun as error:
        return Check(target, "unchecked", error.reason)
    if all(side in function.missing for side in SIDES):
        return Check(target, "unchecked", function.missing[target.author or "ours"])
    rows, found = _survey(survey := lab.for_share(0.75), function)
    is_cut_short = not survey.seconds and len(rows) < _FEWEST_INPUTS
    is_proved, solved = _solve(lab.for_share(0.4), function)
    rows += solved + function.run(_longer_sequences(rows), lab.seconds / 3)
    oracle = Oracle(rows, target)
    if plainer := [plain for row in filter(oracle.objection, rows) for plain in _plainer(row)]:
        rows += function.run(plainer[: 4 * _MOST_REPLAYS], lab.seconds / 3)
        oracle = Oracle(rows, target)
    objection = _objection(lab, function, target, oracle) or _too_slow(lab, function, target, rows)
    ran = sum(map(_is_compared, oracle.rows))
    checked = Check(
        target,
        "refuted" if objection else "proved" if is_proved else "tested",
        inputs=ran,
        objection=objection,
        unstable=tuple(sorted(found.unstable)),
        seconds=_seconds(oracle.rows),
        shown=frozenset(filter(oracle.shows, SIDES)),
        examples=tuple(_examples(oracle)),
        is_strict=oracle.is_strict,
        function=function,
    )
    if objection or is_proved or (ran and not is_cut_short):
        return checked
    failed = (f"`{row.input}` {row.outcomes[MERGE]}" for row in rows if not _is_compared(row))
    note = "the time ran out" if is_cut_short else next(failed, "no input could be compared")
    return replace(checked, status="unchecked", note=note)


def disagreement(lab: Lab, versions: Versions, symbol: Symbol) -> Row | None:
    """The smallest input that the sides change in different ways."""

    def is_disputed(row: Row) -> bool:
        is_whole = fits(row, *PARENTS) and is_telling(row)
        return is_whole and any(field.change == "both" for field in fields(row, PARENTS))

    try:
        function = versions.function(symbol, like="base", seconds=lab.seconds / 2)
    except CannotRun:
        return None
    return function.find(is_disputed, lab.inputs, lab.seconds).row


def _survey(lab: Lab, function: Function) -> tuple[list[Row], Found]:
    rows: dict[Input, Row] = {}

    def note(row: Row) -> bool:
        rows[row.input] = row  # A row that is run again comes back with its noise masked.
        return False

    found = function.find(note, lab.inputs, lab.seconds)
    return list(rows.values()), found


def _solve(lab: Lab, function: Function) -> tuple[bool, list[Row]]:
    """Whether Z3 proves the rule, and the inputs that it finds where fuzzing may not."""
    if function.missing:
        return False, []
    pairs: list[tuple[str, str]] = [("base", side) for side in SIDES]
    pairs += [(MERGE, OTHER_ORDER)] * (OTHER_ORDER in function.overlays)
    claims = [MergeHolds(function, *PARENTS, MERGE), *(Equivalent(function, *p) for p in pairs)]
    verdicts = [prove(claims[0], lab.job, lab.seconds / 2, (Z3,))]
    if verdicts[0].status != "unknown":
        verdicts += [prove(claim, lab.job, lab.seconds / 2, (Z3,)) for claim in claims[1:]]
    inputs = [verdict.counterexample.input for verdict in verdicts if verdict.counterexample]
    return verdicts[0].status == "proved", function.run(inputs, _REPLAY_SECONDS)


def _longer_sequences(rows: Sequence[Row]) -> list[Input]:
    """Each other method before one that only a side has, since that may need state to act on."""
    pairs = [row for row in reversed(rows) if len(row.input.steps) == 2]
    openings = {row.input.steps[0].signature.name: row for row in pairs}.values()
    new = [row.input for row in openings if not fits(row, "base")]
    firsts = [row.input.steps[0] for row in openings]
    longer = (replace(one, steps=(first, *one.steps)) for one in new for first in firsts)
    return list(islice(longer, _MOST_SEQUENCES))


def _plainer(row: Row) -> Iterator[Input]:
    """The input without what only one side takes, which shows what the other side does to it."""
    if not fits(row, *PARENTS):
        *earlier, last = row.input.steps
        needed = tuple(a for a in last.arguments if not a.parameter.is_optional)
        yield replace(row.input, steps=(last,))
        yield replace(row.input, steps=(*earlier, last._replace(arguments=needed)))


def _objection(lab: Lab, function: Function, target: Target, oracle: Oracle) -> Objection | None:
    subject = str(target.symbol)
    tried = {row.input: row for row in oracle.rows}

    def is_objected_to(row: Row) -> bool:
        tried[row.input] = row
        return bool(oracle.objection(row))

    for _ in range(_MOST_REPLAYS):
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


def _confirmed(
    lab: Lab, function: Function, rows: Sequence[Row], test: Callable[[Row], bool]
) -> Row | None:
    """The first finding that survives a replay, shrunk. One that outlasts the time stands."""
    suspects = sorted(filter(test, rows), key=lambda row: len(str(row.input)))
    for suspect in suspects[:_MOST_REPLAYS]:
        replay = replace(lab, deadline=max(lab.deadline, time.monotonic() + _REPLAY_SECONDS))
        if row := function.confirm(suspect.input, test, replay.seconds):
            return row
        if not replay.seconds:
            return suspect
    return None


def _is_compared(row: Row) -> bool:
    versions = [version for version in (*SIDES, MERGE) if fits(row, version)]
    has_result = any(row.outcomes[version].kind == "returned" for version in versions)
    return has_result and MERGE in versions[1:] and any(fields(row, versions))


def _seconds(rows: Sequence[Row]) -> tuple[float, float]:
    """Of the merge and of the slower side, on the inputs that all three answer."""
    timed = [r for r in rows if all(r.outcomes[v].kind == "returned" for v in (*SIDES, MERGE))]
    *sides, merge = (sum(row.outcomes[v].seconds for row in timed) for v in (*SIDES, MERGE))
    return merge, max(sides)


def _too_slow(lab: Lab, function: Function, target: Target, rows: list[Row]) -> Objection | None:
    def is_gross(rows: Sequence[Row]) -> bool:
        merge, side = _seconds(rows)
        return merge > _GROSS_SLOWDOWN * side + _NOTICEABLE_SECONDS

    if not is_gross(rows):
        return None
    worst = sorted(rows, key=lambda row: -row.outcomes[MERGE].seconds)[:8]
    again = function.run([row.input for row in worst], max(lab.seconds, _REPLAY_SECONDS))
    if not is_gross(again):
        return None
    reason = "The merge takes {:.3f} s where the slower side takes {:.3f} s".format(
        *_seconds(again)
    )
    return Objection(str(target.symbol), reason, target.paths, again[0])


def _examples(oracle: Oracle) -> Iterator[Row]:
    """The shortest few inputs of each kind: by who changes the outcome, and how it ends."""
    kinds: dict[object, list[Row]] = {}
    for row in sorted(filter(_is_compared, oracle.rows), key=lambda row: len(str(row.input))):
        is_whole = fits(row, *PARENTS)
        changes = {field.change for field in fields(row, PARENTS)} if is_whole else set()
        outcome = row.outcomes[MERGE]
        if outcome.kind == "returned" or outcome.is_deliberate:
            fitting = tuple(fits(row, side) for side in SIDES)
            kinds.setdefault((frozenset(changes), fitting, outcome.kind), []).append(row)
    return (row for rows in kinds.values() for row in rows[:_EXAMPLES_OF_A_KIND])
