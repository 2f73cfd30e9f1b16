"""One reader for each tool's report. They let any error of a malformed one through."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from stemma.store.foreign import rows_of
from stemma.syntax.files import read_source
from stemma.syntax.source import Source
from stemma.verify.mutation.model import (
    Change,
    Mutant,
    Report,
    SourceFinder,
    Status,
    change_between,
    change_in_diff,
    lines_of,
)

_MUTMUT: dict[int | None, Status] = {
    0: "survived",
    **dict.fromkeys([5, 33], "no_coverage"),
    **dict.fromkeys([1, 3, 37, 36, 24, -24, 152, 255, -9, -11], "killed"),
}
_POODLE: dict[str, Status] = {
    "Mutant Found": "killed",
    "Trial Exceeded Timeout": "killed",
    "Mutant Not Found": "survived",
}
_STRYKER: dict[str, Status] = {
    "Killed": "killed",
    "Timeout": "killed",
    "Survived": "survived",
    "NoCoverage": "no_coverage",
}
_COSMIC_RAY_ROWS = """
    SELECT module_path, start_pos_row, worker_outcome, test_outcome, diff
    FROM mutation_specs LEFT JOIN work_results USING (job_id)
"""


def text_of(file: Path) -> str:
    return Source.decode(file.read_bytes()).text


def mutmut(metas: Iterable[Path], folder: Path, find: SourceFinder) -> Report:
    """`folder` mirrors the project, with a `.meta` file beside each file of mutants."""
    mutants = []
    for meta in metas:
        path = meta.relative_to(folder).as_posix().removesuffix(".meta")
        results, variants = json.loads(text_of(meta)), _mutmut_variants(meta.with_suffix(""))
        source = find(path)
        for key, code in results["exit_code_by_key"].items():
            span = results.get("source_span_by_key", {}).get(key)
            line = span[0] - 1 if span else None
            change = _mutmut_change(key.rpartition(".")[2], variants, source, line or 0)
            mutants.append(Mutant(path, line, _MUTMUT.get(code, "other"), change))
    return Report("mutmut", mutants)


def _mutmut_variants(file: Path) -> dict[str, list[str]]:
    """The lines of each version of each function, under the function's own name."""
    spans = file.with_name(f"{file.name}.spans")
    if not (spans.is_file() and file.is_file()):
        return {}
    lines = lines_of(read_source(file))
    return {
        name: [line.replace(name, own) for line in lines[first - 1 : last]]
        for name, (first, last) in json.loads(text_of(spans))["spans"].items()
        for own in [re.sub(r"^x(?:_|ǁ.*ǁ)|__mutmut_\w+$", "", name)]
    }


def _mutmut_change(
    name: str, variants: Mapping[str, list[str]], source: Source | None, near: int
) -> Change | None:
    if source is None or name not in variants:
        return None
    change = change_between(variants[f"{name.rpartition('_')[0]}_orig"], variants[name])
    # The span may begin with the statement, some lines above the change.
    places = (change._replace(line=line) for line in range(near, len(source.line_starts)))
    return next((place for place in places if place.fits(source)), change._replace(line=near))


def mutmut_totals(totals: Mapping[str, int]) -> Report:
    killed = sum(totals.get(key, 0) for key in ("killed", "timeout", "segfault"))
    counts: Counter[Status] = Counter()
    counts.update({"killed": killed, "survived": totals["survived"]})
    counts["no_coverage"] = totals["no_tests"]
    counts["other"] = totals["total"] - counts.total()
    return Report("mutmut", [], counts)


def cosmic_ray_session(file: Path) -> Report:
    return Report("cosmic-ray", [_cosmic_ray(*row) for row in rows_of(file, _COSMIC_RAY_ROWS)])


def cosmic_ray_dump(text: str) -> Report:
    mutants = []
    for item, result in map(json.loads, filter(str.strip, text.split("\n"))):
        spec = item["mutations"][0]
        outcomes = map((result or {}).get, ("worker_outcome", "test_outcome", "diff"))
        mutants.append(_cosmic_ray(spec["module_path"], spec["start_pos"][0], *outcomes))
    return Report("cosmic-ray", mutants)


def _cosmic_ray(path: str, line: int, worker: Any, test: Any, diff: Any) -> Mutant:
    ran = str(worker).lower() == "normal"
    statuses: dict[str, Status] = {"killed": "killed", "survived": "survived"} if ran else {}
    return Mutant(
        path, line - 1, statuses.get(str(test).lower(), "other"), change_in_diff(diff or "")
    )


def poodle(report: Mapping[str, Any]) -> Report:
    mutants = [
        Mutant(
            trial["mutant"]["source_file"],
            trial["mutant"]["lineno"] - 1,
            _POODLE.get(trial["result"]["reason_code"], "other"),
            change_in_diff(trial["mutant"].get("unified_diff") or ""),
        )
        for trial in report["mutant_trials"]
    ]
    # By default it lists only those that it did not find.
    summary = report["summary"]
    counts: Counter[Status] = Counter()
    counts.update({"killed": summary["found"] + summary["timeout"]})
    counts["survived"] = summary["not_found"]
    counts["other"] = summary["trials"] - counts.total()
    return Report("poodle", mutants, counts - Counter(mutant.status for mutant in mutants))


def universalmutator(folder: Path, find: SourceFinder) -> Report:
    """Its two lists name the files of mutants, which lie in the folder or one below."""
    files = {f.name: f for pattern in ("*/*.mutant.*", "*.mutant.*") for f in folder.glob(pattern)}

    def listed(name: str, status: Status) -> Iterator[Mutant]:
        for entry in filter(None, map(str.strip, text_of(folder / name).splitlines())):
            stem, suffix = re.findall(r"^(.+)\.mutant\.\d+(\.\w+)$", entry)[0]
            if files and entry not in files:
                raise ValueError(f"there is no mutant {entry}")
            source = find(stem + suffix)
            change = None
            if source and files:
                change = change_between(lines_of(source), lines_of(read_source(files[entry])))
            yield Mutant(stem + suffix, change.line if change else None, status, change)

    mutants = [*listed("killed.txt", "killed"), *listed("notkilled.txt", "survived")]
    not_run: Counter[Status] = Counter({"other": len(files) - len(mutants)})
    return Report("universalmutator", mutants, +not_run)


def stryker(report: Mapping[str, Any]) -> Report:
    mutants = []
    for path, file in report["files"].items():
        lines = re.split(r"\r\n|\n", file["source"])
        for mutant in file["mutants"]:
            start, end = mutant["location"]["start"], mutant["location"]["end"]
            before, change = lines[start["line"] - 1 : end["line"]], None
            if "replacement" in mutant:
                left, right = before[0][: start["column"] - 1], before[-1][end["column"] - 1 :]
                after = (left + mutant["replacement"] + right).split("\n")
                change = change_between(before, after, start["line"] - 1)
            status = _STRYKER.get(mutant["status"], "other")
            mutants.append(Mutant(path, start["line"] - 1, status, change))
    return Report("stryker", mutants)
