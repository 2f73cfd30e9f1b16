"""Which inputs to try: the tests' own, boundary values in pairs, and random ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from stemma.verify.differential.boundaries import (
    Constants,
    boundaries,
    column,
    constructor_columns,
    interleaved,
    pairwise,
)
from stemma.verify.differential.inputs import Input, Step, call_source, step_of
from stemma.verify.differential.seen import SeenCall
from stemma.verify.differential.shapes import (
    OPAQUE,
    Description,
    Parameter,
    Shape,
    Signature,
    buildable,
    choice,
    shape_of,
    union,
)


class Plan:
    def __init__(
        self,
        description: Description,
        seen: Sequence[SeenCall] = (),
        guesses: Mapping[str, Shape] | None = None,
    ) -> None:
        self._seen = seen
        examples = [source for call in seen for _, source in call.arguments if source]
        self.constants = Constants([*description.constants, *examples[:30]])
        known = _with_examples(description, seen)
        self.open_names = _open_names(known)
        """What has neither an annotation nor an example."""

        def settled(shape: Shape) -> Shape:
            if shape.kind == "unknown":
                return (guesses or {}).get(shape.name, shape)
            return shape

        self._plan = _mapped(known, lambda shape: buildable(shape.map(settled)))
        self._methods = tuple(m for m in self._plan.methods if not _lacking(m))

    @property
    def called(self) -> Signature:
        return self._plan.called

    @property
    def receiver(self) -> Shape | None:
        return self._plan.receiver

    @property
    def imports(self) -> Mapping[str, str]:
        return self._plan.imports

    @property
    def lacking(self) -> list[str]:
        """The parameters for which no value can be built."""
        return ["self"] * (self.receiver == OPAQUE) + _lacking(self.called)

    @property
    def fixed_values(self) -> frozenset[str]:
        """Those of a `Literal` and the like, which must not be shrunk into something else."""
        shapes = [p.shape for s in (self.called, *self._methods) for p in s.parameters]
        parts = [part for shape in (*shapes, self.receiver or OPAQUE) for part in shape.walk()]
        examples = {source for call in self._seen for _, source in call.arguments}
        return frozenset(o for part in parts for o in part.options if o not in examples)

    def inputs(self, count: int, seed: int = 0) -> list[Input]:
        """The same for the same seed. Only seed 0 has the inputs that are not random."""
        from stemma.verify.differential.strategies import drawn_inputs

        chosen: dict[Input, None] = {}
        if not seed:
            chosen |= dict.fromkeys(islice(self._seen_inputs(), count // 4 + 1))
            rows = self.boundary_inputs()
            planned = interleaved(rows, islice(self._sequences(), count // 6))
            chosen |= dict.fromkeys(islice(planned, count // 2))
        if len(chosen) < count:
            plan = replace(self._plan, methods=self._methods)
            chosen |= dict.fromkeys(drawn_inputs(plan, self.constants, count, seed))
        return list(chosen)[:count]

    def boundary_inputs(self) -> Iterator[Input]:
        """A receiver's fields take part in the pairs as arguments do."""
        receiver, columns = self.receiver, self._columns(self.called)
        if receiver and receiver.kind == "call":
            split = len(columns)
            for row in pairwise([*columns, *constructor_columns(receiver, self.constants)]):
                made = call_source(
                    receiver.name, zip(receiver.parameters, row[split:], strict=True)
                )
                yield self._input([step_of(self.called, row[:split])], made)
        else:
            owners: Sequence[str | None] = [None]
            if receiver:
                owners = boundaries(receiver, self.constants)
            for owner, *sources in pairwise([owners, *columns]):
                yield self._input([step_of(self.called, sources)], owner)

    def _sequences(self) -> Iterator[Input]:
        """Each method once or twice before the call, with like values, so that keys meet."""
        if not (self.receiver and self._methods):
            return
        owners = boundaries(self.receiver, self.constants)
        for turn in range(1, 12):
            for method in self._methods:
                earlier = [self._nth_step(method, turn - back) for back in range(2 - turn % 2)]
                owner = owners[(turn - 1) % len(owners)]
                yield self._input([*earlier, self._nth_step(self.called, turn)], owner)

    def _nth_step(self, signature: Signature, index: int) -> Step:
        return step_of(signature, [c[index % len(c)] for c in self._columns(signature)])

    def _seen_inputs(self) -> Iterator[Input]:
        for call in self._seen:
            given = dict(call.arguments)
            sources = [_given(p, given.get(p.name)) for p in self.called.parameters]
            pairs = zip(self.called.parameters, sources, strict=True)
            if all(source or p.is_optional for p, source in pairs):
                owner = None
                if self.receiver:
                    owner = _receiver_in(call) or boundaries(self.receiver, self.constants)[0]
                yield self._input([step_of(self.called, sources)], owner)

    def _columns(self, signature: Signature) -> list[list[str | None]]:
        return [column(parameter, self.constants) for parameter in signature.parameters]

    def _input(self, steps: Sequence[Step], receiver: str | None) -> Input:
        return Input(tuple(steps), receiver, self._plan.imports)


