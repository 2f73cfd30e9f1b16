"""A value as a tree that Stemma can compare across processes: `[type, text, parts]`.

Equal texts mean equal values of equal types. A part's key is the expression that reaches it,
with HOLE where the value goes.
"""

from __future__ import annotations

import contextlib
import dis
import hashlib
import inspect
import io
import re
import sys
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Iterator
from enum import Enum
from itertools import islice
from types import TracebackType
from typing import Any

from .loading import is_from_project, project_path

Tree = list[Any]

HOLE = "\0"
REPR = "repr"
"""The type of a leaf whose text is its `repr`."""
COLLECTED = "collected"
"""The helper with which a test lists an asynchronous iterator."""

_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-fA-F]+")
_DEEPEST = 12
_MOST_PARTS = 100
_MOST_ITEMS = 1000
_MOST_NODES = 20_000
_LONGEST_TEXT = 2000
_PROBES = (3, 5, 7), ("Ab c", "d", "e")
"""The arguments for a function that a call returns."""


def observe(value: object, *, consume: bool = True) -> Tree:
    """`consume` runs iterators, which can be done only once."""
    return _Observer(consume).tree(value)


def observe_result(value: object) -> tuple[Tree, Exception | None]:
    """With the first error that running a generator or coroutine in it raised."""
    observer = _Observer(consume=True)
    return observer.tree(value), observer.error


def is_deliberate(error: BaseException) -> bool:
    """Whether the project wrote the message. Python's own change with any harmless rewording."""
    last: TracebackType | None = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or isinstance(error, AssertionError):
        return False
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    is_written = is_raise or isinstance(error, SystemExit)
    return is_written and project_path(code.co_filename) is not None


def message_of(error: BaseException) -> str:
    try:
        return _shortened(_ADDRESS.sub("", str(error)))
    except Exception:
        return ""


