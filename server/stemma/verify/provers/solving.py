"""The prover that gives integer and boolean functions straight to Z3."""

import ast
import time
from collections.abc import Iterator, Mapping
from functools import partial

from stemma.core.job import Job
from stemma.verify.differential import Function
from stemma.verify.differential.inputs import Input, step_of
from stemma.verify.differential.shapes import Shape
from stemma.verify.provers.claims import AssertionsHold, Claim
from stemma.verify.provers.symbolic.module import Module
from stemma.verify.provers.symbolic.paths import GaveUp
from stemma.verify.provers.symbolic.search import Ending, Subject, same_ending, search
from stemma.verify.provers.symbolic.values import Operations, Raised, outside
from stemma.verify.provers.verdict import Verdict, declined, refuted

_BOUNDS = (6, 24)
_BOUND_FOR_FIXED_LOOPS = 2000
_EXACT_WORDS = {"int", "bool", "None", "Optional", "Union", "Literal", "typing", "t"}


def solve(claim: Claim, job: Job, seconds: float) -> Verdict:
    deadline = time.monotonic() + seconds
    function, called = claim.function, claim.function.plan.called
    verdict = Verdict("unknown", "no path ends within the bound on loops, past the preconditions")
    try:
        subjects = {version: _subject(function, version) for version in claim.versions}
        judge = partial(_judge, claim)
        for steps in (*_BOUNDS, _BOUND_FOR_FIXED_LOOPS):
            if steps == _BOUND_FOR_FIXED_LOOPS and verdict.status == "bounded":
                break
            result = search(subjects, called.parameters, judge, steps, job, deadline)
            if result.arguments is not None:
                given = Input((step_of(called, result.arguments),), None, function.plan.imports)
                if row := function.confirm(given, claim.is_refuted_by, deadline - time.monotonic()):
                    return refuted(row)
                return Verdict("unknown", f"running `{given}` did not bear out the solver")
            if result.judged_paths and result.is_complete:
                if any(_is_exactly_annotated(subject, function) for subject in subjects.values()):
                    return Verdict("proved", _domain(function))
                return Verdict("bounded", f"{_domain(function)}, though it may take other types")
            if result.is_complete:
                return Verdict("unknown", "no input meets its preconditions")
            if result.judged_paths:
                bound = f"that takes at most {steps} loop rounds and calls"
                verdict = Verdict("bounded", f"{_domain(function)} {bound}")
    except GaveUp as reason:
        return verdict if verdict.status == "bounded" else declined(str(reason))
    except RecursionError:
        return Verdict("unknown", "it is nested too deeply")
    return verdict


def _subject(function: Function, version: str) -> Subject:
    symbol = function.symbols[version]
    if "." in symbol.qualname:
        raise outside("a method")
    return Subject(Module(symbol.path, function.source(version)), symbol.name)


def _judge(claim: Claim, endings: Mapping[str, Ending], ops: Operations) -> bool | None:
    if isinstance(claim, AssertionsHold):
        ending = endings[claim.version]
        if isinstance(ending, Raised) and ending.kind is AssertionError:
            return None if claim.is_precondition(ending.trace) else True
        return False
    return any(claim.is_broken(partial(_same, field, ops)) for field in _fields(endings))


def _same(field: Mapping[str, Ending], ops: Operations, one: str, other: str) -> bool:
    return same_ending(field[one], field[other], ops)


def _fields(endings: Mapping[str, Ending]) -> Iterator[Mapping[str, Ending]]:
    tuples = [ending for ending in endings.values() if isinstance(ending, tuple)]
    if len(tuples) == len(endings) and len(set(map(len, tuples))) == 1:
        for items in zip(*tuples, strict=True):
            yield from _fields(dict(zip(endings, items, strict=True)))
    else:
        yield endings


def _is_exactly_annotated(subject: Subject, function: Function) -> bool:
    """Otherwise the types came from defaults, tests or guesses, and may be too narrow."""
    definition = subject.module.meaning(subject.name)
    assert isinstance(definition, ast.FunctionDef)
    declared = [node for node in ast.walk(definition.args) if isinstance(node, ast.arg)]
    hints = [node.annotation or ast.Name("Any") for node in declared]
    names = [node for hint in hints for node in ast.walk(hint)]
    words = [node.id for node in names if isinstance(node, ast.Name)]
    words += [node.attr for node in names if isinstance(node, ast.Attribute)]
    words += [str(hint.value) for hint in hints if isinstance(hint, ast.Constant)]
    is_whole = [node.arg for node in declared] == [p.name for p in function.plan.called.parameters]
    return is_whole and _EXACT_WORDS.issuperset(words) and not function.guesses


def _domain(function: Function) -> str:
    typed = [f"{p.name}: {_type_name(p.shape)}" for p in function.plan.called.parameters]
    return f"for every call with {', '.join(typed) or 'no arguments'}"


def _type_name(shape: Shape) -> str:
    if shape.kind == "union":
        kinds = {member.kind for member in shape.of}
        names = [name for member in shape.of for name in _type_name(member).split(" | ")]
        is_covered = {name: "int" in kinds and name.lstrip("-").isdigit() for name in names}
        return " | ".join(name for name in names if not is_covered[name])
    return " | ".join(shape.options) or shape.kind
