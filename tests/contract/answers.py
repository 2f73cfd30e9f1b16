"""The JSON of every reporting command, on a project that gives each something to say."""

import shlex
import shutil
from pathlib import Path

from stemma.core.extras import has_extra
from tests.editors import shop

RECORD = """
    #- docs/adr/0001-totals.md
    # 1. Totals are never negative
    Status: accepted
    Date: 2020-03-01
    ## Decision
    `total` in shop/prices.py stops at zero.
"""
IN_A_MERGE = [
    "why shop/prices.py::total --hops 1",
    "records",
    "check",
    "decisions list",
    "decisions ancestry receipt",
    "decisions influence total",
    "decisions path total receipt",
    "decisions similar total",
    "decisions patterns",
    "decisions reviewers total",
    "callers total",
    "callees receipt",
    "impact label total",
    "path receipt total",
    "map",
    "search charge less",
    "doctor",
    "merge base.txt ours.txt theirs.txt",
    "install",
    "trust",
    "resolve --apply",
    "fix --apply --budget 200 -- tests/test_shipping.py",
    "verify label --against HEAD",
    "log",
    "undo",
    "confirm total",
    "decide 'Round late' total",
    "mutants",
]


def answers(project):
    shop.build(project)
    project.write(RECORD)
    for side, value in {"base": 1, "ours": 2, "theirs": 3}.items():
        project.write(f"#- {side}.txt\nimport {side}\ndef rate():\n    return {value}\n")
    shutil.copy(Path(__file__).parents[1] / "mutation/samples/poodle/report.json", project.root)
    for line in IN_A_MERGE + ["query 'RETURN 1'"] * has_extra("cypher"):
        words = shlex.split(line)
        name = words[: 2 if words[0] == "decisions" else 1]
        yield " ".join(name), project.stemma_json(*words, after=len(name))
