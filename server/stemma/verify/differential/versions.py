"""Several versions of one project, ready to run."""

import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Self

from msgspec.structs import replace

from stemma.core.job import Job
from stemma.syntax.outline import Symbol
from stemma.verify.differential import records
from stemma.verify.differential.bench import Bench
from stemma.verify.differential.boundaries import interleaved
from stemma.verify.differential.function import CannotRun, Function
from stemma.verify.differential.guess import guess
from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Outcome
from stemma.verify.differential.plan import Plan
from stemma.verify.differential.runners import Imports, Runners
from stemma.verify.differential.seen import Seen
from stemma.verify.differential.shapes import Description, Shape
from stemma.verify.sandbox import Overlay, Sandbox


class Versions:
    """Each version is a name and the files in which it differs from the sandbox's project."""

    def __init__(self, sandbox: Sandbox, overlays: Mapping[str, Overlay], job: Job) -> None:
        self._runners = Runners(sandbox, overlays, job)
        self._trials: dict[tuple[str, str, str], Outcome] = {}
        """The methods of one class all try the same calls, to guess the same types."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runners.close()

    def add(self, name: str, overlay: Overlay) -> None:
        """Add or replace a version, for the functions that are asked for from now on."""
        self._runners.add(name, overlay)
        self._trials = {key: known for key, known in self._trials.items() if key[0] != name}

    def function(
        self,
        symbol: Symbol,
        seen: Seen | None = None,
        like: str | None = None,
        seconds: float = 10,
        moved: Mapping[str, Symbol] | None = None,
    ) -> Function:
        """Inputs follow the signature in the version `like`, or else in the last that has one.

        `moved` says where a version has the function, or its class, if not at `symbol`.
        """
        deadline = time.monotonic() + seconds
        symbols = {name: (moved or {}).get(name, symbol) for name in self._runners.overlays}
        answers = self._runners.describe(symbols, deadline)
        missing = {name: why for name, why in answers.items() if isinstance(why, str)}
        described = {name: one for name, one in answers.items() if not isinstance(one, str)}
        model = like or [*answers, *described][-1]
        if model in missing:
            raise CannotRun(symbol, missing[model])
        constants = tuple(interleaved(*(one.constants for one in described.values())))
        imports = records.IMPORTS | described[model].imports
        description = replace(described[model], constants=constants, imports=imports)

        @cache
        def uses() -> records.Records:
            sandbox, overlays = self._runners.sandbox, self._runners.overlays
            return records.Records(sandbox.read(symbols[n].path, overlays[n]) for n in described)

        def infer(shape: Shape) -> Shape:
            return uses().shape(shape) if shape.kind == "unknown" else shape

        run = partial(self._tried, model, symbols[model].path, deadline)
        plan, guesses = guess(Plan.of(description, (seen or {}).get(symbol, ()), infer), run)
        if plan.lacking:
            raise CannotRun(symbol, f"no value can be built for `{plan.lacking[0]}`")
        present = {
            name: _own_imports(description, symbols[model], own, symbols[name])
            for name, own in described.items()
        }
        changeable = sorted({name for own in described.values() for name in own.globals})
        return Function(symbols, plan, guesses, Bench(self._runners, present, missing), changeable)

    def _tried(
        self, version: str, path: str, deadline: float, inputs: list[Input]
    ) -> list[Outcome]:
        keys = {given: (version, path, str(given)) for given in inputs}
        new = [given for given, key in keys.items() if key not in self._trials]
        rows = self._runners.run({version: Imports(path)}, new, deadline)
        self._trials |= {keys[given]: row[version] for given, row in zip(new, rows, strict=False)}
        return [self._trials[keys[given]] for given in inputs if keys[given] in self._trials]


def _own_imports(model: Description, symbol: Symbol, own: Description, moved: Symbol) -> Imports:
    lines = dict(own.imports)
    name, own_name = symbol.qualname.split(".")[0], moved.qualname.split(".")[0]
    if name != own_name and own_name in lines:
        lines[name] = f"{lines[own_name]} as {name}"
    own_lines = {line: lines[bound] for bound, line in model.imports.items() if bound in lines}
    return Imports(moved.path, own_lines)
