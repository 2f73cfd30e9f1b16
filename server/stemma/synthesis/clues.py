"""Gathering the material for edits: from the failing tests, and from tracing a function."""

import ast
import re
from collections.abc import Mapping, Sequence

from stemma.synthesis.baseline import Baseline, trace
from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import header_lines, last_line, nodes
from stemma.synthesis.code.site import Clues, Observations
from stemma.synthesis.localise import Suspect
from stemma.synthesis.problem import Problem
from stemma.verify.testing import Outcome, Runner, Test, Watch

_FAILING_OBSERVED, _PASSING_OBSERVED = 4, 12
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
    )


def describe_failure(problem: Problem, test: Test, outcome: Outcome) -> str:
    function = _function_of(problem, test)
    source = problem.module(test.path).text(function)[:_LONGEST_TEST] if function else ""
    return f"{test.id}: {outcome}\n```python\n{source}\n```"


def observe(runner: Runner, baseline: Baseline, suspects: Sequence[Suspect]) -> Observations:
    """The values at these statements, which are all in one function."""
    path, reach = suspects[0].module.path, suspects[0].reach
    if reach is None:
        return Observations()
    spans = [header_lines(suspect.statement) for suspect in suspects]
    watch = Watch((path,), tuple((span[0], span[-1]) for span in spans))
    failing = [test for test in baseline.telling if baseline.runs(test, path, reach)]
    passing = [
        t for t in baseline.passing if t in baseline.coverage and baseline.runs(t, path, reach)
    ]

    def shared_statements(test: str) -> int:
        return sum(baseline.runs(test, path, span) for span in spans)

    passing.sort(
        key=lambda test: (baseline.outcomes[test].seconds > 0.02, -shared_statements(test))
    )
    return Observations(
        [trace(runner, baseline, test, watch) for test in failing[:_FAILING_OBSERVED]],
        list(runner.run(0.1, passing[:_PASSING_OBSERVED], watch).values()),
    )


def _function_of(problem: Problem, test: Test) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    for function in problem.module(test.path).functions:
        first = min(node.lineno for node in (function, *function.decorator_list))
        if first <= test.line <= last_line(function):
            return function
    return None
