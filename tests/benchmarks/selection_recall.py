"""How well `stemma impact` selects tests, against the functions that each test really runs.

Runs the project's tests, outside any sandbox, in an interpreter (3.11+) that has it installed
as editable. The figures are means over the product's functions that some test runs.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from stemma.core.job import Job
from stemma.features.impact.selection import tests_reaching, tests_speaking_of
from stemma.features.suite.collect import collect
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.outline import Symbol
from stemma.workspace.workspace import Workspace


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--python", required=True)
    arguments = parser.parse_args()
    root = arguments.project.resolve()
    runs = trace(root, os.path.abspath(arguments.python))
    workspace = Workspace(root)
    try:
        workspace.refresh()
        print(json.dumps(score(workspace.snapshot(), runs), indent=2))
    finally:
        workspace.close()


def trace(root, python):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "runs.json")
        settings = {"FUNCTIONS_RUN": str(file), "PYTHONPATH": str(Path(__file__).parent.resolve())}
        command = [python, "-m", "pytest", "-q", "-p", "functions_run", "-p", "no:cacheprovider"]
        subprocess.run(command, cwd=root, env=os.environ | settings, stdout=subprocess.DEVNULL)
        return json.loads(file.read_text())


def score(snapshot, runs):
    job = Job()
    graph, test_code = snapshot.graph(job), paths_of_tests(snapshot.files)
    runners = defaultdict(set)
    for test, functions in runs.items():
        for symbol in map(Symbol._make, functions):
            if symbol.qualname and symbol.path not in test_code and graph.definition(symbol):
                runners[symbol].add(test)
    rows = []
    for symbol, tests in runners.items():
        found = tests_reaching(snapshot, [symbol], job) or tests_speaking_of(
            snapshot, [symbol], job
        )
        selected = [test.id for test in found if test.id in runs]
        rows.append(
            {
                "runners selected": len(tests.intersection(selected)) / len(tests),
                "a runner is first": bool(tests.intersection(selected[:1])),
                "a runner is in the first ten": bool(tests.intersection(selected[:10])),
                "share of suite selected": len(selected) / len(runs),
                "share of suite that runs it": len(tests) / len(runs),
            }
        )
    listed = {case.id for case in collect(snapshot, job)}
    percentages = {key: round(100 * mean(row[key] for row in rows)) for key in rows[0]}
    return {
        "functions": len(rows),
        "tests": len(runs),
        "listed": len(listed & {*runs}),
    } | percentages


if __name__ == "__main__":
    main()
