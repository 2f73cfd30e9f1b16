"""Making imports find the sandbox's version of the project, however it is installed."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from typing import Any


def point_at_project(real_root: str) -> None:
    """The working folder is the project. In a copy, it is not the real root."""
    here = os.getcwd()
    if here != real_root:
        redirect = _Redirect(real_root, here)
        sys.path[:] = map(redirect.moved, sys.path)
        sys.meta_path.insert(0, redirect)
        if inherited := os.environ.get("PYTHONPATH"):
            folders = map(redirect.moved, inherited.split(os.pathsep))
            os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    sources = os.path.join(here, "src")
    if os.path.isdir(sources) and not os.path.exists(os.path.join(sources, "__init__.py")):
        # Behind the standard library, and ahead of an installed release of the same project.
        installed = [i for i, folder in enumerate(sys.path) if folder.endswith("-packages")]
        sys.path.insert(min(installed, default=len(sys.path)), sources)
    sys.path.insert(0, here)


class _Redirect:
    """An editable install may bring its own finder, which knows only the real files."""

    def __init__(self, real_root: str, copy: str) -> None:
        self._real_root = os.path.join(real_root, "")
        self._copy = copy

    def moved(self, path: str) -> str:
        real = os.path.join(os.path.realpath(path), "")
        if not real.startswith(self._real_root):
            return path
        copied = os.path.normpath(os.path.join(self._copy, real[len(self._real_root) :]))
        return copied if os.path.exists(copied) else path  # Environments are not copied.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path, target) for f in later if hasattr(f, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.origin and spec.has_location:
            origin = self.moved(spec.origin)
            if origin != spec.origin:
                return importlib.util.spec_from_file_location(name, origin)
        return spec
