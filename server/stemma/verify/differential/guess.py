"""Finding by trial the types of parameters that have no annotation and no example."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from stemma.verify.differential.boundaries import pairwise
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome
from stemma.verify.differential.plan import Plan
from stemma.verify.differential.shapes import Shape, choice

_INT, _STR = Shape("int"), Shape("str")
CANDIDATES = {
    "int": _INT,
    "str": _STR,
    "list[int]": Shape("list", (_INT,)),
    "dict[str, int]": Shape("dict", (_STR, _INT)),
    "list[str]": Shape("list", (_STR,)),
    "list[list[int]]": Shape("list", (Shape("list", (_INT,)),)),
    "list[tuple[str, int]]": Shape("list", (Shape("tuple", (_STR, _INT)),)),
    "bytes": Shape("bytes"),
    "Callable": choice(["lambda *args: args[0] if args else 0", "lambda *args: None"]),
}
_COMMON = 4
_TRIALS = 5
_MOST_NAMES = 6

Guesses = Mapping[str, str]


def guess(
    names: Sequence[str],
    plan_for: Callable[[Guesses], Plan],
    run: Callable[[list[Input]], list[Outcome]],
) -> Guesses:
    """First one type for all, and mixtures. Then another for each name in turn, if that helps."""
    scores: dict[tuple[Input, ...], float] = {}

    def score(guesses: Guesses) -> float:
        plan = plan_for(guesses)
        # The first input is all empty, which any type gets through.
        trials = () if plan.lacking else tuple(islice(plan.boundary_inputs(), 1, _TRIALS + 1))
        if trials not in scores:
            scores[trials] = sum(map(_worth, run(list(trials)))) / max(len(trials), 1)
        return scores[trials]

    def best(options: list[Guesses]) -> Guesses:
        perfect = (option for option in options if score(option) == 1)
        return next(perfect, None) or max(options, key=score)

    alike: list[Guesses] = [dict.fromkeys(names, candidate) for candidate in CANDIDATES]
    mixtures = pairwise([list(CANDIDATES)[:_COMMON]] * len(names))
    chosen = best([*alike, *(dict(zip(names, row, strict=True)) for row in mixtures)])
    for name in names[:_MOST_NAMES]:
        chosen = best([chosen, *({**chosen, name: candidate} for candidate in CANDIDATES)])
    return chosen


def _worth(outcome: Outcome) -> float:
    """A refusal that the project wrote shows that the value got as far as being judged."""
    if outcome.kind == "returned":
        return 1
    if outcome.kind == "unfit" or outcome.error in ("TypeError", "AttributeError"):
        return 0
    return 0.6 if outcome.is_deliberate or outcome.error == "AssertionError" else 0.1