class _Observer:
    def __init__(self, consume: bool) -> None:
        self._consume = consume
        self._around: list[int] = []
        self._nodes = 0
        self.error: Exception | None = None

    def tree(self, value: Any) -> Tree:
        self._nodes += 1
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            is_huge = type(value) is int and value.bit_length() > 10_000
            return _node(REPR, hex(value) if is_huge else repr(value))
        if id(value) in self._around or len(self._around) > _DEEPEST or self._nodes > _MOST_NODES:
            return _node("cut", "...")
        self._around.append(id(value))
        try:
            return self._compound(value)
        except Exception as error:
            return _node("cut", f"<{type(value).__name__} that raises {type(error).__name__}>")
        finally:
            self._around.pop()

    def _compound(self, value: Any) -> Tree:
        name = type(value).__qualname__
        if inspect.isfunction(value) and "<" in value.__qualname__:  # Its name is its own affair.
            return self._local_function(value)
        if self._consume and (inspect.iscoroutine(value) or isinstance(value, AsyncIterator)):
            return self._awaited(value)
        if isinstance(value, (type, Enum)) or inspect.isroutine(value) or inspect.ismodule(value):
            return _node(REPR, repr(value))
        if isinstance(value, (io.StringIO, io.BytesIO)):
            content = self.tree(value.getvalue())
            return _node(name, f"{name}({content[1]})", {f"{HOLE}.getvalue()": content})
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            return self._iterator(value) if self._consume else _node("iterator", "<iterator>")
        kind, text, parts = self._items(value)
        has_own_repr = any("__repr__" in vars(base) for base in type(value).__mro__[:-1])
        if not kind and has_own_repr and not is_from_project(type(value)):
            listed = getattr(type(value), "tolist", None)  # An array's repr leaves items out.
            return _node(name, f"{name}({listed(value)})") if listed else _node(REPR, repr(value))
        if type(value) in (list, tuple, set, dict):
            return _node(kind, text, parts)
        attributes = {key: self.tree(item) for key, item in _attributes(value)}
        if not kind and isinstance(value, (int, float, str, bytes, BaseException)):
            text = repr(str(value))
        inside = [text] * bool(text) + [f"{key}={tree[1]}" for key, tree in attributes.items()]
        parts.update({f"{HOLE}.{key}": tree for key, tree in attributes.items()})
        return _node(f"{name} {kind or text}", f"{name}({', '.join(inside)})", parts)

    def _local_function(self, function: Any) -> Tree:
        """A callback of the input is what it was told. One of the project is what it answers."""
        parts: dict[str, Tree] = {}
        code = function.__code__
        if not project_path(code.co_filename):
            if code.co_filename == "<string>" and "calls" in (function.__kwdefaults__ or ()):
                parts[f"{HOLE}.__kwdefaults__['calls']"] = self.tree(
                    function.__kwdefaults__["calls"]
                )
        elif self._consume and len(self._around) == 1:
            parts = dict(self._answers(function))
        told = "".join(f" {key.replace(HOLE, 'f')} = {part[1]}" for key, part in parts.items())
        return _node("function", f"<function{told}>", parts)

    def _answers(self, function: Any) -> Iterator[tuple[str, Tree]]:
        """These calls are guesses, so the lines that they run do not count as tested."""
        needed = function.__code__.co_argcount - len(function.__defaults__ or ())
        tracer = sys.gettrace()
        for arguments in dict.fromkeys(probe[:needed] for probe in _PROBES):
            sys.settrace(None)
            try:
                answer = self.tree(function(*arguments))
            except (TypeError, AttributeError):
                continue
            except (Exception, SystemExit) as error:
                answer = _node("raised", f"raises {type(error).__name__}")
            finally:
                sys.settrace(tracer)
            yield f"{HOLE}({', '.join(map(repr, arguments))})", answer

    def _items(self, value: Any) -> tuple[str, str, dict[str, Tree]]:
        """A container's kind, which says when its parts line up with another's."""
        if isinstance(value, dict):
            pairs = [(self.tree(key)[1], self.tree(item)) for key, item in dict.items(value)]
            is_ordered = isinstance(value, OrderedDict)
            kind = f"dict {[key for key, _ in pairs]}" if is_ordered else "dict"
            pairs = pairs if is_ordered else sorted(pairs, key=lambda pair: pair[0])
            text = ", ".join(f"{key}: {tree[1]}" for key, tree in pairs)
            parts = {f"{HOLE}[{key}]": tree for key, tree in pairs}
            return kind if len(parts) == len(pairs) else text, f"{{{text}}}", parts
        if isinstance(value, (set, frozenset)):
            members = sorted(self.tree(member)[1] for member in value)
            parts = {f"({member} in {HOLE})": _node(REPR, "True") for member in members}
            text = f"{{{', '.join(members)}}}" if members else "set()"
            return "set" if len(parts) == len(members) else text, text, parts
        if isinstance(value, (list, tuple, deque)):
            trees = [self.tree(item) for item in value]
            opening, closing = ("(", ")") if type(value) is tuple else ("[", "]")
            comma = "," * (opening == "(" and len(trees) == 1)
            text = f"{opening}{', '.join(tree[1] for tree in trees)}{comma}{closing}"
            parts = {f"{HOLE}[{index}]": tree for index, tree in enumerate(trees)}
            return f"{opening}{len(trees)}{closing}", text, parts
        return "", "", {}

    def _iterator(self, iterator: Iterator[object]) -> Tree:
        items: list[object] = []
        ending = ""
        try:
            items.extend(islice(iterator, _MOST_ITEMS))
        except Exception as error:
            ending = self._late(error)
        text = self.tree(items)[1] + ending
        is_cut = len(items) == _MOST_ITEMS
        listed = f"[x for _, x in zip(range({_MOST_ITEMS}), {HOLE})]" if is_cut else f"list({HOLE})"
        return _node("iterator", f"iter({text})", {listed: _node("items", text)})

    def _awaited(self, value: Any) -> Tree:
        import asyncio

        is_stream = isinstance(value, AsyncIterator)
        items: list[object] = []

        async def collect() -> None:
            async for item in value:
                items.append(item)
                if len(items) == _MOST_ITEMS:
                    break

        try:
            result = asyncio.run(collect() if is_stream else value)
            tree = self.tree(items if is_stream else result)
        except Exception as error:
            tree = _node("items", self.tree(items)[1] + self._late(error))
        key = f"asyncio.run({COLLECTED}({HOLE}))" if is_stream else f"asyncio.run({HOLE})"
        name = "aiter" if is_stream else "coroutine"
        return _node(name, f"{name}({tree[1]})", {key: tree})

    def _late(self, error: Exception) -> str:
        self.error = self.error or error
        message = f"({message_of(error)!r})" if is_deliberate(error) else ""
        return f", then raises {type(error).__name__}{message}"


def _attributes(value: object) -> list[tuple[str, object]]:
    found = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        for name, slot in vars(base).items():
            if inspect.ismemberdescriptor(slot) and "__slots__" in vars(base):
                with contextlib.suppress(AttributeError):
                    found[name] = slot.__get__(value)
    return sorted(item for item in found.items() if not item[0].startswith("__"))


def _node(kind: str, text: str, parts: dict[str, Tree] | None = None) -> Tree:
    whole = _ADDRESS.sub("", text)
    kind = "long" if kind == REPR and len(whole) > _LONGEST_TEXT else kind
    return [kind, _shortened(whole), parts if len(parts or ()) <= _MOST_PARTS else None]


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
    return f"{text[:200]}... (digest {digest})"
