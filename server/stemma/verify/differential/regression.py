"""A row as a pytest function that holds one version to its outcome."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from stemma.verify.differential.outcomes import RESULT, Route, Row, Tree, compared, expression
from stemma.verify.worker.observe import COLLECTED, HOLE, REPR
from stemma.verify.worker.scrutiny import ERROR, PRINTED, WARNED, WRITTEN


class RegressionTest(NamedTuple):
    imports: tuple[str, ...]
    text: str


class _Fixture(NamedTuple):
    name: str
    reset: str
    reading: str


_FIXTURES = {
    PRINTED: _Fixture("capsys", "capsys.readouterr()", f"{PRINTED} = capsys.readouterr()"),
    WARNED: _Fixture(
        "recwarn",
        "recwarn.clear()",
        f'{WARNED} = [f"{{w.category.__name__}}: {{w.message}}" for w in recwarn]',
    ),
}
_NO_MODULES = f"{ERROR}.", f"{PRINTED}.", WRITTEN


def regression_test(row: Row, version: str | None, name: str) -> RegressionTest:
    """Without a version, the test asks only that the call raises nothing."""
    imports, call = list(row.input.imports), row.input.call
    outcome = row.outcomes[version] if version else None
    checks = list(_checks(row, version)) if version else []

    def needs(variable: str) -> bool:
        return any(re.search(rf"(?<![\w.'\"]){re.escape(variable)}\b", c) for c in checks)

    is_lazy = any(one.ending.kind == "iterator" for one in row.outcomes.values())
    exhausted = f"list({call})" if is_lazy else call  # A generator does nothing until it is run.
    if outcome and (outcome.kind == "raised" or (is_lazy and outcome.error)):
        checks = [check for check in checks if not re.search(rf"\b{RESULT}\b", check)]
        imports.append("import pytest")
        if outcome.error_module != "builtins":
            imports.append(f"from {outcome.error_module} import {outcome.error}")
        if outcome.is_deliberate and any(
            o.error == outcome.error and o.detail != outcome.detail for o in row.outcomes.values()
        ):
            checks.insert(0, f"assert str({ERROR}) == {outcome.detail!r}")
        caught = " as error" * needs(ERROR)
        ending = [
            f"with pytest.raises({outcome.error}){caught}:",
            f"    {call if outcome.kind == 'raised' else exhausted}",
        ]
    elif needs(RESULT):
        ending = [f"{RESULT} = {call}"]
    else:
        ending = [call if version else exhausted]
    fixtures = [fixture for variable, fixture in _FIXTURES.items() if needs(variable)]
    for fixture in fixtures:
        ending = [fixture.reset] * bool(row.input.setup) + [*ending, fixture.reading]
    if needs(COLLECTED):
        ending += ["", f"async def {COLLECTED}(items):", "    return [x async for x in items]", ""]
    changed = (name for name in (outcome.after if outcome else ()) if needs(name))
    modules = [name.rpartition(".")[0] for name in changed if not name.startswith(_NO_MODULES)]
    imports += [f"import {module}" for module in (*modules, "asyncio" * needs("asyncio")) if module]
    body = "".join(f"    {line}".rstrip() + "\n" for line in [*row.input.setup, *ending, *checks])
    heading = f"def {name}({', '.join(fixture.name for fixture in fixtures)}):"
    return RegressionTest(tuple(dict.fromkeys(imports)), f"{heading}\n{body}")


def _checks(row: Row, version: str) -> Iterator[str]:
    fit = {name: outcome for name, outcome in row.outcomes.items() if outcome.kind != "unfit"}
    if version not in fit:
        return
    own = list(fit).index(version)
    for route, trees in compared(list(fit.values())):
        if route[0] == RESULT and fit[version].kind != "returned":
            continue
        if tree := trees[own]:
            yield from _holds(row, route, tree, [other.text for other in trees if other])
        elif not row.is_masked(route):
            yield _is_absent(route)


def _holds(row: Row, route: Route, tree: Tree, rivals: list[str]) -> Iterator[str]:
    place = expression(route)
    if not row.is_masked(route) and _is_literal(tree.text):
        value = ast.literal_eval(tree.text)
        if value is None or isinstance(value, bool):
            yield f"assert {place} is {tree.text}"
        elif any(
            r != tree.text and _is_literal(r) and ast.literal_eval(r) == value for r in rivals
        ):
            yield f"assert repr({place}) == {tree.text!r}"  # As 1 == 1.0 == True.
        else:
            yield f"assert {place} == {tree.text}"
    elif tree.parts:
        if length := re.fullmatch(r"[\[(](\d+)[\])]", tree.kind):
            yield f"assert len({place}) == {length[1]}"
        elif any(rival.partition("(")[0] != tree.text.partition("(")[0] for rival in rivals):
            yield from _has_type(place, tree)
        for key, part in tree.parts.items():
            yield from _holds(row, (*route, key), part, [])
    elif tree.kind == REPR and not row.is_masked(route) and " at 0x" not in tree.text:
        yield f"assert repr({place}) == {tree.text!r}"
    elif not row.is_masked(route):
        yield from _has_type(place, tree)


def _has_type(place: str, tree: Tree) -> Iterator[str]:
    if tree.kind == "iterator":
        yield f"assert iter({place}) is {place}"
    elif name := re.match(r"(?:[\w<>]+\.)*(\w+)\(", tree.text):
        yield f"assert type({place}).__name__ == {name[1]!r}"


def _is_absent(route: Route) -> str:
    owner, key = expression(route[:-1]), route[-1].removeprefix(HOLE)
    if key.startswith("."):
        return f"assert not hasattr({owner}, {key[1:]!r})"
    if key.startswith("["):
        return f"assert {key[1:-1]} not in {owner}"
    return f"assert not {expression(route)}"


def _is_literal(text: str) -> bool:
    try:
        tree = ast.parse(text, mode="eval")
        ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return False
    is_cut = any(isinstance(n, ast.Constant) and n.value is ... for n in ast.walk(tree))
    return not is_cut and " at 0x" not in text
