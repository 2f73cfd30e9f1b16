"""From annotations to shapes: plain descriptions of values, which Stemma makes inputs from."""

from __future__ import annotations

import ast
import collections.abc as abc
import contextlib
import dataclasses
import enum
import inspect
import sys
import types
import typing
from functools import cache
from typing import Any

from .loading import Names, NotLoadable, is_from_project, project_path

Shape = dict[str, Any]

_DEEPEST = 3
_SCALARS = (bool, int, float, str, bytes)
_LIKE: dict[Any, str] = {
    **dict.fromkeys(
        (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection), "list"
    ),
    **dict.fromkeys((set, abc.Set, abc.MutableSet), "set"),
    **dict.fromkeys((dict, abc.Mapping, abc.MutableMapping), "dict"),
}
_ARGUMENTS = {
    "builtins.complex": ["0", "1, -1"],
    "builtins.bytearray": ["", "b'ab'"],
    "builtins.range": ["0", "1", "1, 6, 2"],
    "datetime.date": ["2000, 1, 1", "2020, 2, 29", "2021, 12, 31", "2022, 6, 12", "2100, 3, 1"],
    "datetime.datetime": ["2000, 1, 1", "2020, 2, 29, 12, 30", "2021, 12, 31, 23, 59, 59"],
    "datetime.time": ["0", "12, 30", "23, 59, 59"],
    "datetime.timedelta": ["0", "seconds=1", "days=1", "days=-1", "days=400, hours=5"],
    "decimal.Decimal": ["'0'", "'1'", "'-1'", "'0.5'", "'2.675'", "'99.99'", "'1000'"],
    "fractions.Fraction": ["0", "1", "-1, 2", "7, 3"],
    "io.BytesIO": ["", "b'a\\nb\\n'"],
    "io.StringIO": ["", "'a\\nb\\n'"],
    "pathlib.Path": ["'a'", "'a/b.txt'", "'a.tar.gz'"],
    "pathlib.PurePath": ["'a'", "'a/b.txt'", "'a.tar.gz'"],
    "uuid.UUID": ["int=0", "int=1"],
}
_FUNCTIONS = ["lambda *args: None", "lambda *args: args[0] if args else 0", "lambda *args: True"]
_LISTENER = "lambda *args, calls=[]: calls.append(args)"
"""For a callback without a result: that it is called is all that it is there for."""


class Describer:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._building: list[type] = []

    def parameters(self, function: Any, *, is_bound: bool = False) -> list[Shape]:
        """`is_bound` leaves out the first, which is `self`."""
        declared = list(inspect.signature(function).parameters.values())[is_bound:]
        has_star = any(p.kind is p.VAR_POSITIONAL for p in declared)
        described = []
        for place, p in enumerate(declared):
            shape = self.shape(self._hint(function, p), p.name, _scope(function))
            is_optional, prefix = p.default is not p.empty, ""
            if p.kind is p.VAR_POSITIONAL:
                shape, is_optional, prefix = {"kind": "list", "of": [shape]}, True, "*"
            elif p.kind is p.VAR_KEYWORD:
                shape, is_optional, prefix = {"kind": "opaque"}, True, "**"
            elif p.kind is p.POSITIONAL_ONLY or (has_star and p.kind is not p.KEYWORD_ONLY):
                is_optional = False
            elif is_optional or p.kind is p.KEYWORD_ONLY or dataclasses.is_dataclass(function):
                prefix = f"{p.name}="
            is_plain = p.default is None or type(p.default) in _SCALARS
            described.append(
                {
                    "name": p.name,
                    "shape": shape,
                    "prefix": prefix,
                    "is_optional": is_optional,
                    "default": repr(p.default) if is_plain else None,
                    "place": place if p.kind is p.POSITIONAL_OR_KEYWORD and not has_star else None,
                }
            )
        return described

    def shape(self, hint: Any, name: str, scope: dict[str, Any]) -> Shape:
        """`name` says what a guess is for, where the hint leaves the type open."""
        try:
            return self._shape(_evaluated(hint, scope), name, scope)
        except Exception:  # Names that only a type checker imports, and classes that resist.
            return {"kind": "unknown", "name": name}

    def _shape(self, hint: Any, name: str, scope: dict[str, Any]) -> Shape:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is None or hint is type(None):
            return _choice(["None"])
        if any(hint is scalar for scalar in _SCALARS):
            return {"kind": hint.__name__}
        if origin is typing.Literal:
            return _choice([self._constant(value) for value in arguments])
        if origin is typing.Annotated or _is_named(origin, "Final", "Required", "NotRequired"):
            return self.shape(arguments[0], name, scope)
        if origin is typing.Union or origin is getattr(types, "UnionType", ...):
            return {"kind": "union", "of": [self.shape(a, name, scope) for a in arguments]}
        for attribute in ("__supertype__", "__value__", "__bound__"):
            if not isinstance(origin, type) and (meant := getattr(origin, attribute, None)):
                return self._nested(origin, meant, name, scope)
        if isinstance(hint, dataclasses.InitVar):
            return self.shape(hint.type, name, scope)
        if origin is abc.Callable:
            is_listener = arguments and arguments[-1] in (None, type(None))
            return _choice([_LISTENER] if is_listener else _FUNCTIONS)
        if origin is type and arguments and isinstance(arguments[0], type):
            return _choice([self._names.of(arguments[0])])
        if not isinstance(origin, type) or origin in (object, Any, inspect.Parameter.empty):
            return {"kind": "unknown", "name": name}
        inner = [self.shape(a, f"{name}[]", scope) for a in arguments if a is not ...]
        if origin is tuple and arguments and ... not in arguments:
            return {"kind": "tuple", "of": inner}
        return self._container(origin, inner, name) or self.instance(origin)

    def _nested(self, alias: Any, meant: Any, name: str, scope: dict[str, Any]) -> Shape:
        if alias in self._building:
            return {"kind": "opaque"}
        self._building.append(alias)
        try:
            return self.shape(meant, name, scope)
        finally:
            self._building.pop()

    def _container(self, origin: type, inner: list[Shape], name: str) -> Shape | None:
        first, second = [*inner, *[{"kind": "unknown", "name": f"{name}[]"}] * 2][:2]
        items, pairs = {"kind": "list", "of": [first]}, {"kind": "dict", "of": [first, second]}
        if origin in _LIKE:
            return {
                "kind": _LIKE[origin],
                "of": (pairs if _LIKE[origin] == "dict" else items)["of"],
            }
        if origin is abc.Iterator:
            return _call("iter", items)
        if origin in (tuple, frozenset) or _dotted(origin) == "collections.deque":
            return _call(self._names.of(origin), items)
        if _dotted(origin) == "collections.OrderedDict":
            return _call(self._names.of(origin), pairs)
        if _dotted(origin) == "collections.Counter":
            return _call(self._names.of(origin), items)
        return None

    def instance(self, kind: type) -> Shape:
        """How to build an object of a class, or of a subclass if it is abstract."""
        if (dotted := _dotted(kind)) in _ARGUMENTS:
            callee = self._names.imported(*dotted.split("."))
            return _choice([f"{callee}({arguments})" for arguments in _ARGUMENTS[dotted]])
        if issubclass(kind, enum.Enum):
            return _choice([self._constant(member) for member in kind])
        is_record = dataclasses.is_dataclass(kind) or issubclass(kind, Exception)
        if len(self._building) >= _DEEPEST or self._building.count(kind) > 1:
            return {"kind": "opaque"}
        self._building.append(kind)
        try:
            if inspect.isabstract(kind) or getattr(kind, "_is_protocol", False):
                return {"kind": "union", "of": list(map(self.instance, kind.__subclasses__()[:3]))}
            if is_record or is_from_project(kind):
                return self._constructor(kind)
        except NotLoadable:
            pass
        finally:
            self._building.pop()
        return {"kind": "opaque"}

    def _constructor(self, kind: type) -> Shape:
        if issubclass(kind, dict) and hasattr(kind, "__total__"):
            scope, required = _scope(kind), getattr(kind, "__required_keys__", ())
            keys = [
                {
                    "name": key,
                    "shape": self.shape(hint, key, scope),
                    "prefix": f"{key}=",
                    "is_optional": key not in required,
                }
                for key, hint in kind.__annotations__.items()
            ]
            return {"kind": "call", "name": "dict", "parameters": keys}
        try:
            parameters = self.parameters(kind)
        except ValueError:  # It inherits a constructor that is written in C.
            parameters = []
        return {"kind": "call", "name": self._names.of(kind), "parameters": parameters}

    def _constant(self, value: object) -> str:
        if isinstance(value, enum.Enum):
            return f"{self._names.of(type(value))}.{value.name}"
        return repr(value)

    def _hint(self, function: Any, parameter: inspect.Parameter) -> Any:
        if parameter.annotation is parameter.empty and type(parameter.default) in _SCALARS:
            return type(parameter.default)
        return parameter.annotation


