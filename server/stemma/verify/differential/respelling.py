"""Other ways to make a call, which show what one call in the usual spelling cannot."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from stemma.verify.differential.inputs import Argument, Input, Step


def respelled(given: Input) -> Iterator[Input]:
    """Twice, for what a call leaves behind. If it is public, all by position and all by name."""
    *earlier, last = given.steps
    yield replace(given, steps=(*earlier, last, last))
    if not last.signature.name.rpartition(".")[2].startswith("_"):
        for step in (_by_position(last), _by_name(last)):
            if step != last:
                yield replace(given, steps=(*earlier, step))


def _by_position(step: Step) -> Step:
    arguments = (
        _with_prefix(argument, "") if argument.parameter.place == place else argument
        for place, argument in enumerate(step.arguments)
    )
    return step._replace(arguments=tuple(arguments))


def _by_name(step: Step) -> Step:
    arguments = (
        a if a.parameter.place is None else _with_prefix(a, f"{a.parameter.name}=")
        for a in step.arguments
    )
    return step._replace(arguments=tuple(arguments))


def _with_prefix(argument: Argument, prefix: str) -> Argument:
    """It is no longer optional, or shrinking would shift the others into its place."""
    parameter = structs.replace(argument.parameter, prefix=prefix, is_optional=False)
    return argument._replace(parameter=parameter)
