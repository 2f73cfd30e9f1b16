"""Gathering the material for edits from the failing tests."""

import ast
import re
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.code.donors import Donors
from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import Function, last_line, nodes
from stemma.synthesis.code.site import Clues
from stemma.synthesis.problem import Problem
from stemma.verify.testing import Outcome, Test

_LONGEST_TEST = 2000
_PASSING_READ = 200
_COMMON = 0.25


def gather_clues(problem: Problem, baseline: Baseline, tests: Mapping[str, Test]) -> Clues:
    bodies = {
        body: None for test in baseline.telling if (body := _function_of(problem, tests[test]))
    }
    parts = [node for body in bodies for node in nodes(body, ast.expr)]
    names = {name for body in bodies for name in _names_in(body)}
    files = {tests[test].path for test in baseline.telling}
    beside = {tests[t].line: tests[t] for t in baseline.passing if tests[t].path in files}
    passing = {_function_of(problem, test) for test in list(beside.values())[:_PASSING_READ]}
    uses = Counter(name for body in passing - {None, *bodies} if body for name in _names_in(body))
    literals = [node.value for node in parts if isinstance(node, ast.Constant)]
    awaiting = [
        call
        for call in parts
        if isinstance(call, ast.Call) and call.args and re.search("[rR]aises", dotted(call.func))
    ]
    awaited = [dotted(call.args[0]).rpartition(".")[2] for call in awaiting]
    patterns = [
        part for call in awaiting for part in (*call.args, *(k.value for k in call.keywords))
    ]
    paths = {path for test in baseline.telling for path in baseline.coverage[test]}
    modules = [problem.module(path) for path in sorted(paths) if path in problem.editable]
    return Clues(
        [_in_the_product(problem, baseline.outcomes[test]) for test in baseline.telling],
        frozenset(names),
        frozenset(name for name in names if uses[name] <= max(2, _COMMON * len(passing))),
        [x for x in dict.fromkeys(literals) if isinstance(x, int | float | str)],
        list(dict.fromkeys(filter(None, awaited))),
        [p.value for p in patterns if isinstance(p, ast.Constant) and isinstance(p.value, str)],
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


def _in_the_product(problem: Problem, failure: Outcome) -> Outcome:
    """An error in an object that the test passed in counts where the product used that object."""
    own = [index for index, (path, _) in enumerate(failure.frames) if path in problem.editable]
    if not own or failure.error == "AssertionError":
        return failure
    return replace(failure, frames=failure.frames[: own[-1] + 1])


def _names_in(test: Function) -> set[str]:
    names = {name.id for name in nodes(test, ast.Name)} | {re.sub("^test_?", "", test.name)}
    return names | {attribute.attr for attribute in nodes(test, ast.Attribute)}


def _function_of(problem: Problem, test: Test) -> Function | None:
    for function in problem.module(test.path).functions:
        first = min(node.lineno for node in (function, *function.decorator_list))
        if first <= test.line <= last_line(function):
            return function
    return None
