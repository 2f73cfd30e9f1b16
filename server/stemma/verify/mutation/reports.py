"""Finding a report, and telling by its content which tool wrote it."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stemma.core.errors import StemmaError
from stemma.core.text import one_line
from stemma.store.foreign import SQLITE_HEADER
from stemma.verify.mutation import formats
from stemma.verify.mutation.model import Report, SourceFinder

_KINDS = (
    "Give mutmut's `mutants` folder, cosmic-ray's session or dump, the JSON of poodle or Stryker, "
    "or the folder with universalmutator's killed.txt."
)
_MARKS = {
    "cosmic-ray": rb"\A" + re.escape(SQLITE_HEADER) + rb'.*mutation_specs|\A\[\{"job_id"',
    "poodle": rb'"mutant_trials"|"mutator_name"',
    "stryker": rb'"mutatorName"',
    "mutmut": rb'"no_tests"',
}
_FILES = "*.sqlite", "*.sqlite3", "*.db", "*.json", "*.jsonl", "reports/mutation/*.json"


def read_report(place: Path, find: SourceFinder) -> tuple[Report, float]:
    """With the time at which it was written. Of several in a folder, the newest."""
    if not place.exists():
        raise StemmaError(f"There is no {place}.", fix=_KINDS)
    found = list(_reports_in(place))
    if not found and place.is_dir():
        raise StemmaError(
            f"{place} has no report of a mutation tool.",
            fix=f"Run `stemma mutants --run mutmut`, or name a report. {_KINDS}",
        )
    files = max(found, key=_written, default=[place])
    try:
        return _read(files, find), _written(files)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise StemmaError(
            f"{files[0]} is cut short, or is no mutation report ({one_line(str(error), 80)}).",
            fix=f"Let the tool run to its end. {_KINDS}",
        ) from None


def _reports_in(place: Path) -> Iterator[list[Path]]:
    is_folder = place.is_dir()
    below = place.rglob if place.name == "mutants" else place.glob
    metas = [*below("*.py.meta"), *place.glob("mutants/**/*.py.meta")] if is_folder else [place]
    if metas := sorted({meta for meta in metas if meta.suffix == ".meta"}):
        yield metas
    lists = place if is_folder else place.parent if place.name.endswith("killed.txt") else None
    if lists and (lists / "notkilled.txt").is_file():
        yield [lists / "notkilled.txt"]
    files = [file for pattern in _FILES for file in place.glob(pattern)] if is_folder else [place]
    for file in filter(os.path.isfile, files):
        with file.open("rb") as opened:
            start = opened.read(1 << 20)
        for tool, mark in _MARKS.items():
            if re.search(mark, start, re.DOTALL) and not (metas and tool == "mutmut"):
                yield [file]


def _written(files: list[Path]) -> float:
    return max(map(os.path.getmtime, files))


def _read(files: list[Path], find: SourceFinder) -> Report:
    file = files[0]
    if file.suffix == ".meta":
        folder = next((above for above in file.parents if above.name == "mutants"), file.parent)
        return formats.mutmut(files, folder, find)
    if file.name == "notkilled.txt":
        return formats.universalmutator(file.parent, find)
    if file.read_bytes().startswith(SQLITE_HEADER):
        return formats.cosmic_ray_session(file)
    if (text := formats.text_of(file).lstrip()).startswith("["):
        return formats.cosmic_ray_dump(text)
    content: dict[str, Any] = json.loads(text)
    if "mutant_trials" in content:
        return formats.poodle(content)
    return formats.mutmut_totals(content) if "no_tests" in content else formats.stryker(content)
