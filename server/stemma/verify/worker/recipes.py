"""Writing a live value as source that builds its like."""

from __future__ import annotations

import dataclasses
import inspect
import math
from collections import Counter, OrderedDict, deque
from enum import Enum
from types import FrameType
from typing import Any

from .loading import Names, NotLoadable, is_from_project

_DEEPEST = 8
_LONGEST = 4000
_MOST_REMEMBERED = 20_000
_WRAPPED: dict[type, type] = {frozenset: list, deque: list, OrderedDict: dict, Counter: dict}
_BY_REPR = ("date", "timedelta", "time", "datetime", "Decimal", "Fraction", "UUID")


class Recipes:
    """An object of the project is written as the call that made it, if that call was seen."""

    def __init__(self) -> None:
        self.names = Names()
        self._made: dict[int, tuple[object, list[tuple[str, Any]]]] = {}

    def remember(self, frame: FrameType) -> None:
        """Takes the frame of an `__init__` that has just begun."""
        arguments = arguments_of(frame)
        if arguments and len(self._made) < _MOST_REMEMBERED:
            made = arguments[0][1]
            self._made.setdefault(id(made), (made, arguments[1:]))

    def source(self, value: Any) -> str | None:
        try:
            return self._source(value, 0)
        except Exception:
            return None

    def _source(self, value: Any, depth: int) -> str:
        if depth > _DEEPEST or len(text := self._written(value, depth + 1)) > _LONGEST:
            raise NotLoadable("too large")
        return text

    def _written(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float({str(value)!r})"
        if value is None or kind in (bool, int, float, str, bytes, range, bytearray):
            return repr(value)
        if kind in (list, tuple, set, dict):
            return self._container(value, depth)
        if kind in _WRAPPED:
            return f"{self.names.of(kind)}({self._source(_WRAPPED[kind](value), depth)})"
        if isinstance(value, Enum) and str(value.name).isidentifier():
            return f"{self.names.of(kind)}.{value.name}"
        if isinstance(value, type):
            return self.names.of(value)
        if inspect.isfunction(value) and value.__qualname__.isidentifier():
            return self.names.imported(value.__module__, value.__qualname__)
        if kind.__name__ in _BY_REPR and not is_from_project(kind):
            if getattr(value, "tzinfo", None) is None:
                return f"{self.names.of(kind)}({repr(value).partition('(')[2]}"
        elif (arguments := self._constructor_arguments(value)) is not None:
            written = [prefix + self._source(item, depth) for prefix, item in arguments]
            return f"{self.names.of(kind)}({', '.join(written)})"
        raise NotLoadable("no source builds it")

    def _container(self, value: Any, depth: int) -> str:
        if len(value) > _LONGEST // 3:
            raise NotLoadable("too large")
        items = [self._source(item, depth) for item in value]
        if type(value) is dict:
            values = [self._source(item, depth) for item in value.values()]
            return "{" + ", ".join(f"{key}: {item}" for key, item in zip(items, values)) + "}"
        if type(value) is set:
            return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        if type(value) is tuple:
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return f"[{', '.join(items)}]"

    def _constructor_arguments(self, value: Any) -> list[tuple[str, Any]] | None:
        if dataclasses.is_dataclass(value):
            fields = [field.name for field in dataclasses.fields(value) if field.init]
            return [(f"{name}=", getattr(value, name)) for name in fields]
        if isinstance(value, tuple) and (names := getattr(value, "_fields", None)):
            return [(f"{name}=", item) for name, item in zip(names, value)]
        kind = type(value)
        if id(value) not in self._made:
            return [] if is_from_project(kind) and kind.__init__ is object.__init__ else None
        parameters = list(inspect.signature(kind.__init__).parameters.values())[1:]
        given = dict(self._made[id(value)][1])
        is_positional = any(p.kind is p.VAR_POSITIONAL and given[p.name] for p in parameters)
        arguments: list[tuple[str, Any]] = []
        for p in parameters:
            if p.kind is p.VAR_POSITIONAL:
                arguments += [("", item) for item in given[p.name]]
            elif p.kind is p.VAR_KEYWORD:
                arguments += [(f"{key}=", item) for key, item in given[p.name].items()]
            elif p.kind is not p.KEYWORD_ONLY and (is_positional or p.default is p.empty):
                arguments.append(("", given[p.name]))
            elif given[p.name] is not p.default:
                arguments.append((f"{p.name}=", given[p.name]))
        return arguments


def arguments_of(frame: FrameType) -> list[tuple[str, Any]]:
    declared = inspect.getargvalues(frame)
    names = [*declared.args, *filter(None, (declared.varargs, declared.keywords))]
    return [(name, declared.locals[name]) for name in names if name in declared.locals]
