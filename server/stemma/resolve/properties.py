"""The rule of a merge as a Hypothesis property, with the three parents as its oracle."""

import re
import textwrap

from stemma.resolve.checks.evidence import Check
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.sides import Sides
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding
from stemma.syntax.parse import text_of
from stemma.verify.differential.regression import RegressionTest
from stemma.verify.differential.shapes import Shape

OUTCOME_HELPER = RegressionTest(
    ("import copy",),
    '''def outcome(function, *arguments):
    """The result or the kind of error, and the arguments afterwards."""
    arguments = copy.deepcopy(arguments)
    try:
        return function(*arguments), arguments
    except Exception as error:
        return type(error), arguments
''',
)
_SCALARS = {
    "bool": "st.booleans()",
    "int": "st.integers(-1000, 1000)",
    "float": "st.integers(-4000, 4000).map(lambda n: n / 4)",
    "str": "st.text(max_size=12)",
    "bytes": "st.binary(max_size=12)",
}
_TEST = """\
@settings(derandomize=True, deadline=None)
@given({strategies})
def test_{name}_follows_a_lone_change({arguments}):
    base, ours, theirs, merge = (
        outcome(version, {arguments})
        for version in ({name}_in_base, {name}_in_ours, {name}_in_theirs, {name})
    )
    if ours != base == theirs:
        assert merge == ours
    if theirs != base == ours:
        assert merge == theirs
"""


def property_test(check: Check, sides: Sides) -> RegressionTest | None:
    """Only for a plain function whose two changes lie in its own body."""
    function, target = check.function, check.target
    is_sound = check.status in ("proved", "tested") and check.is_strict and not check.unstable
    if not (function and is_sound and target.causes == {target.symbol}):
        return None
    versions = [Names(sides.trees[v]).binding(*target.origins[v]) for v in PARENTS]
    plain = [b for b in versions if b and b.owner.kind == "module" and not b.decorators]
    called = function.plan.called
    parameters = [p for p in called.parameters if not p.is_optional]
    strategies = [_strategy(parameter.shape) for parameter in parameters]
    names = [parameter.name for parameter in parameters]
    is_positional = not any(parameter.prefix for parameter in parameters)
    if (
        len(plain) < len(PARENTS)
        or called.is_async
        or not (names and is_positional and all(strategies))
    ):
        return None
    if not {*names}.isdisjoint({"base", "ours", "theirs", "merge", "outcome", "version"}):
        names = [f"{name}_" for name in names]
    line = function.plan.imports[called.name]
    used = sorted(
        {name for binding in plain for name in _globals(binding)} - {b.name for b in plain}
    )
    imports = [
        line,
        "from hypothesis import given, settings",
        "from hypothesis import strategies as st",
    ]
    imports += [f"{line.partition(' import ')[0]} import {name}" for name in used]
    copies = [_renamed(b, f"{called.name}_in_{v}") for b, v in zip(plain, PARENTS, strict=True)]
    test = _TEST.format(
        name=called.name,
        arguments=", ".join(names),
        strategies=", ".join(f"{n}={s}" for n, s in zip(names, strategies, strict=True)),
    )
    return RegressionTest(tuple(imports), "\n\n".join([*copies, test]))


def _strategy(shape: Shape) -> str:
    """Empty for a value that needs the project's classes."""
    inner = [_strategy(part) for part in shape.of]
    if not all(inner):
        return ""
    match shape.kind:
        case "list" | "set" | "dict":
            builder = {"list": "lists", "set": "sets", "dict": "dictionaries"}[shape.kind]
            return f"st.{builder}({', '.join(inner)}, max_size=6)"
        case "tuple":
            return f"st.tuples({', '.join(inner)})"
        case "union":
            return " | ".join(inner)
        case "choice" if not any(re.search(r"\w[.(]", option) for option in shape.options):
            return f"st.sampled_from([{', '.join(shape.options)}])"
    return _SCALARS.get(shape.kind, "")


def _globals(function: Binding) -> set[str]:
    module, node = function.owner, function.statement
    inside = (n for scope in module.walk() for n in scope.names)
    names = {text_of(n) for n in inside if node.start_byte <= n.start_byte < node.end_byte}
    return names & module.bindings.keys()


def _renamed(function: Binding, name: str) -> str:
    text = textwrap.dedent(text_of(function.statement).replace("\r\n", "\n"))
    return re.sub(rf"(?<![\w.]){function.name}(?=\()", name, text) + "\n"
