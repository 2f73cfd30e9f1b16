"""Hypothesis draws source for values here, since the project's interpreter may not have it."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from stemma.core.folders import cache_folder
from stemma.verify.differential.boundaries import Constants, collection_source
from stemma.verify.differential.inputs import Input, Step, call_source, step_of
from stemma.verify.differential.shapes import Description, Parameter, Shape, Signature

T = TypeVar("T")

_BATCH = 50
_LONGEST = 6
_EARLIER_CALLS = 4
_CHARACTERS = "abcABZ019 _-.,:/%'\"\\\n\r\téß字²"


def drawn_inputs(plan: Description, constants: Constants) -> Iterator[list[Input]]:
    """Batch after batch, without end."""
    set_hypothesis_home_dir(cache_folder() / "hypothesis")  # Or it would write in the work tree.
    steps = _step(plan.called, constants).map(lambda step: (step,))
    if plan.methods:
        any_step = st.one_of([_step(method, constants) for method in plan.methods])
        earlier = st.lists(any_step, max_size=_EARLIER_CALLS)
        steps = st.builds(lambda first, last: (*first, *last), earlier, steps)
    receivers = _values(plan.receiver, constants) if plan.receiver else st.none()
    inputs = st.builds(partial(Input, known_imports=plan.imports), steps, receivers)
    for seed in count():
        yield _draw(inputs, seed)


def _draw(inputs: st.SearchStrategy[Input], seed: int) -> list[Input]:
    drawn: list[Input] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=_BATCH,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(inputs)
    def collect(given: Input) -> None:
        drawn.append(given)

    collect()
    return drawn


def _step(signature: Signature, constants: Constants) -> st.SearchStrategy[Step]:
    return _arguments(signature.parameters, constants).map(partial(step_of, signature))


def _arguments(
    parameters: Sequence[Parameter], constants: Constants
) -> st.SearchStrategy[tuple[str | None, ...]]:
    """However many options there are, a call gives about two of them."""
    odds = max(2, sum(p.is_optional for p in parameters) // 2)

    def argument(parameter: Parameter) -> st.SearchStrategy[str | None]:
        values = _values(parameter.shape, constants)
        if not parameter.is_optional:
            return values
        is_given = st.sampled_from([False] * (odds - 1) + [True])
        return is_given.flatmap(lambda given: values if given else st.none())

    return st.tuples(*map(argument, parameters))


@lru_cache(maxsize=256)
def _values(shape: Shape, constants: Constants) -> st.SearchStrategy[str]:
    inner = [_values(part, constants) for part in shape.of]
    match shape.kind:
        case "bool":
            return st.booleans().map(repr)
        case "int":
            sizes = [st.integers(-size, size) for size in (1000, 2**70)]
            return _or_known(
                st.one_of(st.integers(-3, 12), st.integers(0, 200), *sizes), constants.ints
            ).map(repr)
        case "float":
            cents = st.integers(-10_000, 100_000).map(lambda number: number / 100)
            floats = st.one_of(cents, st.floats(-10, 10), st.floats())
            return _or_known(floats, constants.floats).map(_float_source)
        case "str":
            pieces = _or_known(st.text(_CHARACTERS, max_size=4), constants.strings)
            joined = st.lists(pieces, max_size=4).map("".join)
            return _or_known(st.one_of(pieces, joined).map(repr), constants.long_texts)
        case "bytes":
            return _or_known(st.binary(max_size=_LONGEST), constants.blobs).map(repr)
        case "union":
            return st.one_of(inner)
        case "tuple":
            return st.tuples(*inner).map(partial(collection_source, "tuple"))
        case "list" | "set" | "dict":
            items = st.tuples(*inner).map(": ".join)
            return st.lists(items, max_size=_LONGEST).map(partial(collection_source, shape.kind))
        case "call":
            rows = _arguments(shape.parameters, constants)
            return rows.map(
                lambda r: call_source(shape.name, zip(shape.parameters, r, strict=True))
            )
    return st.sampled_from(shape.options)


def _or_known(values: st.SearchStrategy[T], known: Sequence[T]) -> st.SearchStrategy[T]:
    return values | st.sampled_from(known) if known else values


def _float_source(number: float) -> str:
    return repr(number) if math.isfinite(number) else f"float('{number}')"
