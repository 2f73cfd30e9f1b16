"""How much `stemma check` says about a clone, for its number of functions.

Run: python -m tests.benchmarks.check_noise CLONE
"""

import json
import sys
from collections import Counter
from pathlib import Path

from stemma.core.job import Job
from stemma.features.check import check
from stemma.syntax.outline import definition_at, outline
from stemma.workspace.workspace import Workspace


def main(clone):
    workspace = Workspace(Path(clone).resolve())
    try:
        workspace.refresh()
        snapshot = workspace.snapshot()
        files, findings = snapshot.files, check(snapshot, Job()).findings
    finally:
        workspace.close()
    functions = {
        (path, definition)
        for path in files.python_paths
        for definition in outline(files.read(path))
        if definition.kind != "class"
    }
    flagged = {(f.path, definition_at(files.read(f.path), f.span.start)) for f in findings}
    warnings = sum(finding.severity == "warning" for finding in findings)
    for finding in findings:
        print(f"{finding.path}:{finding.span.line + 1} [{finding.rule}] {finding.message}")
    figures = {
        "functions": len(functions),
        "warnings_per_1000": round(1000 * warnings / len(functions), 1),
        "percent_flagged": round(100 * len(flagged & functions) / len(functions), 1),
    }
    print(json.dumps(figures | Counter(finding.rule for finding in findings)))


if __name__ == "__main__":
    main(sys.argv[1])
