"""Gathering the material for edits from the failing tests."""

import ast
import re
from collections.abc import Mapping

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.code.donors import Donors
from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import last_line, nodes
from stemma.synthesis.code.site import Clues
from stemma.synthesis.problem import Problem
from stemma.verify.testing import Outcome, Test

_LONGEST_TEST = 2000


def gather_clues(problem: Problem, baseline: Baseline, tests: Mapping[str, Test]) -> Clues:
    bodies = {
        body: None for test in baseline.telling if (body := _function_of(problem, tests[test]))
    }
    parts = [node for body in bodies for node in nodes(body, ast.expr)]
    names = {dotted(node).rpartition(".")[2] or getattr(node, "attr", "") for node in parts}
    names |= {re.sub("^test_?", "", body.name) for body in bodies}
    literals = [node.value for node in parts if isinstance(node, ast.Constant)]
    awaited = [
        dotted(call.args[0]).rpartition(".")[2]
        for call in parts
        if isinstance(call, ast.Call) and call.args and re.search("[rR]aises", dotted(call.func))
    ]
    paths = {path for test in baseline.telling for path in baseline.coverage[test]}
    modules = [problem.module(path) for path in sorted(paths) if path in problem.editable]
    return Clues(
        [baseline.outcomes[test] for test in baseline.telling],
        frozenset(names),
        [x for x in dict.fromkeys(literals) if isinstance(x, int | float | str)],
        list(dict.fromkeys(filter(None, awaited))),
        {
            (module.qualname(f).split(".")[-2:][0] if f.name == "__init__" else f.name): f
            for module in modules
            for f in module.functions
        },
        Donors(problem.likes, problem.module, problem.editable),
    )


def describe_failure(problem: Problem, test: Test, outcome: Outcome) -> str:
    function = _function_of(problem, test)
    source = problem.module(test.path).text(function)[:_LONGEST_TEST] if function else ""
    return f"{test.id}: {outcome}\n```python\n{source}\n```"


def _function_of(problem: Problem, test: Test) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    for function in problem.module(test.path).functions:
        first = min(node.lineno for node in (function, *function.decorator_list))
        if first <= test.line <= last_line(function):
            return function
    return None
