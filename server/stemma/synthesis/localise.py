"""Ranking statements by how likely each is to hold the fault."""

import ast
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from stemma.syntax.outline import Symbol
from stemma.synthesis.baseline import Baseline
from stemma.synthesis.code.module import (
    Function,
    Module,
    header_lines,
    last_line,
    nodes,
    stored_names,
)
from stemma.synthesis.code.site import Clues
from stemma.synthesis.problem import Problem

# What each sign takes off a statement's cost.
_RAISES_HERE, _IN_TRACEBACK, _NAMED_BY_TEST, _UNCOMMITTED, _IN_FOCUS = 1.2, 0.6, 0.8, 2.0, 3.0
_QUOTED, _SHORTEST_QUOTE = 1.0, 10
_IN_THE_SAME_FUNCTION = 1.5
_NOT_IN_EVERY_FAILURE = 1.5
_READERS_FOLLOWED = 150


class Suspect(NamedTuple):
    module: Module
    statement: ast.stmt
    cost: float
    """0 for the most suspect."""
    reason: str

    @property
    def owner(self) -> Function | ast.stmt:
        """Its function, or itself if it runs at import."""
        return self.module.function_around(self.statement) or self.statement

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.module.path, self.module.qualname(self.owner))

    @property
    def reach(self) -> range | None:
        """A test that runs none of these lines is not affected by an edit here."""
        function = self.module.function_around(self.statement)
        return range(function.lineno, last_line(function) + 1) if function else None


def rank_suspects(problem: Problem, baseline: Baseline, clues: Clues) -> list[Suspect]:
    paths = {path for test in baseline.telling for path in baseline.coverage[test]}
    found = [
        suspect
        for path in sorted(paths)
        if path in problem.editable
        for suspect in _suspects_in(problem, path, baseline, clues)
    ]
    best: dict[ast.AST, float] = {}
    for suspect in found:
        best[suspect.owner] = min(suspect.cost, best.get(suspect.owner, math.inf))
    least = min(best.values(), default=0)
    # Missing code shows in no coverage, so a suspect's neighbours are suspect too.
    found = [
        suspect._replace(
            cost=min(suspect.cost, best[suspect.owner] + _IN_THE_SAME_FUNCTION) - least
        )
        for suspect in found
    ]
    found.sort(key=lambda suspect: suspect.cost)
    read = {s.statement: s for s in reversed(list(_definitions_read(found[:_READERS_FOLLOWED])))}
    return sorted([*found, *read.values()], key=lambda suspect: suspect.cost)


def _suspects_in(
    problem: Problem, path: str, baseline: Baseline, clues: Clues
) -> Iterator[Suspect]:
    module = problem.module(path)
    at_line = {line: node for node in module.statements for line in header_lines(node)}

    def count(tests: list[str]) -> Counter[ast.stmt]:
        covered = (baseline.coverage.get(test, {}).get(path, ()) for test in tests)
        return Counter(s for lines in covered for s in {at_line[n] for n in lines if n in at_line})

    failing, total = count(baseline.telling), len(baseline.telling)
    passing = count(baseline.passing)
    for line in baseline.set_up.get(path, frozenset()) & at_line.keys():
        passing[at_line[line]] = len(baseline.coverage.keys() - baseline.failing)
    quoted = _quoted_functions(module, clues)
    changed = problem.changed_lines(path)
    for statement in sorted(failing, key=module.start):
        if (function := module.function_around(statement)) is None:
            continue
        ochiai = failing[statement] / math.sqrt(total * (failing[statement] + passing[statement]))
        reasons = [
            f"run by {failing[statement]} of {total} failing and {passing[statement]} passing"
        ]
        places = {(path, line) for line in header_lines(statement)}
        frames = [failure.frames for failure in clues.failures]
        raises = any(places & set(f[-1:]) for f in frames)
        # Failures that end at different lines may well have different causes.
        is_bypassed = failing[statement] < total and not raises
        cost = -2 * math.log(ochiai) + _NOT_IN_EVERY_FAILURE * is_bypassed
        is_focus = problem.focus == Symbol(path, module.qualname(function))
        for weight, applies, reason in (
            (_RAISES_HERE - _IN_TRACEBACK, raises, "raises"),
            (_IN_TRACEBACK, any(places & set(f) for f in frames), "in the traceback"),
            (_NAMED_BY_TEST, _is_named(module, function, clues), "named by the test"),
            (_QUOTED, function in quoted, "quoted by the failure"),
            (_UNCOMMITTED, any(line in changed for _, line in places), "not committed"),
            (_IN_FOCUS, is_focus, "asked about"),
        ):
            if applies:
                cost -= weight
                reasons.append(reason)
        yield Suspect(module, statement, cost, ", ".join(reasons))


def _is_named(module: Module, function: Function, clues: Clues) -> bool:
    """Naming a class names its operators. Its constructor is often mere set-up."""
    *outer, name = module.qualname(function).split(".")
    is_operator = name.startswith("__") and name not in ("__init__", "__new__")
    return name in clues.own_names or (is_operator and not clues.own_names.isdisjoint(outer))


def _quoted_functions(module: Module, clues: Clues) -> set[Function | None]:
    """Those with a string that the failure, or the test, has in it."""
    texts = [text for failure in clues.failures for text in (failure.message, *failure.texts)]
    said = "\0".join([*texts, *(text for text in clues.literals if isinstance(text, str))])
    return {
        module.function_around(node)
        for node in module.nodes_of(ast.Constant)
        if isinstance(node.value, str) and len(node.value) >= _SHORTEST_QUOTE and node.value in said
    }


def _names_defined(node: ast.stmt) -> list[str]:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return stored_names(node) if isinstance(node, ast.Assign) else []


def _has_settings(node: ast.stmt) -> bool:
    """Whether its header has values to edit: defaults, or the arguments of a decorator."""
    if not isinstance(node, Function):
        return False
    values = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return bool(values) or any(isinstance(part, ast.Call) for part in node.decorator_list)


def _definitions_read(readers: list[Suspect]) -> Iterator[Suspect]:
    """Constants and default arguments. They ran at import, before anything was traced."""
    for reader in readers:
        module, owner = reader.module, reader.owner
        parts = [c for c in ast.iter_child_nodes(reader.statement) if isinstance(c, ast.expr)]
        names = {n.id for part in parts for n in nodes(part, ast.Name)}
        names |= {n.attr for part in parts for n in nodes(part, ast.Attribute)}
        classes = [a for a in module.ancestors(owner) if isinstance(a, ast.ClassDef)]
        for node in (*module.tree.body, *(classes[0].body if classes else ())):
            if (node is owner and _has_settings(node)) or names.intersection(_names_defined(node)):
                reason = f"read by line {reader.statement.lineno}"
                yield Suspect(module, node, reader.cost + 0.5, reason)
