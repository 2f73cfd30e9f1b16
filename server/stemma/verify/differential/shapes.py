"""What a function takes, as its worker describes it. Values are always Python source."""

import ast
import keyword
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Scalar = Literal["bool", "int", "float", "str", "bytes"]
Compound = Literal["choice", "union", "list", "set", "dict", "tuple", "call"]


class Shape(Struct, frozen=True):
    kind: Scalar | Compound | Literal["unknown", "opaque"]
    """Unknown has no annotation, so it may be guessed. Opaque cannot be built."""
    of: tuple["Shape", ...] = ()
    options: tuple[str, ...] = ()
    name: str = ""
    """What a call calls, or the parameter that an unknown stands for."""
    parameters: tuple["Parameter", ...] = ()

    def walk(self) -> Iterator["Shape"]:
        yield self
        for inner in (*self.of, *(parameter.shape for parameter in self.parameters)):
            yield from inner.walk()

    def map(self, change: Callable[["Shape"], "Shape"]) -> "Shape":
        """The shape with each part changed, from the inside out."""
        parameters = tuple(replace(p, shape=p.shape.map(change)) for p in self.parameters)
        of = tuple(inner.map(change) for inner in self.of)
        return change(replace(self, of=of, parameters=parameters))


class Parameter(Struct, frozen=True):
    name: str
    shape: Shape
    prefix: str = ""
    """What stands before the argument: nothing, `name=`, `*` or `**`."""
    is_optional: bool = False
    default: str | None = None
    place: int | None = None
    """Among the positional ones, if it can be given both by position and by name."""


class Signature(Struct, frozen=True):
    name: str
    parameters: tuple[Parameter, ...] = ()
    is_async: bool = False
    is_property: bool = False


class Description(Struct, frozen=True):
    called: Signature
    receiver: Shape | None
    methods: tuple[Signature, ...]
    """The receiver's public methods, which may be called first."""
    imports: dict[str, str]
    """The line that binds each name."""
    constants: tuple[str, ...]
    globals: tuple[str, ...] = ()
    """The dotted names of those that a call may change."""


OPAQUE = Shape("opaque")


def choice(options: Iterable[str]) -> Shape:
    return Shape("choice", options=tuple(dict.fromkeys(options)))


def union(shapes: Iterable[Shape]) -> Shape:
    """Containers of one kind become one container, and choices one choice."""
    members = [m for s in shapes for m in (s.of if s.kind == "union" else [s]) if m != OPAQUE]
    merged: dict[object, Shape] = {}
    for member in members:
        key = (member.kind, len(member.of)) if member.kind not in ("call", "unknown") else member
        known = merged.get(key, member)
        of = tuple(union(pair) for pair in zip(known.of, member.of, strict=True))
        options = tuple(dict.fromkeys(known.options + member.options))
        merged[key] = replace(member, of=of, options=options)
    return (
        Shape("union", tuple(merged.values())) if len(merged) > 1 else [*merged.values(), OPAQUE][0]
    )


def buildable(shape: Shape) -> Shape:
    """The shape without what cannot be built. Opaque if nothing is left."""

    def pruned(part: Shape) -> Shape:
        if part.kind == "union":
            return union(part.of)
        if part.kind == "unknown" or (part.kind == "choice" and not part.options):
            return OPAQUE
        if OPAQUE in part.of:
            empty = {"list": "[]", "set": "set()", "dict": "{}"}.get(part.kind)
            return choice([empty]) if empty else OPAQUE
        kept = tuple(p for p in part.parameters if p.shape != OPAQUE)
        is_whole = all(p.is_optional or p in kept for p in part.parameters)
        return replace(part, parameters=kept) if is_whole else OPAQUE

    return shape.map(pruned)


def shape_of(source: str) -> Shape:
    """The shape of values like this one."""
    return _shape_of(ast.parse(source, mode="eval").body)


def _shape_of(node: ast.expr) -> Shape:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return _shape_of(operand)
        case ast.Constant(bool()):
            return Shape("bool")
        case ast.Constant(int()):
            return Shape("int")
        case ast.Constant(float()):
            return Shape("float")
        case ast.Constant(str()):
            return Shape("str")
        case ast.Constant(bytes()):
            return Shape("bytes")
        case ast.List(items):
            return Shape("list", (union(map(_shape_of, items)),))
        case ast.Set(items):
            return Shape("set", (union(map(_shape_of, items)),))
        case ast.Tuple(items):
            return Shape("tuple", tuple(map(_shape_of, items)))
        case ast.Dict(keys, values) if names := _record_keys(keys):
            fields = zip(names, map(_shape_of, values), strict=True)
            return Shape("call", name="dict", parameters=tuple(_keyword(*f) for f in fields))
        case ast.Dict(keys, values):
            key_shape = union(_shape_of(key) for key in keys if key)
            return Shape("dict", (key_shape, union(map(_shape_of, values))))
        case ast.Call(callee, arguments, keywords) if ast.unparse(callee) != "float":
            parameters = [Parameter("value", _shape_of(argument)) for argument in arguments]
            parameters += [_keyword(k.arg, _shape_of(k.value)) for k in keywords if k.arg]
            return Shape("call", name=ast.unparse(callee), parameters=tuple(parameters))
    return choice([ast.unparse(node)])


def _record_keys(keys: list[ast.expr | None]) -> list[str]:
    """A dict whose keys are words is most likely a record, and needs all of them."""
    words = [k.value for k in keys if isinstance(k, ast.Constant) and isinstance(k.value, str)]
    is_record = len(words) == len(keys) and all(
        len(w) > 1 and is_keyword_argument(w) for w in words
    )
    return words if is_record else []


def is_keyword_argument(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _keyword(name: str, shape: Shape) -> Parameter:
    return Parameter(name, shape, f"{name}=")
