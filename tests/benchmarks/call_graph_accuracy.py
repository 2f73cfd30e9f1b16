"""Score a language server's call hierarchy against calls observed at run time.

    call_graph_accuracy.py trace PROJECT_DIR --package PKG [-o EDGES] -- [pytest args]
    call_graph_accuracy.py score PROJECT_DIR EDGES --server 'CMD'

Needs Python 3.11+ on POSIX. Run `trace` with an interpreter that has pytest and
the project's test dependencies. Each observed edge gets the first kind that fits:

    named     call syntax that spells the callee's name: f(), x.f()
    new       call syntax that reaches __init__ or __new__: C()
    indirect  call syntax under another name: callbacks, wrappers, __call__
    implicit  no call syntax of its own: properties, operators, with, len(x)
    resume    a generator or coroutine is advanced (its creation is not observed)

Calls made in lambdas and comprehensions belong to the enclosing def; calls *to*
them are dropped. Functions match on (file, qualname), so overloads count as one.
"""

from __future__ import annotations

import argparse
import ast
import dis
import inspect
import json
import math
import os
import random
import resource
import sys
import threading
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

from hierarchy_client import Client

KINDS = ("named", "new", "indirect", "implicit", "resume")
EXPLICIT = KINDS[:3]
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
Key = tuple[str, str]  # (file, qualname)


class Def(NamedTuple):
    qualname: str
    first: int  # first decorator line, which is what co_firstlineno holds
    line: int
    body: int
    last: int
    is_class: bool


@cache
def outline(path: Path) -> tuple[list[Def], dict[tuple[Any, Any], str]]:
    """A file's definitions, outermost first, and the name spelt by each call."""
    defs: list[Def] = []
    calls: dict[tuple[Any, Any], str] = {}

    def visit(node: ast.AST, prefix: str) -> None:
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            calls[node.end_lineno, node.end_col_offset] = str(name)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min([node.lineno, *(d.lineno for d in node.decorator_list)])
            span = first, node.lineno, node.body[0].lineno, node.end_lineno or first
            defs.append(Def(prefix + node.name, *span, isinstance(node, ast.ClassDef)))
            prefix += node.name + "."
        for child in ast.iter_child_nodes(node):
            visit(child, prefix)

    visit(ast.parse(path.read_bytes()), "")
    return defs, calls


def owner(code: CodeType, fold: bool) -> Def | None:
    """The def that a code object is or, with `fold`, the def that encloses it."""
    line = code.co_firstlineno
    defs = [d for d in outline(Path(code.co_filename))[0] if not d.is_class]
    if not code.co_name.startswith("<"):
        found = [d for d in defs if d.first == line and short(d.qualname) == code.co_name]
    else:
        found = [
            d for d in defs if fold and code.co_name != "<module>" and d.body <= line <= d.last
        ]
    return found[-1] if found else None


def short(qualname: str) -> str:
    return qualname.rpartition(".")[2]


def classify(caller: CodeType, offset: int, callee: CodeType) -> tuple[str, str]:
    """The kind of one observed call, and the name spelt at its call site."""
    if callee.co_flags & SUSPENDS:
        return "resume", ""
    op = [i for i in dis.get_instructions(caller) if i.offset <= offset][-1]
    end = (op.positions.end_lineno, op.positions.end_col_offset) if op.positions else (0, 0)
    spelt, name = outline(Path(caller.co_filename))[1].get(end), callee.co_name
    if spelt is None or "CALL" not in op.opname:
        return "implicit", ""
    if spelt == name:
        return "named", spelt
    if name in ("__init__", "__new__"):
        return "new", spelt
    if spelt in ("getattr", "hasattr", "setattr") or (name.endswith("__") and name != "__call__"):
        return "implicit", ""
    return "indirect", spelt


def trace(root: Path, package: str, output: Path, pytest_args: list[str]) -> int:
    import pytest

    homes = [p for p in (root / "src" / package, root / package) if p.is_dir()]
    if not homes:
        sys.exit(f"no package {package!r} in {root} or its src directory")
    prefix = str(homes[0]) + os.sep
    seen: dict[tuple[int, int, int], tuple[CodeType, int, CodeType]] = {}

    def profile(frame: FrameType, event: str, _arg: object) -> None:
        if event == "call" and (callee := frame.f_code).co_filename.startswith(prefix):
            back = frame.f_back
            if back and (caller := back.f_code).co_filename.startswith(prefix):
                seen[id(caller), back.f_lasti, id(callee)] = caller, back.f_lasti, callee

    class Profiler:
        def pytest_runtest_setup(self) -> None:
            sys.setprofile(profile)  # again, since a RecursionError removes the hook

    os.chdir(root)
    sys.path.insert(0, str(homes[0].parent))
    threading.setprofile(profile)
    sys.setprofile(profile)
    try:
        status = int(pytest.main(pytest_args, plugins=[Profiler()]))
    finally:
        sys.setprofile(None)
        threading.setprofile(None)

    sites: dict[tuple[Any, Any], set[tuple[str, str]]] = defaultdict(set)
    for caller, offset, callee in list(seen.values()):
        if (a := owner(caller, fold=True)) and (b := owner(callee, fold=False)):
            source, target = (
                (Path(c.co_filename).relative_to(root).as_posix(), d.line, d.qualname)
                for c, d in ((caller, a), (callee, b))
            )
            sites[source, target].add(classify(caller, offset, callee))
    edges = [
        {
            "caller": source,
            "callee": target,
            "kind": min((kind for kind, _ in how), key=KINDS.index),
            "spelt": sorted({name for _, name in how if name}),
        }
        for (source, target), how in sorted(sites.items())
    ]
    output.write_text("".join(json.dumps(e) + "\n" for e in edges), encoding="utf-8")
    print(f"{len(edges)} edges written to {output}; pytest exit status {status}")
    return 0 if edges and status in (0, 1) else 1


