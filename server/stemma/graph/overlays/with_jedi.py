"""Asking jedi about the calls that we could not resolve. Runs in a worker process."""

import contextlib
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from stemma.graph.overlays import Sighting
from stemma.syntax.source import Source, Span

SECONDS = 3.0
"""After this long no further call is looked at."""

_MOST_ANSWERS = 3


class Question(NamedTuple):
    root: Path
    path: str
    text: str
    sites: list[Span]
    libraries: tuple[Path, ...]
    """Folders with the project's dependencies, which are only read."""
    cache_folder: Path


def ask_jedi(question: Question) -> list[Sighting]:
    script, source = _script(question), Source(question.text)
    deadline = time.monotonic() + SECONDS
    found: list[Sighting] = []
    for site in question.sites:
        if time.monotonic() > deadline:
            break
        column = len(source.slice(Span(site.end_line, 0, *site.end)))
        # jedi fails in many ways on unusual code, and then the call simply stays unresolved.
        with contextlib.suppress(Exception):
            names = script.infer(site.end_line + 1, column)
            if len(names) <= _MOST_ANSWERS and source.slice(site).isidentifier():
                found += [
                    Sighting(site, Path(name.module_path), name.line - 1)
                    for name in names
                    if name.type in ("function", "class") and name.module_path and name.line
                    if name.name != "<lambda>"
                ]
    return found


def _script(question: Question) -> Any:
    import jedi

    class StandardLibraryOnly(jedi.InterpreterEnvironment):  # type: ignore[misc]
        """jedi imports the compiled modules on this path, so the project must not be on it."""

        def get_sys_path(self) -> list[str]:
            return [
                folder
                for folder in sys.path
                if Path(folder).is_relative_to(sys.base_prefix) and "-packages" not in folder
                if not Path(folder).is_relative_to(question.root)
            ]

    jedi.settings.cache_directory = str(question.cache_folder)
    # Its search for the callers of a function reads the whole project, and ours is done already.
    jedi.settings.dynamic_params = False
    folders = [question.root / "src", *question.libraries]
    project = jedi.Project(
        question.root, added_sys_path=list(map(str, folders)), load_unsafe_extensions=False
    )
    file = question.root / question.path
    return jedi.Script(question.text, path=file, project=project, environment=StandardLibraryOnly())
