"""The prover that has CrossHair run the real code on symbolic values, in the sandbox."""

import base64
import importlib.util
import time
from collections.abc import Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import product
from pathlib import Path

from stemma.core.extras import how_to_install
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.verify.differential import Field, Function, Input
from stemma.verify.differential.boundaries import collection_source
from stemma.verify.differential.inputs import call_source, step_of
from stemma.verify.differential.shapes import Parameter, Shape
from stemma.verify.provers.claims import AssertionsHold, Claim, Comparison
from stemma.verify.provers.verdict import Verdict, refuted
from stemma.verify.sandbox import ChildDied, ChildTimedOut, Message

_LONGEST = 3
_LONGEST_OF_OBJECTS = 2
_REPLAY_SHARE = 0.2


class _NotSymbolic(Exception):
    pass


def refusal(claim: Claim) -> str:
    """Why CrossHair cannot take the claim. Empty if it can."""
    interpreter = claim.function.sandbox.interpreter
    if not _libraries():
        return f"it is not installed. {how_to_install('crosshair').rstrip('.')}"
    if interpreter.binary_tag != EXTENSION_SUFFIXES[0]:
        return f"its binaries do not fit {interpreter}"
    try:
        _Leaves().input(claim.function)
    except _NotSymbolic:
        return "it has no symbolic values of these types"
    return ""


def explore(claim: Claim, job: Job, seconds: float) -> Verdict:
    deadline = time.monotonic() + seconds
    function, sandbox, libraries = claim.function, claim.function.sandbox, _libraries()
    assert libraries
    template = (leaves := _Leaves()).input(function)
    patience = seconds * (1 - _REPLAY_SHARE)
    request = {
        "libraries": str(libraries),
        "leaves": leaves.types,
        "until": time.time() + patience * 0.75,
    }
    until, doubts = time.monotonic() + patience, 0
    with sandbox.start("explore", readable=[libraries]) as child:
        child.send(request | _request(claim, template))
        try:
            while "values" in (answer := child.receive(job, until - time.monotonic())):
                given = _Leaves(answer["values"]).input(function)
                if row := function.confirm(given, claim.is_refuted_by, deadline - time.monotonic()):
                    return refuted(row)
                doubts += 1
        except ChildTimedOut:
            return Verdict("unknown", "it did not finish in time")
        except ChildDied as death:
            return Verdict("unknown", f"it failed: {death.message.splitlines()[-1]}")
    if doubts:
        return Verdict("unknown", "running its counterexamples did not bear them out")
    if not answer["returned"]:
        return Verdict("unknown", "no path that it followed gave a result")
    # It reasons about floats as about reals, and judges outcomes whole rather than by field.
    is_exact = "float" not in str(leaves.types) and len(claim.versions) <= 2
    if answer["is_exhausted"] and is_exact and function.plan.is_whole and not function.globals:
        start = ", on a new object" if function.plan.receiver else ""
        return Verdict("bounded", f"on every path, with short strings and collections{start}")
    return Verdict("tested", f"on {counted(answer['paths'], 'path')}")


def _libraries() -> Path | None:
    spec = importlib.util.find_spec("crosshair")
    return Path(spec.origin).parent.parent if spec and spec.origin else None


def _request(claim: Claim, template: Input) -> Message:
    function = claim.function
    changed = {path for version in claim.versions for path in function.overlays[version]}

    def files(version: str) -> dict[str, str | None]:
        contents = {p: function.sandbox.content(p, function.overlays[version]) for p in changed}
        return {p: None if c is None else base64.b64encode(c).decode() for p, c in contents.items()}

    versions = [
        {
            "files": files(version),
            "path": function.symbols[version].path,
            "imports": function.imports_in(version, template),
        }
        for version in claim.versions
    ]
    script = {"setup": template.setup, "call": template.call, "watched": template.watched}
    request = {"versions": versions, "longest": _LONGEST, **script}
    if isinstance(claim, AssertionsHold):
        name = function.symbols[claim.version].name
        return request | {"preconditions": [name, sorted(claim.precondition_lines)]}
    return request | {"broken": list(_broken_patterns(claim))}


def _broken_patterns(claim: Comparison) -> Iterator[tuple[int, ...]]:
    """A pattern gives, for each version, the first version that ends as it does."""
    names = claim.versions
    for pattern in product(*(range(index + 1) for index in range(len(names)))):
        if claim.is_broken(Field("", dict(zip(names, map(str, pattern), strict=True))).same):
            yield pattern


class _Leaves:
    """Writes an input around its plain values: names for CrossHair to fill, or what it found."""

    def __init__(self, values: Sequence[str] | None = None) -> None:
        self._values = values
        self.types: list[str] = []

    def input(self, function: Function) -> Input:
        plan = function.plan
        receiver = self._source(plan.receiver) if plan.receiver else None
        step = step_of(plan.called, map(self._argument, plan.called.parameters))
        return Input((step,), receiver, plan.imports)

    def _argument(self, parameter: Parameter) -> str:
        return self._source(parameter.shape)

    def _source(self, shape: Shape) -> str:
        if annotation := _annotation(shape):
            return self._leaf(annotation)
        match shape.kind:
            case "call":
                return call_source(shape.name, [(p, self._argument(p)) for p in shape.parameters])
            case "tuple":
                return collection_source("tuple", [self._source(part) for part in shape.of])
            case "choice":
                return self._one_of(shape.options)
            case "union":
                return self._one_of([self._source(member) for member in shape.of])
            case "list":
                items = [self._source(shape.of[0]) for _ in range(_LONGEST_OF_OBJECTS)]
                lists = [collection_source("list", items[:n]) for n in range(len(items) + 1)]
                return self._one_of(lists)
        raise _NotSymbolic

    def _one_of(self, sources: Sequence[str]) -> str:
        if len(sources) == 1:
            return sources[0]
        index = self._leaf(f"Literal[{', '.join(map(str, range(len(sources))))}]")
        if self._values is not None:
            return sources[int(index)]
        chosen = "".join(f"({s}) if {index} == {i} else " for i, s in enumerate(sources[:-1]))
        return f"({chosen}({sources[-1]}))"

    def _leaf(self, annotation: str) -> str:
        self.types.append(annotation)
        index = len(self.types) - 1
        return f"_leaf{index}" if self._values is None else self._values[index]


def _annotation(shape: Shape) -> str | None:
    """For a shape that is made of builtin types alone."""
    if shape.kind in ("bool", "int", "float", "str", "bytes"):
        return shape.kind
    inner = [name for part in shape.of if (name := _annotation(part))]
    if shape.kind in ("list", "set", "dict", "tuple") and 0 < len(inner) == len(shape.of):
        return f"{shape.kind}[{', '.join(inner)}]"
    return None
