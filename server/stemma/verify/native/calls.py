"""The calls that a Python function makes into C, and where their arguments come from."""

import ast
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import Struct

from stemma.verify.differential import Input

Witness = Sequence[int | str | None]
"""A value for each C parameter. Bytes are written as Latin-1."""


class CType(Struct, frozen=True):
    kind: Literal["int", "bytes", "other"]
    bits: int = 0
    is_signed: bool = False


class CFunction(Struct, frozen=True):
    name: str
    library: str
    offset: int
    """From the start of the library in memory."""
    parameters: tuple[CType, ...]


@dataclass
class Usage:
    """How one C function was called for each of some inputs."""

    function: CFunction
    samples: list[tuple[Input, Witness]] = field(default_factory=list)

    @property
    def lengths(self) -> dict[int, int]:
        """For each parameter that always held the length of another, the place of that one."""
        places = range(len(self.function.parameters))
        return {
            length: buffer
            for length in places
            for buffer in places
            if all(isinstance(b := v[buffer], str) and v[length] == len(b) for _, v in self.samples)
        }

    @property
    def constants(self) -> dict[int, int]:
        """The numbers that never varied, which a witness had better keep."""
        first = self.samples[0][1]
        return {
            place: value
            for place, value in enumerate(first)
            if isinstance(value, int) and all(seen[place] == value for _, seen in self.samples)
        }

    def input_for(self, witness: Witness) -> Input:
        """A sample, with the witness in each argument that the function hands on unchanged."""
        given = max(self.samples, key=lambda sample: len(sample[0].steps[-1].arguments))[0]
        *earlier, last = given.steps
        arguments = []
        for argument in last.arguments:
            for place, value in enumerate(witness):
                if self._is_handed_on(argument.parameter.name, place):
                    is_text = isinstance(value, str) and argument.source.startswith("b")
                    source = repr(str(value).encode("latin-1") if is_text else value)
                    argument = argument._replace(source=source)
                    break
            arguments.append(argument)
        return replace(given, steps=(*earlier, last._replace(arguments=tuple(arguments))))

    def _is_handed_on(self, name: str, place: int) -> bool:
        pairs = [
            (_as_in_c(argument.source), values[place])
            for given, values in self.samples
            for argument in given.steps[-1].arguments
            if argument.parameter.name == name
        ]
        return all(ours == theirs is not None for ours, theirs in pairs)


def _as_in_c(source: str) -> object:
    with contextlib.suppress(ValueError):
        value = ast.literal_eval(source)
        value = value.encode() if isinstance(value, str) else value
        return value.decode("latin-1") if isinstance(value, bytes) else value
    return None
