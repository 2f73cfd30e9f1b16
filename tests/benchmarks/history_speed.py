"""`stemma why` against `git log -L`, and the hover's latency, on a clone with a work tree.

Functions are drawn at random from the product's code. The first `why` and the hovers each start
on an empty cache.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from lsprotocol import types as lsp

from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import outline
from stemma.workspace.workspace import Workspace
from tests.support.editor import Editor
from tests.support.project import Project

STILL_READING = "Still reading"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["why", "hover"])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--count", type=int, default=25, help="functions for why, files for hover")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    root = arguments.clone.resolve()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["STEMMA_CACHE_DIR"] = cache
        functions = all_functions(root)
        drawn = random.Random(arguments.seed).sample(functions, arguments.count)
        if arguments.what == "why":
            result = time_why(root, drawn)
        else:
            paths = dict.fromkeys(path for path, _ in drawn)
            files = {path: [d for other, d in functions if other == path] for path in paths}
            result = asyncio.run(time_hovers(root, files))
    print(json.dumps(result, indent=2))


def all_functions(root):
    workspace = Workspace(root)
    workspace.refresh()
    files = workspace.snapshot().files
    workspace.close()
    return [
        (path, definition)
        for path in sorted(set(files.python_paths) - paths_of_tests(files))
        for definition in outline(files.read(path))
        if definition.kind != "class"
    ]


def time_why(root, functions):
    ours, gits = [], []
    for path, definition in functions:
        lines = f"-L{definition.span.line + 1},{definition.span.end_line + 1}:{path}"
        gits.append(timed(root, "git", "log", "-s", lines))
        target = f"{path}::{definition.qualname}"
        ours.append(timed(root, sys.executable, "-m", "stemma", "why", target, "--json"))
    result = {}
    for clock in ("wall", "cpu"):
        git, why = (median(run[clock] for run in runs) for runs in (gits, ours))
        result[clock] = {
            "git_median_seconds": round(git, 3),
            "why_median_seconds": round(why, 3),
            "median_ratio": round(why / git, 1),
            "first_ratio": round(ours[0][clock] / git, 1),
        }
    return result


def timed(root, *command):
    began, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return {"wall": time.perf_counter() - began, "cpu": sum(after[2:4]) - sum(before[2:4])}


async def time_hovers(root, files):
    editor, early, waits, later = Editor(Project(root)), [], [], []
    await editor.start()

    async def hover(path, definition):
        document, position = await editor.place(path, "")
        position.line, position.character = definition.name_span.start
        began = time.perf_counter()
        params = lsp.HoverParams(document, position)
        answer = await editor.client.text_document_hover_async(params)
        is_whole = not answer or STILL_READING not in answer.contents.value
        return 1000 * (time.perf_counter() - began), is_whole

    for path, definitions in files.items():
        began = time.perf_counter()
        for index, definition in enumerate(definitions):
            is_whole = False
            while not is_whole:
                milliseconds, is_whole = await hover(path, definition)
                early.append(milliseconds)
                await asyncio.sleep(0 if is_whole else 0.2)
            if not index:
                waits.append(time.perf_counter() - began)
        later += [(await hover(path, definition))[0] for definition in definitions]
    await editor.stop()
    return {
        "while_reading_ms": {"p95": percentile_95(early), "most": round(max(early))},
        "seconds_to_a_whole_hover": {
            "first": round(waits[0], 1),
            "median": round(median(waits), 1),
        },
        "once_read_ms": {"median": round(median(later)), "p95": percentile_95(later)},
        "hovers": len(early) + len(later),
    }


def percentile_95(values):
    return round(quantiles(values, n=20, method="inclusive")[-1])


if __name__ == "__main__":
    main()
