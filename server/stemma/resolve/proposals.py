"""Tests that a language model proposes for a dispute. It never writes the merged code."""

import ast
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from stemma.core.text import counted
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.listing import as_module
from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static import Parents
from stemma.resolve.static.scopes import Binding
from stemma.syntax.outline import Symbol
from stemma.syntax.parse import text_of
from stemma.synthesis.models import Model, ModelError, Prompt, Reply
from stemma.verify.differential.regression import RegressionTest
from stemma.verify.testing import NoPytest, Selection, run_tests

_SYSTEM = (
    "Two branches changed one Python function. Write pytest tests that capture what each change "
    "is meant to do. Name each test `test_ours_...` or `test_theirs_...` for the branch that it "
    "describes, and choose inputs that the other change leaves alone. Reply with one code block "
    "of imports and test functions. Do not write, copy or patch any implementation."
)
_MOST_FUNCTIONS = 3
_REPLACES_CODE = frozenset({"eval", "exec", "mock", "monkeypatch", "patch", "setattr"})
_NOT_IN_A_TEST = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Global)


class Rejected(Exception):
    """The reply holds something other than tests."""


class Proposals(NamedTuple):
    tests: dict[Side, list[RegressionTest]]
    notes: list[str]

    def added_to(self, lab: Lab) -> Lab:
        """The lab with these among the tests of the side that each describes."""
        sides = [side for side in SIDES if self.tests[side]]
        files = {_file(side): as_module(self.tests[side], "").encode() for side in sides}
        parents = dict(lab.parents)
        for side in sides:
            parents[other_side(side)] = {**parents[other_side(side)], _file(side): None}
        sandbox = replace(lab.sandbox, overlay={**lab.sandbox.overlay, **files})
        return replace(lab, sandbox=sandbox, parents=parents, test_files=[*files, *lab.test_files])


def propose(model: Model, lab: Lab, parents: Parents, symbols: Sequence[Symbol]) -> Proposals:
    """Only tests that pass on their side, and fail on the base, are kept."""
    offered: dict[Side, list[RegressionTest]] = {side: [] for side in SIDES}
    notes = []
    for symbol in symbols[:_MOST_FUNCTIONS]:
        try:
            prompt = _prompt(parents, symbol)
            for side, test in tests_in(model.ask(prompt, lab.job, lab.seconds / 2)):
                offered[side].append(test)
        except ModelError as error:
            notes.append(f"The model gave no tests for {symbol}: {error.message}")
        except Rejected as reason:
            notes.append(f"The model's reply for {symbol} was rejected: {reason}.")
    kept = {side: _describing(lab, side, offered[side]) for side in SIDES}
    if count := sum(map(len, offered.values())):
        sound = sum(map(len, kept.values()))
        notes.append(
            f"The model proposed {counted(count, 'test')}; {sound} kept as true of a side."
        )
    return Proposals(kept, notes)


def tests_in(reply: Reply) -> Iterator[tuple[Side, RegressionTest]]:
    try:
        statements = ast.parse("\n".join(reply.code_blocks)).body
    except (SyntaxError, ValueError, RecursionError):
        raise Rejected("it is not Python") from None
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    tests = [node for node in statements if isinstance(node, ast.FunctionDef) and _is_test(node)]
    if len(imports) + len(tests) < len(statements):
        raise Rejected("it holds implementation code")
    if not tests:
        raise Rejected("it holds no test")
    for test in tests:
        for side in (side for side in SIDES if test.name.startswith(f"test_{side}")):
            yield side, RegressionTest(tuple(map(ast.unparse, imports)), ast.unparse(test) + "\n")


def _is_test(function: ast.FunctionDef) -> bool:
    inside = list(ast.walk(function))[1:]
    words = {getattr(node, key, None) for node in inside for key in ("id", "attr", "arg")}
    is_pure = not any(isinstance(node, _NOT_IN_A_TEST) for node in inside)
    return function.name.startswith("test") and is_pure and _REPLACES_CODE.isdisjoint(words)


def _prompt(parents: Parents, symbol: Symbol) -> Prompt:
    base, *sides = filter(None, (parents.names[v].binding(*symbol) for v in PARENTS))
    module = parents.names["base"].module_name(symbol.path)
    parts = [f"Import: from {module} import {symbol.qualname.partition('.')[0]}", _signature(base)]
    for name, side in zip(SIDES, sides, strict=True):
        old, new = (text_of(binding.statement).splitlines() for binding in (base, side))
        parts.append("\n".join(difflib.unified_diff(old, new, "base", name, lineterm="")))
    return Prompt(_SYSTEM, "\n\n".join(parts))


def _signature(function: Binding) -> str:
    parameters = function.body and function.body.node.child_by_field_name("parameters")
    return f"Signature: {function.qualname}{text_of(parameters) if parameters else ''}"


def _describing(lab: Lab, side: Side, tests: list[RegressionTest]) -> list[RegressionTest]:
    """Each in a file of its own, since one bad import would sink them all."""
    files = {_file(side, str(number)): test for number, test in enumerate(tests)}
    overlay = {path: as_module([test], "").encode() for path, test in files.items()}

    def passing(version: str) -> set[str]:
        everything = {**lab.parents[version], **overlay}
        report = run_tests(
            lab.sandbox, Selection(tuple(files)), lab.job, lab.seconds / 2, everything
        )
        places = [(id.partition("::")[0], one.has_passed) for id, one in report.outcomes.items()]
        return {path for path, _ in places} - {
            path for path, has_passed in places if not has_passed
        }

    try:
        sound = passing(side) - passing("base") if tests else set()
    except NoPytest:
        return []
    return [test for path, test in files.items() if path in sound]


def _file(side: Side, number: str = "") -> str:
    return f"test_proposed_for_{side}{number}.py"
