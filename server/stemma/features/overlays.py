"""When jedi and LPython get to add to the call graph's answer."""

import shutil
import time
from concurrent.futures import BrokenExecutor
from functools import lru_cache
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.graph.model import Edge
from stemma.graph.overlays import edges_of, with_jedi
from stemma.graph.overlays.with_lpython import ask_lpython
from stemma.syntax.files import read_source
from stemma.syntax.outline import Symbol
from stemma.verify.trust import Trust, is_trusted

_JEDI_PATIENCE_SECONDS = 5 * with_jedi.SECONDS


def jedi_edges(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Edge]:
    """For the unresolved calls of a definition in an open file."""
    source = snapshot.files.buffers.get(symbol.path)
    if source is None or not snapshot.settings.jedi:
        return []
    if not (sites := list(snapshot.graph(job).unresolved(symbol))):
        return []
    libraries = _libraries(snapshot.root, snapshot.settings.python, is_trusted(snapshot.root))
    cache_folder = snapshot.cache.file.parent / "jedi"
    question = with_jedi.Question(
        snapshot.root, symbol.path, source.text, sites, libraries, cache_folder
    )
    answer = snapshot.workers.submit(with_jedi.ask_jedi, question)
    if not job.wait_until(answer, time.monotonic() + _JEDI_PATIENCE_SECONDS):
        return []
    try:
        return edges_of(snapshot.files, symbol.path, job.wait(answer), "jedi")
    except (BrokenExecutor, RecursionError):
        return []


def lpython_edges(snapshot: Snapshot, path: str, job: Job) -> list[Edge]:
    """From a file that is saved, and that LPython compiles."""
    if not (program := shutil.which("lpython")) or not is_trusted(snapshot.root):
        return []
    files, known = snapshot.files, snapshot.derived(_compiled, job)
    if path not in known:
        is_saved = read_source(files.root / path).digest == files.read(path).digest
        sightings = ask_lpython(program, files.root / path) if is_saved else []
        known[path] = edges_of(files, path, sightings, "lpython")
    return known[path]


def _compiled(snapshot: Snapshot, job: Job) -> dict[str, list[Edge]]:
    """Filled as files are asked about."""
    return {}


@lru_cache(maxsize=8)
def _libraries(root: Path, python: str | None, is_allowed: bool) -> tuple[Path, ...]:
    """Finding them means running the project's interpreter."""
    from stemma.verify.interpreter import find_interpreter

    try:
        folders = find_interpreter(Trust(root), python).import_folders if is_allowed else ()
    except StemmaError:
        return ()
    return tuple(folder for folder in folders if folder.name.endswith("-packages"))
