"""Running one function of base, ours, theirs and the merge on the same inputs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from stemma.resolve.checks.evidence import OUT_OF_TIME, Check
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import (
    MERGE,
    OTHER_ORDER,
    PARENTS,
    differ,
    fields,
    fits,
    is_telling,
)
from stemma.resolve.checks.oracle import Oracle
from stemma.resolve.checks.refuting import (
    MOST_REPLAYS,
    REPLAY_SECONDS,
    seconds_taken,
    too_slow,
    wrong_outcome,
)
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SIDES
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Found, Function, Input, Row, Seen, Versions
from stemma.verify.provers import Z3, Equivalent, MergeHolds, prove

_GLANCE = 12
_FEWEST_INPUTS = 20
_HARDER = 4
"""How many times the usual inputs are tried, if a synthesis has not shown both changes."""
_MOST_SEQUENCES = 24
_EXAMPLES_OF_A_KIND = 2


def prepared(lab: Lab, versions: Versions, target: Target, seen: Seen) -> Function | str:
    """The function, ready to run in every version, or why it cannot be."""
    # Types are guessed by what works, and in a broken merge nothing does.
    first = _function(lab, versions, target, seen, MERGE)
    if isinstance(first, str) or not first.guesses or _works(lab, first):
        return first
    second = _function(lab, versions, target, seen, target.author or "ours")
    return first if isinstance(second, str) else second


def _function(
    lab: Lab, versions: Versions, target: Target, seen: Seen, like: str
) -> Function | str:
    try:
        function = versions.function(target.symbol, seen, like, lab.seconds / 2, target.origins)
    except CannotRun as error:
        return error.reason
    if all(side in function.missing for side in SIDES):
        return function.missing[target.author or "ours"]
    return function.under_scrutiny()


def glance(lab: Lab, function: Function, target: Target) -> Check:
    """On a few inputs, unless one of them gives cause for more."""
    inputs = islice(function.plan.inputs(2 * _GLANCE), _GLANCE)
    rows, found = _survey(lab.for_share(0.5), function, inputs)
    oracle = Oracle(rows, target)
    if _is_suspect(oracle):
        return check(lab, function, target)
    return _summary(function, target, oracle, found, is_cut_short=not rows)


def check(lab: Lab, function: Function, target: Target) -> Check:
    rows, found = _survey(survey := lab.for_share(0.75), function, function.plan.inputs(lab.inputs))
    is_cut_short = not survey.seconds and len(rows) < _FEWEST_INPUTS
    is_proved, solved = _solve(lab.for_share(0.4), function)
    rows += solved + function.run(_longer_sequences(rows), lab.seconds / 3)
    oracle = Oracle(rows, target)
    if _needs_more(function, target, oracle):
        more = islice(function.plan.inputs(_HARDER * lab.inputs), lab.inputs, None)
        rows += _survey(lab.for_share(0.5), function, more)[0]
        oracle = Oracle(rows, target)
    if plainer := [plain for row in filter(oracle.objection, rows) for plain in _plainer(row)]:
        rows += function.run(plainer[: 4 * MOST_REPLAYS], lab.seconds / 3)
        oracle = Oracle(rows, target)
    summary = _summary(function, target, oracle, found, is_cut_short=is_cut_short)
    objection = wrong_outcome(lab, function, target, oracle)
    if objection := objection or too_slow(lab, function, target, rows):
        return replace(summary, status="refuted", note="", objection=objection)
    return replace(summary, status="proved", note="") if is_proved else summary


def _is_suspect(oracle: Oracle) -> bool:
    return any(oracle.objection(row) or oracle.depends_on_order(row) for row in oracle.rows)


def _needs_more(function: Function, target: Target, oracle: Oracle) -> bool:
    """That two orders agree says little until an input has shown each change."""
    is_two_way = target.is_disputed and OTHER_ORDER in function.overlays
    return is_two_way and not all(map(oracle.shows, SIDES)) and not _is_suspect(oracle)


def _summary(
    function: Function, target: Target, oracle: Oracle, found: Found, *, is_cut_short: bool
) -> Check:
    ran = sum(map(_is_compared, oracle.rows))
    failures = (f": it {row.outcomes[MERGE]} on `{row.input}`" for row in oracle.rows)
    note = "" if ran else "no input gave results to compare" + next(failures, "")
    note = OUT_OF_TIME if is_cut_short else note
    return Check(
        target,
        "unchecked" if note else "tested",
        note,
        inputs=ran,
        unstable=tuple(sorted(found.unstable)),
        seconds=seconds_taken(oracle.rows),
        shown=frozenset(filter(oracle.shows, SIDES)),
        examples=tuple(_examples(oracle)),
        is_strict=oracle.is_strict,
        function=function,
    )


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


def _works(lab: Lab, function: Function) -> bool:
    inputs = islice(function.plan.boundary_inputs(), 1, 4)
    return bool(_survey(lab.for_share(0.5), function.only([MERGE]), inputs)[1].ran)


def _survey(lab: Lab, function: Function, inputs: Iterable[Input]) -> tuple[list[Row], Found]:
    rows: dict[Input, Row] = {}

    def note(row: Row) -> bool:
        rows[row.input] = row  # A row that is run again comes back with its noise masked.
        return False

    found = function.find_among(inputs, note, lab.seconds)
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
    return verdicts[0].status == "proved", function.run(inputs, REPLAY_SECONDS)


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


def _is_compared(row: Row) -> bool:
    versions = [version for version in (*SIDES, MERGE) if fits(row, version)]
    has_result = any(row.outcomes[version].kind == "returned" for version in versions)
    return has_result and MERGE in versions[1:] and any(fields(row, versions))


def _examples(oracle: Oracle) -> Iterator[Row]:
    """The shortest few inputs of each kind: by who changes the outcome, and how it ends."""
    kinds: dict[object, list[Row]] = {}
    for row in sorted(filter(_is_compared, oracle.rows), key=lambda row: len(str(row.input))):
        is_whole = fits(row, *PARENTS)
        is_changed = is_whole and any(differ(row, "base", side) for side in SIDES)
        changes = {field.change for field in fields(row, PARENTS)} if is_changed else set()
        outcome = row.outcomes[MERGE]
        if outcome.kind == "returned" or outcome.is_deliberate:
            fitting = tuple(fits(row, side) for side in SIDES)
            kinds.setdefault((frozenset(changes), fitting, outcome.kind), []).append(row)
    return (row for rows in kinds.values() for row in rows[:_EXAMPLES_OF_A_KIND])
