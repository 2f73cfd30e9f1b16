"""Small summaries of live values, made without running the project's properties."""

from __future__ import annotations

import contextlib
import math
from collections import deque
from collections.abc import Iterator
from types import FrameType, MemberDescriptorType, ModuleType
from typing import Any

from ..channel import Message

_KINDS: tuple[tuple[Any, str], ...] = (
    (type(None), "none"),
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (str, "str"),
    (bytes, "bytes"),
    ((list, deque), "list"),
    (tuple, "tuple"),
    (dict, "dict"),
    ((set, frozenset), "set"),
    (Iterator, "iterator"),
)
_CONTAINERS = (str, bytes, list, deque, tuple, dict, set, frozenset)
_ATTRIBUTES_KEPT = 24
_LONGEST_TEXT = 120


class Summariser:
    def __init__(self) -> None:
        self.members: dict[str, list[str]] = {}
        """The attribute names of each type seen, and of each global module or class."""
        self._kinds: dict[type, str] = {}

    def variables(self, frame: FrameType) -> Message:
        """The locals, and the attributes that `self` holds or the code names."""
        found = {}
        for name, value in list(frame.f_locals.items()):
            if not name.isidentifier():
                continue
            found[name] = self._summary(value)
            held = attributes_of(value) if found[name]["kind"] == "object" or name == "self" else {}
            wanted = [key for key in held if key in frame.f_code.co_names]
            for key in {*wanted, *(list(held)[:_ATTRIBUTES_KEPT] if name == "self" else ())}:
                found[f"{name}.{key}"] = self._summary(held[key])
        return found

    def note_globals(self, frame: FrameType) -> None:
        for name in frame.f_code.co_names:
            value = frame.f_globals.get(name)
            if issubclass(type(value), (ModuleType, type)):
                self.members[name] = _public(vars(value))

    def _summary(self, value: Any) -> Message:
        cls = type(value)
        kind = self._kind(value)
        summary: Message = {"kind": kind, "type": cls.__name__, "identity": id(value)}
        if cls.__name__ not in self.members:
            names = [name for base in cls.__mro__[:-1] for name in vars(base)]
            self.members[cls.__name__] = _public([*attributes_of(value), *names])
        if cls is bool or (cls in (int, float) and abs(value) < 1e18 and not math.isnan(value)):
            summary["literal"] = value
        elif base := next((base for base in _CONTAINERS if issubclass(cls, base)), None):
            summary["size"] = size = base.__len__(value)
            if base is str and size <= _LONGEST_TEXT:
                summary["literal"] = str.__str__(value)
            elif size and base not in (str, bytes):
                items = dict.values(value) if base is dict else base.__iter__(value)
                summary["item"] = self._kind(next(iter(items)))
        return summary

    def _kind(self, value: object) -> str:
        cls = type(value)
        if cls not in self._kinds:
            other = "callable" if callable(value) else "object"
            self._kinds[cls] = next((k for types, k in _KINDS if issubclass(cls, types)), other)
        return self._kinds[cls]


def attributes_of(value: object) -> dict[str, Any]:
    held: dict[str, Any] = {}
    for base in type(value).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    held[name] = slot.__get__(value)
    with contextlib.suppress(Exception):
        held.update(dict.items(object.__getattribute__(value, "__dict__")))
    return {name: item for name, item in held.items() if isinstance(name, str)}


def _public(names: Any) -> list[str]:
    return [n for n in dict.fromkeys(names) if isinstance(n, str) and not n.startswith("__")][:300]
