"""Running a mutation tool in the sandbox, since some of them rewrite the source."""

import base64
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.verify.mutation.model import Report, SourceFinder
from stemma.verify.mutation.reports import read_report
from stemma.verify.sandbox import Sandbox


def run_tool(
    sandbox: Sandbox, tool: str, paths: Sequence[str], find: SourceFinder, job: Job
) -> Report:
    if tool == "stryker":
        raise StemmaError(
            "Stemma runs only the tools for Python.", fix="Run Stryker, and give its JSON report."
        )
    with sandbox.start("mutate") as child:
        child.send({"tool": tool, "paths": list(paths)})
        while "step" in (message := child.receive(job, math.inf)):
            job.report(message["step"])
    if "missing" in message:
        raise StemmaError(
            f"{sandbox.interpreter} has no {tool}.", fix=f"Run `pip install {tool}` there."
        )
    if "failed" in message:
        raise StemmaError(
            f"`{message['failed']}` failed:\n{message['output']}",
            fix="The tests must pass, and the tool must work, on a copy of the project.",
        )
    if tool != "universalmutator":
        return _read(message["reports"][0], find)
    # It knows a file by its last name only, so it gets one file at a time.
    mutants = []
    for path, files in zip(paths, message["reports"], strict=True):
        report = _read(files, {Path(path).name: find(path)}.get)
        mutants += [mutant._replace(path=path) for mutant in report.mutants]
    return Report(tool, mutants)


def _read(files: dict[str, str], find: SourceFinder) -> Report:
    with tempfile.TemporaryDirectory(prefix="stemma-") as scratch:
        folder = Path(scratch).resolve()
        for name, content in files.items():
            if (file := (folder / name).resolve()).is_relative_to(folder):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(base64.b64decode(content))
        return read_report(folder, find)[0]