def locate(root: Path, home: Path, item: Any) -> tuple[Key, bool] | None:
    """The definition under `home` that an item names, and whether it is a class."""
    path = Path(url2pathname(urlparse(item["uri"]).path))
    if not (path.is_relative_to(home) and path.is_file()):
        return None
    line = item["selectionRange"]["start"]["line"] + 1
    for d in outline(path)[0]:
        if d.first <= line <= d.line:
            return (path.relative_to(root).as_posix(), d.qualname), d.is_class
    return None


def ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def score(root: Path, edges_file: Path, command: str, timeout: float, unfold: bool) -> int:
    observed: dict[Key, dict[Key, Any]] = defaultdict(dict)
    callers: set[tuple[str, int, str]] = set()
    callees: set[tuple[str, int, str]] = set()
    for edge in map(json.loads, edges_file.read_text(encoding="utf-8").splitlines()):
        a, b = tuple(edge["caller"]), tuple(edge["callee"])
        observed[a[0], a[2]].setdefault((b[0], b[2]), edge)
        callers.add(a)
        if edge["kind"] == "named":
            callees.add(b)
    if not callees:
        sys.exit(f"no named edges in {edges_file}")
    home = root / os.path.commonpath([Path(f).parent for f, _, _ in callers | callees])
    sample = random.Random(0).sample(sorted(callees), min(50, len(callees)))

    reported: dict[Key, set[Key]] = defaultdict(set)
    incoming: list[bool] = []
    latencies: list[float] = []
    start, first = time.perf_counter(), 0.0
    client = Client(command, root, timeout)
    try:
        hello = client.initialize()
        if hello.get("capabilities", {}).get("callHierarchyProvider") in (None, False):
            sys.exit("the server does not offer call hierarchy")
        for file, line, name in sorted(callers):
            items, _ = client.calls("outgoing", file, line)
            if unfold and items and (items[-1].get("data") or {}).get("unlikely"):
                folded = client.request("callHierarchy/outgoingCalls", {"item": items.pop()})
                items += [call["to"] for call in folded]
            if items and not first:
                first = time.perf_counter() - start
            for key, is_class in filter(None, (locate(root, home, i) for i in items)):
                built = {  # a reported class stands for the constructor that calling it ran
                    target for target, e in observed[file, name].items()
                    if is_class and e["kind"] == "new" and short(key[1]) in e["spelt"]
                }  # fmt: skip
                if built or not is_class:
                    reported[file, name] |= built or {key}
        total = time.perf_counter() - start
        for file, line, name in sample:
            items, seconds = client.calls("incoming", file, line)
            latencies.append(seconds)
            found = {hit[0] for i in items if (hit := locate(root, home, i))}
            incoming += [a in found for a, out in observed.items()
                         if out.get((file, name), {}).get("kind") == "named"]  # fmt: skip
        errors = client.errors
    finally:
        client.close()

    hits: dict[str, list[bool]] = {kind: [] for kind in KINDS}
    namesakes = 0
    for source, targets in observed.items():
        for target, edge in targets.items():
            hits[edge["kind"]].append(target in reported[source])
            if edge["kind"] == "named" and target not in reported[source]:
                namesakes += any(short(q) == short(target[1]) for _, q in reported[source])
    hits["explicit"] = [hit for kind in EXPLICIT for hit in hits[kind]]
    hits["all"] = [hit for kind in KINDS for hit in hits[kind]]
    claimed = sum(map(len, reported.values()))
    latencies.sort()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps({
        "server": hello.get("serverInfo"),
        "observed": {kind: len(h) for kind, h in hits.items()},
        "recall": {kind: ratio(sum(h), len(h)) for kind, h in hits.items()},
        "named_misses": hits["named"].count(False),
        "named_misses_with_namesake_reported": namesakes,
        "reported": claimed,
        "precision_lower_bound": ratio(sum(hits["all"]), claimed),
        "first_answer_s": round(first, 2),
        "outgoing_total_s": round(total, 2),
        "incoming_recall_named": ratio(sum(incoming), len(incoming)),
        **{f"incoming_p{p}_ms": round(1000 * latencies[math.ceil(len(latencies) * p / 100) - 1], 1)
           for p in (50, 95)},
        "server_cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "error_answers": errors,
    }, indent=1))  # fmt: skip
    return 0


def main(argv: list[str]) -> int:
    cut = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    tracer = commands.add_parser("trace", help="record the calls that a project's tests make")
    tracer.add_argument("project", type=Path)
    tracer.add_argument("--package", required=True)
    tracer.add_argument("-o", "--output", type=Path, default=Path("edges.jsonl"))
    scorer = commands.add_parser("score", help="compare a server with recorded calls")
    scorer.add_argument("project", type=Path)
    scorer.add_argument("edges", type=Path)
    scorer.add_argument("--server", required=True, help="command that speaks LSP on stdio")
    scorer.add_argument("--timeout", type=float, default=60, help="seconds per request")
    scorer.add_argument("--unfold", action="store_true", help="count Stemma's unlikely callees")
    args = parser.parse_args(argv[:cut])
    try:
        if args.command == "trace":
            return trace(
                args.project.resolve(), args.package, args.output.resolve(), argv[cut + 1 :]
            )
        return score(args.project.resolve(), args.edges, args.server, args.timeout, args.unfold)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
