"""An input: a few lines of Python that end in a call. What is shown is exactly what ran."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from stemma.verify.differential.shapes import Parameter, Signature

_OF_TESTS = "result", "error", "printed", "warned", "collected", "pytest", "asyncio"
_RESERVED = frozenset({*_OF_TESTS, *dir(builtins), *keyword.kwlist})


class Argument(NamedTuple):
    parameter: Parameter
    source: str


class Step(NamedTuple):
    signature: Signature
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Input:
    steps: tuple[Step, ...]
    """The last is the call under study. The others bring its receiver into some state."""
    receiver: str | None = None
    known_imports: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        return "; ".join([*self.setup, self.call])

    @cached_property
    def imports(self) -> tuple[str, ...]:
        known = {"asyncio": "import asyncio", **self.known_imports}
        used = {node.id for node in ast.walk(ast.parse(str(self))) if isinstance(node, ast.Name)}
        return tuple(sorted(known[name] for name in used & known.keys()))

    @property
    def setup(self) -> tuple[str, ...]:
        return self._script.setup

    @property
    def call(self) -> str:
        return self._script.call

    @property
    def watched(self) -> tuple[str, ...]:
        """The variables whose objects the call may change."""
        return self._script.watched

    @cached_property
    def _script(self) -> "_Script":
        *earlier, last = self.steps
        variables: dict[str, str] = {}

        def variable(wish: str, source: str) -> str:
            while wish in _RESERVED or wish in variables or wish in self.known_imports:
                wish += "_"
            variables[wish] = source
            return wish

        owner = f"{variable(_noun(self.receiver), self.receiver)}." if self.receiver else ""
        arguments = [
            a if _is_constant(a.source) else a._replace(source=variable(a.parameter.name, a.source))
            for a in last.arguments
        ]
        setup = [f"{name} = {source}" for name, source in variables.items()]
        setup[1:1] = [_call(owner, step.signature, step.arguments) for step in earlier]
        return _Script(tuple(setup), _call(owner, last.signature, arguments), tuple(variables))


class _Script(NamedTuple):
    setup: tuple[str, ...]
    call: str
    watched: tuple[str, ...]


def step_of(signature: Signature, sources: Iterable[str | None]) -> Step:
    """Takes a source for each parameter, or None to leave it out."""
    pairs = zip(signature.parameters, sources, strict=True)
    return Step(signature, tuple(Argument(p, source) for p, source in pairs if source is not None))


def call_source(callee: str, arguments: Iterable[tuple[Parameter, str | None]]) -> str:
    written = (p.prefix + source for p, source in arguments if source is not None)
    return f"{callee}({', '.join(written)})"


def _call(owner: str, signature: Signature, arguments: Iterable[Argument]) -> str:
    if signature.is_property:
        return owner + signature.name
    callee = (owner + signature.name).removesuffix(".__call__")
    call = call_source(callee, arguments)
    return f"asyncio.run({call})" if signature.is_async else call


def _noun(receiver: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z0-9]*", receiver.partition("(")[0].split(".")[-1])
    return "_".join(words).lower() or "receiver"


def _is_constant(source: str) -> bool:
    parts = ast.walk(ast.parse(source, mode="eval").body)
    return all(
        isinstance(p, ast.Constant | ast.UnaryOp | ast.USub | ast.Tuple | ast.Load) for p in parts
    )