def _evaluated(hint: Any, scope: dict[str, Any]) -> Any:
    for _ in range(3):  # A quoted name under `from __future__ import annotations` is quoted twice.
        hint = getattr(hint, "__forward_arg__", hint)
        if isinstance(hint, str):
            hint = _evaluated_text(hint, scope)
    return hint


def _evaluated_text(text: str, scope: dict[str, Any]) -> Any:
    try:
        return eval(text, {**vars(typing), **vars(abc), "typing": typing, **scope})
    except (TypeError, NameError):
        # `int | None` on Python 3.9, or one member that only a type checker imports.
        members = _top_level_members(text)
        if len(members) < 2:
            raise
        return typing.Union[tuple(members)]


def _top_level_members(text: str) -> list[str]:
    members, depth = [""], 0
    for character in text:
        depth += (character in "[(") - (character in "])")
        if character == "|" and not depth:
            members.append("")
        else:
            members[-1] += character
    return [member.strip() for member in members]


def _scope(function: Any) -> dict[str, Any]:
    if isinstance(function, type):
        modules = [sys.modules.get(base.__module__) for base in reversed(function.__mro__)]
        return {name: value for m in modules if m for name, value in _names_in(m).items()}
    module = sys.modules.get(getattr(inspect.unwrap(function), "__module__", None) or "")
    return _names_in(module) if module else {}


@cache
def _names_in(module: types.ModuleType) -> dict[str, Any]:
    """With those that it imports only for a type checker."""
    names = dict(vars(module))
    with contextlib.suppress(OSError, TypeError, SyntaxError):
        source = inspect.getsource(module) if project_path(inspect.getfile(module)) else ""
        for block in ast.parse(source).body if "TYPE_CHECKING" in source else ():
            if isinstance(block, ast.If) and ast.unparse(block.test).endswith("TYPE_CHECKING"):
                for line in block.body:
                    if isinstance(line, (ast.Import, ast.ImportFrom)):
                        with contextlib.suppress(Exception):
                            exec(ast.unparse(line), names)
    return names


def _is_named(thing: Any, *names: str) -> bool:
    return getattr(thing, "_name", None) in names


def _dotted(kind: type) -> str:
    return f"{kind.__module__.split('.')[0].lstrip('_')}.{kind.__qualname__}"


def _choice(options: list[str]) -> Shape:
    return {"kind": "choice", "options": options}


def _call(callee: str, argument: Shape) -> Shape:
    return {"kind": "call", "name": callee, "parameters": [{"name": "items", "shape": argument}]}
