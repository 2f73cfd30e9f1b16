"""What Stemma must know to call a function: its parameters, its receiver and its constants."""

from __future__ import annotations

import dis
import inspect
import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from types import CodeType, ModuleType
from typing import Any

from .loading import Names, NotLoadable, is_from_project, load
from .patterns import looks_like_pattern, samples
from .shapes import Describer

_MOST_CONSTANTS = 60
_MOST_FUNCTIONS = 12
_MOST_METHODS = 6
_LARGEST_GLOBAL = 50
_LONGEST_TEXT = 40
_CHANGING_DUNDERS = ("__setitem__", "__delitem__", "__call__")


def describe(path: str, qualname: str) -> dict[str, Any]:
    module, names = load(path), Names()
    owner, target = _find(module, qualname)
    describer, name = Describer(names), qualname.rpartition(".")[2]
    raw = inspect.getattr_static(owner, name, None)
    receiver, methods = None, []
    if isinstance(owner, type) and name in ("__init__", "__new__", "__post_init__"):
        called = _callable(describer, names.of(owner), owner)
    elif isinstance(owner, type) and not isinstance(raw, (staticmethod, classmethod, type)):
        receiver = describer.instance(owner)
        called = _method(describer, name, raw)
        methods = list(_other_methods(describer, owner, raw))
    else:
        called = _callable(describer, names.imported(module.__name__, qualname), target)
    reached = list(_reached(raw, target if isinstance(target, type) else owner))
    constants = (c for function, named in reached for c in _constants(function, named))
    return {
        "called": called,
        "receiver": receiver,
        "methods": methods,
        "imports": names.imports,
        "constants": list(islice(dict.fromkeys(constants), _MOST_CONSTANTS)),
        "globals": [name for function, _ in reached for name in _changeable_globals(function)],
    }


def _find(module: ModuleType, qualname: str) -> tuple[Any, Any]:
    owner, target = None, module
    for part in qualname.split("."):
        if not isinstance(target, (ModuleType, type)):
            raise NotLoadable("it is defined inside a function, so nothing can call it directly")
        if not hasattr(target, part):
            raise NotLoadable(f"{module.__name__} has no {qualname}")
        owner, target = target, getattr(target, part)
    return owner, target


def _callable(describer: Describer, name: str, target: Any, **how: bool) -> dict[str, Any]:
    try:
        parameters = describer.parameters(target, **how)
    except (TypeError, ValueError):
        raise NotLoadable(f"{name} has no signature that can be read") from None
    return {"name": name, "parameters": parameters, "is_async": inspect.iscoroutinefunction(target)}


def _method(describer: Describer, name: str, raw: Any) -> dict[str, Any]:
    if isinstance(raw, (property, cached_property)):
        return {"name": name, "is_property": True}
    return _callable(describer, name, raw, is_bound=True)


def _other_methods(describer: Describer, kind: type, target: Any) -> Iterator[dict[str, Any]]:
    """The public ones, first those that most likely bring about a state which the target reads."""
    members = {name: inspect.getattr_static(kind, name, None) for name in dir(kind)}
    read = _attributes_named(target, members, set())
    shared = {
        name: len(read & _attributes_named(raw, members, set())) * (1 + _stores(raw))
        for name, raw in members.items()
        if (not name.startswith("_") or name in _CHANGING_DUNDERS)
        and inspect.isfunction(raw)
        and is_from_project(raw)
    }
    for name in sorted(shared, key=lambda n: -shared[n])[:_MOST_METHODS]:
        yield _method(describer, name, members[name])


def _attributes_named(method: Any, members: dict[str, Any], visited: set[str]) -> set[str]:
    """In the method, and in the others of its class that it names."""
    function = _plain_function(method)
    names = (
        {name for code in _codes(function.__code__) for name in code.co_names}
        if function
        else set()
    )
    for name in sorted(names & members.keys() - visited):
        visited.add(name)
        names |= _attributes_named(members[name], members, visited)
    return names


def _stores(method: Any) -> bool:
    return any(i.opname in ("STORE_ATTR", "STORE_SUBSCR") for i in dis.get_instructions(method))


def _reached(target: Any, kind: Any) -> Iterator[tuple[Any, list[Any]]]:
    """The function, then the project's functions that it names; each with all that it names."""
    queue = [target, *([vars(kind).get("__init__")] if isinstance(kind, type) else [])]
    seen: list[Any] = []
    while queue and len(seen) < _MOST_FUNCTIONS:
        function = _plain_function(queue.pop(0))
        if function is None or function in seen:
            continue
        seen.append(function)
        names = [name for code in _codes(function.__code__) for name in code.co_names]
        named = [function.__globals__.get(name) for name in names]
        for scope in [kind, *(m for m in named if isinstance(m, (ModuleType, type)))]:
            if is_from_project(scope) or isinstance(scope, ModuleType):
                named += [inspect.getattr_static(scope, name, None) for name in names]
        queue += named
        yield function, named


def _constants(function: Any, named: list[Any]) -> Iterator[str]:
    yield from map(repr, _matching_texts(function, named))
    yield from _scalars(function.__defaults__)
    for code in _codes(function.__code__):
        yield from _scalars([c for c in code.co_consts if c != function.__doc__])
    yield from _scalars([value for value in named if value is not None])


def _matching_texts(function: Any, named: list[Any]) -> Iterator[str]:
    for value in named:
        if type(value) is re.Pattern and isinstance(value.pattern, str):
            yield from samples(value.pattern, value.flags)
    if any(value is re for value in named):
        constants = (c for code in _codes(function.__code__) for c in code.co_consts)
        for text in (*constants, *named):
            if type(text) is str and text != function.__doc__ and looks_like_pattern(text):
                yield from samples(text)


def _changeable_globals(function: Any) -> Iterator[str]:
    """Those that it assigns, and the small collections that it names."""
    known = function.__globals__
    for step in (s for code in _codes(function.__code__) for s in dis.get_instructions(code)):
        value = known.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        is_collection = isinstance(value, (list, dict, set, deque)) and len(value) < _LARGEST_GLOBAL
        if is_collection or step.opname == "STORE_GLOBAL":
            yield f"{known['__name__']}.{step.argval}"


def _plain_function(thing: Any) -> Any:
    for wrapped in ("fget", "func", "__func__"):
        if isinstance(thing, (property, cached_property, staticmethod, classmethod)):
            thing = getattr(thing, wrapped, thing)
    if inspect.isroutine(thing):
        thing = inspect.unwrap(thing)
    return thing if inspect.isfunction(thing) and is_from_project(thing) else None


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _scalars(value: Any, depth: int = 0) -> Iterator[str]:
    kind = type(value)
    is_number = kind in (int, float) and abs(value) < 1e30
    if is_number or (kind in (str, bytes) and len(value) <= _LONGEST_TEXT):
        yield repr(value)
    elif kind in (list, tuple, set, frozenset, dict) and depth < 3:
        items = [*value, *value.values()] if kind is dict else value
        for item in islice(items, _MOST_CONSTANTS if depth == 0 else 12):
            yield from _scalars(item, depth + 1)
