"""Finding by trial the types of parameters that have no annotation and no example."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, islice

from stemma.verify.differential.boundaries import pairwise
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome
from stemma.verify.differential.plan import Plan
from stemma.verify.differential.shapes import Shape, choice

Guesses = Mapping[str, str]
Run = Callable[[list[Input]], list[Outcome]]

_INT, _STR = Shape("int"), Shape("str")
_CANDIDATES = {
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
_MOST_TRIES = 60
_MOST_TRIES_FOR_A_HELPER = 12


def guess(plan: Plan, run: Run) -> tuple[Plan, Guesses]:
    """The plan with its open types filled in, and the guesses for the call under study."""
    called = plan.trial_of(plan.called)
    guesses = own = _best_guesses(called, {}, run, _MOST_TRIES)
    for helper in map(plan.trial_of, plan.methods_with_open_names):
        guesses = {**guesses, **_best_guesses(helper, guesses, run, _MOST_TRIES_FOR_A_HELPER)}
        if not own.keys().isdisjoint(helper.open_names) and not _score(helper, guesses, run):
            # The function may take anything for a name that its helper is picky about.
            other = {**guesses, **_best_guesses(helper, {}, run, _MOST_TRIES_FOR_A_HELPER)}
            if _score(helper, other, run) and _score(called, other, run) >= _score(
                called, own, run
            ):
                guesses = other
    return plan.with_types(_shapes(guesses)), {name: guesses[name] for name in own}


def _best_guesses(plan: Plan, known: Guesses, run: Run, most_tries: int) -> Guesses:
    """First one type for all, and mixtures. Then another for each name in turn, if that helps."""
    if not (names := [name for name in plan.open_names if name not in known]):
        return {}
    scores: dict[tuple[str, ...], float] = {}

    def score(guesses: Guesses) -> float:
        if (key := tuple(guesses.values())) not in scores and len(scores) < most_tries:
            scores[key] = _score(plan, {**known, **guesses}, run)
        return scores.get(key, 0)

    def best(options: Iterable[Guesses]) -> Guesses:
        tried = []
        for option in options:
            if score(option) == 1:
                return option
            tried.append(option)
        return max(tried, key=score)

    alike = (dict.fromkeys(names, candidate) for candidate in _CANDIDATES)
    mixtures = pairwise([list(_CANDIDATES)[:_COMMON]] * len(names))
    chosen = best(chain(alike, (dict(zip(names, row, strict=True)) for row in mixtures)))
    for name in names[:_MOST_NAMES]:
        chosen = best([chosen, *({**chosen, name: candidate} for candidate in _CANDIDATES)])
    return chosen


def _score(plan: Plan, guesses: Guesses, run: Run) -> float:
    typed = plan.with_types(_shapes(guesses))
    # The first input is all empty, which any type gets through.
    inputs = [] if typed.lacking else list(islice(typed.boundary_inputs(), 1, _TRIALS + 1))
    return sum(map(_worth, run(inputs))) / max(len(inputs), 1)


def _shapes(guesses: Guesses) -> dict[str, Shape]:
    return {name: _CANDIDATES[candidate] for name, candidate in guesses.items()}


def _worth(outcome: Outcome) -> float:
    """A refusal that the project wrote shows that the value got as far as being judged."""
    if outcome.kind == "returned" and not outcome.error:
        return 1
    if outcome.kind == "unfit" or outcome.error in ("TypeError", "AttributeError"):
        return 0
    return 0.6 if outcome.is_deliberate or outcome.error == "AssertionError" else 0.1
