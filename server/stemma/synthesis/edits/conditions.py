"""Edits that make code depend on a new condition."""

import ast
import re
from collections.abc import Callable, Iterator

from stemma.synthesis.code.kinds import mismatch
from stemma.synthesis.code.module import blocks_in, is_docstring, last_line, nodes, parameters
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.extensions import is_nameable
from stemma.synthesis.edits.predicates import Predicate, Runs, telling
from stemma.synthesis.edits.writing import (
    Change,
    Changes,
    insert_at,
    insert_before,
    lines_of,
    replace,
    replace_lines,
    under,
)
from stemma.verify.testing import Splice

Finder = Callable[[Site, Runs, Runs, int], list[Predicate]]


def extra_condition(site: Site, find: Finder = telling) -> Changes:
    module = site.module
    for node in site.conditions:
        is_constant = isinstance(node, ast.Constant)
        for found in _new_to(site, node, find(site, *_runs_where(site, node, is_true=False), 8)):
            yield Change(3 + found.cost, _joined(site, node, "or", found.text), found.caveat)
        for found in _new_to(site, node, find(site, *_runs_where(site, node, is_true=True), 8)):
            if not is_constant:
                splices = _joined(site, node, "and", found.opposite)
                yield Change(3 + found.cost, splices, found.caveat)
            cost = (2 if is_constant else 4.5) + found.cost
            yield Change(cost, replace(module, node, found.opposite), found.caveat)
    match site.statement:
        case ast.Return(value=result) | ast.Assign(value=result) if result:
            if site.kind(result) != "bool":
                return
            for found in find(site, site.failing_visits, site.passing_visits, 6):
                if isinstance(result, ast.Constant):
                    text = found.opposite if result.value else found.text
                    yield Change(3 + found.cost, replace(module, result, text), found.caveat)
                else:
                    for word, clause in (("or", found.text), ("and", found.opposite)):
                        splices = _joined(site, result, word, clause)
                        yield Change(3.5 + found.cost, splices, found.caveat)


def guard(site: Site, find: Finder = telling) -> Changes:
    """Leaving early in a special case, or passing over the statement."""
    module, statement = site.module, site.statement
    if site.function is None:
        return
    body = [node for node in site.function.body if not is_docstring(node)]
    cost = 3.7 if statement is body[0] else 4.3
    exits = sorted(_exits(site))[:8]
    for found in find(site, site.failing_visits, site.passing_visits, 3):
        for extra, leave in exits:
            lines = under(module, f"if {found.text}:", [leave])
            splices = insert_before(module, statement, lines)
            yield Change(cost + extra + found.cost, splices, found.caveat)
        if not blocks_in(statement) and not isinstance(statement, ast.Return):
            lines = under(module, f"if {found.opposite}:", lines_of(module, statement))
            yield Change(4.3 + found.cost, replace_lines(module, statement, lines), found.caveat)


def _exits(site: Site) -> Iterator[tuple[float, str]]:
    module, function = site.module, site.function
    assert function
    if site.is_in_loop:
        yield from ((0, "continue"), (0.3, "break"))
    for error in site.clues.expected_errors:
        if is_nameable(site, error):
            # A test that waits in vain for an error asks for nothing else.
            extra = -0.7 if any("DID NOT RAISE" in f.message for f in site.clues.failures) else 0.2
            for message in site.clues.expected_messages[:2]:
                words = re.sub(r"\\(\W)", r"\1", message.strip("^$"))
                yield extra, f"raise {error}({module.literal(words)})"
            yield extra + 0.1, f"raise {error}"
    for known in nodes(function, ast.Raise) if site.clues.expected_errors else ():
        if known.exc and known.lineno == known.end_lineno and site.can_read(known):
            yield 0, module.text(known)
    returns = [r for r in nodes(function, ast.Return) if module.function_around(r) is function]
    results = [node.value for node in returns if node.value]
    if not results:
        yield 0, "return"
        return
    kinds = {site.kind(result) for result in results}
    costs = {"None": 0.8} | {
        text: 0.4 + min(fits)
        for text, kind in (
            *((text, "bool") for text in ("False", "True")),
            *(("0", "int"), ("[]", "list"), (module.literal(""), "str")),
            *((name, site.kind_of_name(name)) for name in parameters(function) if name != "self"),
        )
        if (fits := [cost for other in kinds if (cost := mismatch(kind, other)) is not None])
    }
    for result in results:
        is_short = result.lineno == result.end_lineno and len(module.text(result)) < 40
        if is_short and site.can_read(result) and module.parent(result) is not site.statement:
            costs[module.text(result)] = 0.3
    yield from ((cost, f"return {text}") for text, cost in costs.items())


def _new_to(site: Site, condition: ast.expr, found: list[Predicate]) -> list[Predicate]:
    """Beside itself or its opposite, a condition says nothing new, or always the same."""
    text = site.module.text(condition)
    return [predicate for predicate in found if text not in (predicate.text, predicate.opposite)]


def _runs_where(site: Site, condition: ast.expr, *, is_true: bool) -> tuple[Runs, Runs]:
    """The failing and the passing visits at which the condition came out so, or raised."""
    statement = site.statement
    if not (isinstance(statement, ast.If | ast.While) and statement.test is condition):
        return site.failing_visits, site.passing_visits
    body = range(statement.body[0].lineno, last_line(statement.body[-1]) + 1)

    def chosen(runs: Runs) -> Runs:
        return [
            [v for v in run if not v.next_line or (v.next_line in body) == is_true] for run in runs
        ]

    return [run for run in chosen(site.failing_visits) if run], chosen(site.passing_visits)


def _joined(site: Site, node: ast.expr, word: str, clause: str) -> list[Splice]:
    """The clause goes last, unless it must protect the condition from a value."""
    module = site.module
    text = operand(module.text(node), Level.OR if word == "or" else Level.AND)
    subject = re.sub(r"^not | is (not )?None$|^\w+ [<>]=? len\(|\)$", "", clause)
    is_used = re.search(rf"\b{re.escape(subject)}[.\[]| in {re.escape(subject)}\b", text)
    may_be_none = clause.endswith("None") and re.search(rf"\b{re.escape(subject)}\b", text)
    if is_used or may_be_none or site.raises():
        return replace(module, node, f"{clause} {word} {text}")
    if isinstance(node, ast.BoolOp) and text == module.text(node):
        line = module.source.line(node.values[-1].lineno - 1)
        if opening := re.match(rf"\s+(?={word} )", line):  # One clause a line.
            gap = module.source.newline + opening[0]
            return insert_at(module, module.end(node), f"{gap}{word} {clause}")
    return replace(module, node, f"{text} {word} {clause}")
