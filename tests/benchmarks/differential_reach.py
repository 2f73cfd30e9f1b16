"""How many of a real project's functions can be run, and what running them tells.

Each sampled function is compared with itself, where any finding is a false alarm, and with a
version in which one operator is changed.
"""

import argparse
import ast
import json
import random
import sys
from collections import Counter
from pathlib import Path

from stemma.core.job import Job
from stemma.features.running import sandbox_for
from stemma.features.verify.examples import seen_in_tests
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, Versions
from stemma.verify.provers import HYPOTHESIS, Equivalent, prove
from stemma.verify.trust import Trust
from stemma.workspace.workspace import Workspace

OPPOSITES = [
    *[(ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.And, ast.Or)],
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Add, ast.Sub)],
]
SWAPS = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--python", help="An interpreter that can run the project's tests.")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    workspace = Workspace(options.root.resolve())
    workspace.refresh()
    try:
        print(json.dumps(measure(workspace.snapshot(), options)))
    finally:
        workspace.close()


def measure(snapshot, options):
    dice, job, tally = random.Random(options.seed), Job(), Counter()
    sandbox = sandbox_for(snapshot, Trust(snapshot.root), options.python)
    for symbol, tree, node in dice.sample(list(functions(snapshot.files)), options.count):
        seen = seen_in_tests(snapshot, sandbox, [symbol], options.seconds, job)
        same = ast.unparse(tree).encode()
        swap(site := dice.choice(sites(node)))
        overlays = {"old": {}, "same": {symbol.path: same}}
        overlays["changed"] = {symbol.path: ast.unparse(tree).encode()}
        swap(site)
        with Versions(sandbox, overlays, job) as versions:
            try:
                function = versions.function(symbol, seen, "old", options.seconds)
            except CannotRun as problem:
                print(f"{symbol}: {problem.reason}", file=sys.stderr)
                continue
            same, changed = (
                prove(Equivalent(function, "old", version), job, options.seconds, [HYPOTHESIS])
                for version in ("same", "changed")
            )
        print(f"{symbol}:{site.lineno}\n  {same}\n  {changed}"[:700], file=sys.stderr)
        tally["run"] += same.status == "tested"
        tally["false_alarms"] += same.status == "refuted"
        tally["changes_found"] += changed.status == "refuted"
    return {"functions": options.count, **tally}


def functions(files):
    for path in sorted(set(files.python_paths) - paths_of_tests(files)):
        if not path.startswith(("docs/", "examples/")):
            tree = ast.parse(files.read(path).text)
            classes = [(f"{c.name}.", c) for c in tree.body if isinstance(c, ast.ClassDef)]
            for prefix, scope in [("", tree), *classes]:
                for node in scope.body:
                    if isinstance(node, ast.FunctionDef) and sites(node):
                        yield Symbol(path, prefix + node.name), tree, node


def sites(function):
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    return [node for node in nodes if type(operator_of(node)) in SWAPS]


def operator_of(node):
    return node.ops[0] if isinstance(node, ast.Compare) else getattr(node, "op", None)


def swap(node):
    other = SWAPS[type(operator_of(node))]()
    if isinstance(node, ast.Compare):
        node.ops[0] = other
    else:
        node.op = other


if __name__ == "__main__":
    main()
