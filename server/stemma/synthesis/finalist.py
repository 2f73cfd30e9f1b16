"""A candidate that passes the tests, and the signs that it may do so by accident."""

import ast
import builtins
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from stemma.synthesis.baseline import Baseline
from stemma.synthesis.behaviour import Disturbance
from stemma.synthesis.candidate import Candidate
from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import Function, Module, blocks_in, nodes
from stemma.synthesis.paths import compare_paths
from stemma.verify.testing import Outcome

_DISTURBANCE_COST, _MOST_DISTURBANCE_COST = 0.8, 2.5
_MANY_UNNOTICED = 6
"""For each failing test."""


@dataclass
class Finalist:
    candidate: Candidate
    doubt: float = 0
    evidence: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    """Why it is doubtful."""
    still_failing: tuple[str, ...] = ()
    switches_off: int | None = None
    """A line that passing tests ran, and that none runs now. Such a patch is not offered."""

    @property
    def is_doubtful(self) -> bool:
        return bool(self.reasons)

    @property
    def cost(self) -> float:
        """Once a patch passes, its form says more than the rank of its line."""
        form = sum(edit.cost + 0.4 * edit.suspect.cost for edit in self.candidate.edits)
        return form + self.candidate.size / 20 + self.doubt

    def suspect(self, doubt: float, reason: str) -> None:
        if reason not in self.reasons:
            self.doubt += doubt
            self.reasons.append(reason)

    def weigh(self, disturbance: Disturbance, failing: int) -> None:
        """Had the code been wrong in all of those tests, more of them would have failed."""
        unnoticed = disturbance.share * disturbance.total / failing
        doubt = min(_DISTURBANCE_COST * math.log1p(unnoticed), _MOST_DISTURBANCE_COST)
        doubt *= math.sqrt(disturbance.share)
        if unnoticed < _MANY_UNNOTICED or disturbance.share < 1 / 2:
            self.doubt += doubt
            return
        function = self.candidate.symbols[0].name
        share = f"{disturbance.changed} of {disturbance.sampled} passing tests"
        self.suspect(doubt, f"it changes what `{function}` computes in {share}, too")


def examined(candidate: Candidate, baseline: Baseline, traced: Mapping[str, Outcome]) -> Finalist:
    """Tests are easily passed by switching code off, which is seldom what its author wants."""
    finalist = Finalist(candidate)
    for caveat in dict.fromkeys(edit.caveat for edit in candidate.edits if edit.caveat):
        finalist.suspect(1, caveat)
    paths = compare_paths(candidate, baseline, traced)
    finalist.switches_off = paths.switched_off
    if paths.unreached:
        finalist.suspect(2.5, f"no test reaches line {paths.unreached} any more")
    finalist.doubt += paths.diverted / 2
    modules = {edit.suspect.module.path: edit.suspect.module for edit in candidate.edits}
    for path, _, after in candidate.file_edits:
        names = {symbol.qualname for symbol in candidate.symbols if symbol.path == path}
        old, new = (
            [function for function in module.functions if module.qualname(function) in names]
            for module in (modules[path], Module(path, after))
        )
        for before, now in zip(old, new, strict=False):
            for doubt, reason in _signs(before, now):
                finalist.suspect(doubt, reason)
            if _unused(before) - _unused(now):  # It uses what its author meant to.
                finalist.doubt -= 1
    return finalist


def _signs(before: Function, after: Function) -> Iterator[tuple[float, str]]:
    for name in sorted(_unused(after) - _unused(before)):
        yield 2, f"`{name}` is no longer used"
    if len(nodes(after, ast.Call)) < len(nodes(before, ast.Call)):
        for name in sorted(_callees(before) - _callees(after)):
            yield 2, f"`{name}` is no longer called"
    if _pointless(after) > _pointless(before):
        yield 2, "it has a condition, an operation or a statement that does nothing"
    if _always_leaves(before.body) and not _always_leaves(after.body):
        yield 2, "the function can now end without a `return`"


def _always_leaves(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Return() | ast.Raise()]:
            return True
        case [ast.If(body=body, orelse=orelse)]:
            return _always_leaves(body) and _always_leaves(orelse)
        case [ast.While(test=ast.Constant(value=True)) as loop]:
            return not any(nodes(loop, ast.Break))
    return False


def _callees(function: Function) -> set[str]:
    """Functions and methods of the project, as far as their names tell."""
    names = {dotted(call.func) for call in nodes(function, ast.Call)}
    return {n for n in names if n.removeprefix("self.").isidentifier() and not hasattr(builtins, n)}


def _unused(function: ast.AST) -> set[str]:
    uses = Counter((name.id, type(name.ctx)) for name in nodes(function, ast.Name))
    bound = {name for name, use in uses if use is ast.Store} | {
        a.arg for a in nodes(function, ast.arg)
    }
    return {name for name in bound if not uses[name, ast.Load]} - {"self", "_"}


def _pointless(function: ast.AST) -> int:
    count = 0
    for node in ast.walk(function):
        count += sum(_has_twin_branches(block) for block in blocks_in(node))
        match node:
            case ast.BoolOp(values=clauses):
                count += len(set(map(ast.dump, clauses))) < len(clauses)
            case ast.If(test=ast.Constant()) | ast.IfExp(test=ast.Constant()) | ast.Pass():
                count += 1
            case (
                ast.Assign(targets=[one], value=other)
                | ast.IfExp(body=one, orelse=other)
                | ast.Compare(left=one, comparators=[other])
                | ast.BinOp(left=one, op=ast.Sub() | ast.Div() | ast.FloorDiv(), right=other)
            ):
                count += ast.unparse(one) == ast.unparse(other)
            case ast.BinOp(left=one, op=ast.Add() | ast.Mult() as op, right=other):
                neutral = "0" if isinstance(op, ast.Add) else "1"
                count += neutral in (ast.unparse(one), ast.unparse(other))
    return count


def _has_twin_branches(block: list[ast.stmt]) -> bool:
    """Whether an `if` in it does the same either way."""
    return any(
        [*map(ast.dump, node.body)] == [*map(ast.dump, node.orelse or block[index + 1 :])]
        for index, node in enumerate(block)
        if isinstance(node, ast.If)
    )