def _with_examples(description: Description, seen: Sequence[SeenCall]) -> Description:
    def widened(parameter: Parameter) -> Parameter:
        sources = [s for call in seen if (s := dict(call.arguments).get(parameter.name))]
        sources = [source for source in sources if _given(parameter, source)]
        return replace(parameter, shape=_widened(parameter.shape, sources))

    called, receiver = description.called, description.receiver
    imports = {name: line for call in seen for name, line in call.imports.items()}
    return replace(
        description,
        called=replace(called, parameters=tuple(map(widened, called.parameters))),
        receiver=receiver and _widened(receiver, list(filter(None, map(_receiver_in, seen)))),
        imports=imports | description.imports,
    )


def _widened(shape: Shape, examples: list[str]) -> Shape:
    if not examples:
        return shape
    if any(part.kind == "unknown" for part in shape.walk()) or buildable(shape) == OPAQUE:
        shape = union(map(shape_of, examples[:12]))
    # Examples of a scalar are among the constants already, and would only hide its type.
    is_scalar = not (shape.of or shape.parameters or shape.options or shape.name)
    return shape if is_scalar else union([choice(examples), shape])


def _given(parameter: Parameter, source: str | None) -> str | None:
    is_default = source == parameter.default or (
        parameter.prefix in ("*", "**") and source in ("()", "{}")
    )
    return None if parameter.is_optional and is_default else source


def _receiver_in(call: SeenCall) -> str | None:
    return call.arguments[0][1] if call.arguments else None


def _open_names(description: Description) -> list[str]:
    """Those that every call needs come first. Options of other callables are left out."""
    needed = [p for p in description.called.parameters if not p.is_optional]
    shapes = [p.shape for p in needed] + [description.receiver or OPAQUE]
    shapes += [p.shape for p in description.called.parameters]
    shapes += [p.shape for m in description.methods for p in m.parameters if not p.is_optional]
    return list(dict.fromkeys(name for shape in shapes for name in _unknowns(shape)))


def _unknowns(shape: Shape) -> Iterator[str]:
    if shape.kind == "unknown":
        yield shape.name
    for inner in (*shape.of, *(p.shape for p in shape.parameters if not p.is_optional)):
        yield from _unknowns(inner)


def _mapped(description: Description, change: Callable[[Shape], Shape]) -> Description:
    def signature(old: Signature) -> Signature:
        changed = [replace(p, shape=change(p.shape)) for p in old.parameters]
        kept = (p for p in changed if p.shape != OPAQUE or not p.is_optional)
        return replace(old, parameters=tuple(kept))

    return replace(
        description,
        called=signature(description.called),
        receiver=description.receiver and change(description.receiver),
        methods=tuple(map(signature, description.methods)),
    )


def _lacking(signature: Signature) -> list[str]:
    return [p.name for p in signature.parameters if p.shape == OPAQUE]
