"""Which inputs to try: the tests' own, boundary values in pairs, and random ones."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice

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

_MOST_OPTIONS = (12, 3, 0)
"""How many options of a constructor are varied, by how deeply it is nested."""


class Plan:
    def __init__(
        self,
        known: Description,
        seen: Sequence[SeenCall],
        constants: Constants,
        is_whole: bool = False,
    ) -> None:
        self.is_whole = is_whole
        """Whether annotations alone cover every parameter, so that no kind of call is left out."""
        self._known, self._seen, self.constants = known, seen, constants
        self._plan = _mapped(known, buildable)
        self._methods = tuple(m for m in self._plan.methods if not _lacking(m))

    @classmethod
    def of(
        cls, description: Description, seen: Sequence[SeenCall], infer: Callable[[Shape], Shape]
    ) -> "Plan":
        """`infer` may know more of a shape for which the tests gave no example."""
        examples = [source for call in seen for _, source in call.arguments if source]
        constants = Constants([*description.constants, *examples[:30]])
        known = _with_examples(_mapped(description, _trimmed), seen)
        shapes = [description.receiver, *(p.shape for p in description.called.parameters)]
        is_whole = all(_is_whole(shape) for shape in shapes if shape)
        return cls(_mapped(known, lambda shape: shape.map(infer)), seen, constants, is_whole)

    def with_types(self, types: Mapping[str, Shape]) -> "Plan":
        def filled(part: Shape) -> Shape:
            return types.get(part.name, part) if part.kind == "unknown" else part

        known = _mapped(self._known, lambda shape: shape.map(filled))
        return Plan(known, self._seen, self.constants, self.is_whole)

    def trial_of(self, method: Signature) -> "Plan":
        """A plan that calls only that method, or the function itself."""
        declared = next(
            m for m in (self._known.called, *self._known.methods) if m.name == method.name
        )
        return Plan(replace(self._known, called=declared, methods=()), (), self.constants)

    @property
    def open_names(self) -> list[str]:
        """What has neither an annotation nor an example. What every call needs comes first."""
        parameters = self._known.called.parameters
        shapes = [p.shape for p in parameters if not p.is_optional]
        shapes += [self._known.receiver or OPAQUE, *(p.shape for p in parameters)]
        return list(dict.fromkeys(name for shape in shapes for name in _unknowns(shape)))

    @property
    def methods_with_open_names(self) -> list[Signature]:
        return [method for method in self._plan.methods if _lacking(method)]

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

    def inputs(self, count: int) -> Iterator[Input]:
        """Always the same ones. They are made as they are taken, the dearest last."""
        planned = interleaved(self.boundary_inputs(), islice(self._sequences(), count // 6))
        first = chain(islice(self._seen_inputs(), count // 4 + 1), islice(planned, count // 2 + 1))
        known: set[Input] = set()
        for batch in chain([first], self._drawn()):
            before = len(known)
            for given in batch:
                if given not in known and len(known) < count:
                    known.add(given)
                    yield given
            if len(known) in (before, count):
                return

    def _drawn(self) -> Iterator[list[Input]]:
        if self.called.parameters or self.receiver:
            from stemma.verify.differential.strategies import drawn_inputs

            yield from drawn_inputs(replace(self._plan, methods=self._methods), self.constants)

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

    def unlike_inputs(self, count: int) -> Iterator[Input]:
        """Each gives every parameter, with values that differ, so that a mix-up shows."""
        owners = boundaries(self.receiver, self.constants) if self.receiver else []
        columns = [boundaries(p.shape, self.constants) for p in self.called.parameters]
        for turn in range(count):
            sources = [c[(turn + place + 1) % len(c)] for place, c in enumerate(columns)]
            owner = owners[turn % len(owners)] if owners else None
            yield self._input([step_of(self.called, sources)], owner)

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


def _trimmed(shape: Shape, depth: int = 0) -> Shape:
    """Without this, a class whose options are classes with options would never be built."""
    options = [p for p in shape.parameters if p.is_optional]
    dropped = options[_MOST_OPTIONS[min(depth, len(_MOST_OPTIONS) - 1)] :]
    kept = (p for p in shape.parameters if p not in dropped)
    return replace(
        shape,
        of=tuple(_trimmed(part, depth) for part in shape.of),
        parameters=tuple(replace(p, shape=_trimmed(p.shape, depth + 1)) for p in kept),
    )


def _is_whole(shape: Shape) -> bool:
    """Options that are calls or functions are only samples of their type."""
    is_sample = any(re.match(r"[\w.]+\(|lambda", o) for part in shape.walk() for o in part.options)
    is_open = any(part.kind in ("unknown", "opaque") for part in shape.walk())
    return not (is_sample or is_open) and _trimmed(shape) == shape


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
