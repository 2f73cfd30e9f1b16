"""The time to write a project's whole map page, against the cold start of `ty server`.

That is the time until ty has listed the callers of one top-level function.
Processor times include child processes. Needs POSIX.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from call_graph_accuracy import outline
from hierarchy_client import Client


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("function", metavar="PATH::NAME")
    parser.add_argument("--ty", default="ty")
    arguments = parser.parse_args()
    root = arguments.project.resolve()
    rows = {"ty": timed(lambda: ask_ty(arguments.ty, root, arguments.function))}
    with tempfile.TemporaryDirectory() as scratch:
        rows["map, empty cache"] = timed(lambda: write_map(root, scratch))
        rows["map, full cache"] = timed(lambda: write_map(root, scratch))
    for name, row in rows.items():
        ratios = {f"{key}_to_ty": row[key] / rows["ty"][key] for key in row if rows["ty"][key]}
        print(json.dumps({"run": name} | {k: round(v, 1) for k, v in (row | ratios).items()}))


def timed(work):
    began, before = time.perf_counter(), os.times()
    work()
    return {"wall": time.perf_counter() - began, "cpu": sum(os.times()[2:4]) - sum(before[2:4])}


def write_map(root, scratch):
    command = [sys.executable, "-m", "stemma", "map", "-o", f"{scratch}/map.html"]
    settings = os.environ | {"STEMMA_CACHE_DIR": scratch}
    subprocess.run(command, cwd=root, env=settings, check=True)


def ask_ty(program, root, function):
    path, _, name = function.partition("::")
    line = next(found.line for found in outline(root / path)[0] if found.qualname == name)
    client = Client(f"{program} server", root, timeout=300)
    try:
        client.initialize()
        assert client.calls("incoming", path, line)[0], "ty found no caller"
    finally:
        client.process.kill()
        client.process.wait()


if __name__ == "__main__":
    main()
