"""Importing a file of the project, and naming what it defines as a test would."""

from __future__ import annotations

import importlib
import os
import sys
from functools import cache
from types import ModuleType

ROOT = os.path.join(os.path.realpath(os.getcwd()), "")


class NotLoadable(Exception):
    """The message is for the user."""


@cache
def load(path: str) -> ModuleType:
    """The module in that very file. Were it an installed copy, every version would agree."""
    file = os.path.normpath(os.path.join(ROOT, path))
    if not os.path.isfile(file):
        raise NotLoadable(f"there is no file {path}")
    name = _module_name(file)
    try:
        module = importlib.import_module(name)
    except BaseException as error:
        raise NotLoadable(f"importing {name} raises {type(error).__name__}: {error}") from None
    found = getattr(module, "__file__", None) or "a built-in module"
    if os.path.realpath(found) != os.path.realpath(file):
        raise NotLoadable(f"`import {name}` finds {found}, not {path}")
    return module


@cache
def look_beside_tests(module: str) -> None:
    """An input may name a test's helper, whose folder only pytest puts on the path."""
    for folder, below, files in os.walk(ROOT):
        below[:] = sorted(name for name in below if name.isidentifier() and name != "node_modules")
        is_package = os.path.isfile(os.path.join(folder, module, "__init__.py"))
        if (is_package or f"{module}.py" in files) and "__init__.py" not in files:
            sys.path.append(folder)
            return


@cache
def project_path(file: str) -> str | None:
    """The path from the root, unless the file is a library's."""
    real = os.path.realpath(file)
    if file.startswith("<") or not real.startswith(ROOT) or "-packages" + os.sep in real:
        return None
    return real[len(ROOT) :].replace(os.sep, "/")


def is_from_project(thing: object) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    return project_path(getattr(module, "__file__", None) or "<none>") is not None


class Names:
    """The imports that some source needs, by the name that each binds."""

    def __init__(self) -> None:
        self.imports: dict[str, str] = {}

    def of(self, kind: type) -> str:
        """Raises NotLoadable for a class that no import reaches."""
        found: object = sys.modules.get(kind.__module__)
        for part in kind.__qualname__.split("."):
            found = getattr(found, part, None)
        if found is not kind:
            raise NotLoadable(f"{kind.__qualname__} cannot be imported")
        return self.imported(kind.__module__, kind.__qualname__)

    def imported(self, module: str, qualname: str) -> str:
        if module == "builtins":
            return qualname
        top, dot, rest = qualname.partition(".")
        name, line = top, _import_line(module, top, top)
        while self.imports.setdefault(name, line) != line:
            name += "_"
            line = _import_line(module, top, name)
        return name + dot + rest


def _import_line(module: str, name: str, alias: str) -> str:
    if not all(part.isidentifier() for part in module.split(".")):
        return f"{alias} = __import__({module!r}, fromlist=['_']).{name}"
    return f"from {module} import {name}" + (f" as {alias}" if alias != name else "")


def _module_name(file: str) -> str:
    top = os.path.dirname(file)
    while os.path.isfile(os.path.join(top, "__init__.py")) and top != os.path.dirname(top):
        top = os.path.dirname(top)
    folders = [os.path.join(os.path.realpath(folder), "") for folder in sys.path]
    # Folders without `__init__.py` on the way down are namespace packages.
    base = max((f for f in folders if os.path.join(top, "").startswith(f)), key=len, default=top)
    if top not in sys.path:
        sys.path.append(top)  # A script imports its neighbours by their bare names.
    parts = os.path.splitext(os.path.relpath(file, base))[0].split(os.sep)
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
