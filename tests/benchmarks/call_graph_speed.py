"""Time a language server's call hierarchy on one project, cold, warm and after edits.

    call_graph_speed.py PROJECT --first PATH::QUALNAME --server 'CMD' [--server 'PEER']

The servers run one after the other, so quote ratios from one run. `--first` names a
top-level function with many callers: the clock for start-up stops when its callers are
listed. `complete` says whether that first answer was as long as the settled one.
Needs Python 3.11+ on Linux. The last line is one JSON list, a row per server.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from call_graph_accuracy import outline
from hierarchy_client import Client

Place = tuple[str, int]  # file, line of the def


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(p for f in lists for child in f.read_text().split() for p in family(int(child)))]


def megabytes(pid: int) -> int:
    """Proportional set size of a process and its descendants."""
    rows = [
        r for p in family(pid) for r in Path(f"/proc/{p}/smaps_rollup").read_text().splitlines()
    ]
    return sum(int(row.split()[1]) for row in rows if row.startswith("Pss:")) // 1024


def milliseconds(seconds: list[float], share: float) -> float:
    return round(1000 * sorted(seconds)[min(int(share * len(seconds)), len(seconds) - 1)], 1)


def start(command: str, root: Path, first: Place) -> tuple[Client, float, int]:
    began = time.perf_counter()
    client = Client(command, root, timeout=300)
    client.initialize()
    callers, _ = client.calls("incoming", *first)
    return client, round(time.perf_counter() - began, 2), len(callers)


def edit_and_ask(client: Client, first: Place, name: str, version: int) -> tuple[float, bool]:
    """Add a caller in the unsaved buffer and ask at once. Is it in the answer?"""
    path, caller = client.root / first[0], f"added_caller_{version}"
    text = f"{path.read_text(encoding='utf-8')}\n\ndef {caller}():\n    return {name}()\n"
    began = time.perf_counter()
    client.send(
        method="textDocument/didChange",
        params={
            "textDocument": {"uri": path.as_uri(), "version": version},
            "contentChanges": [{"text": text}],
        },
    )
    callers, _ = client.calls("incoming", *first)
    added = [item["name"] for item in callers if "added_caller_" in item["name"]]
    return time.perf_counter() - began, len(added) == 1 and added[0].endswith(caller)


def measure(
    command: str, root: Path, first: Place, name: str, sample: list[Place]
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["STEMMA_CACHE_DIR"] = cache
        client, cold, early = start(command, root, first)
        try:
            asked = [client.calls("incoming", *place) for place in sample]
            settled = len(client.calls("incoming", *first)[0])
            edits = [edit_and_ask(client, first, name, version) for version in range(2, 12)]
            memory = megabytes(client.process.pid)
        finally:
            client.close()
        client, warm, again = start(command, root, first)
        client.close()
    return {
        "server": command,
        "cold_s": cold,
        "warm_s": warm,
        "complete": early == settled == again > 0,
        "callers": settled,
        "sample_with_callers": sum(bool(items) for items, _ in asked),
        "incoming_p50_ms": milliseconds([s for _, s in asked], 0.5),
        "incoming_p95_ms": milliseconds([s for _, s in asked], 0.95),
        "edit_p50_ms": milliseconds([s for s, _ in edits], 0.5),
        "edits_seen": all(seen for _, seen in edits),
        "memory_mb": memory,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--first", required=True, metavar="PATH::QUALNAME")
    parser.add_argument("--server", required=True, action="append", metavar="COMMAND")
    args = parser.parse_args()
    root = args.project.resolve()
    file, _, name = args.first.partition("::")
    first = file, next(d.line for d in outline(root / file)[0] if d.qualname == name)
    functions = [
        (path.relative_to(root).as_posix(), d.line)
        for path in sorted((root / Path(file).parts[0]).rglob("*.py"))
        for d in outline(path)[0]
        if not d.is_class and not d.qualname.endswith("__")
    ]
    sample = random.Random(0).sample(functions, min(50, len(functions)))
    print(json.dumps([measure(command, root, first, name, sample) for command in args.server]))


if __name__ == "__main__":
    main()
