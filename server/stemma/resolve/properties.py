"""The rule of a merge as a Hypothesis property, with the three parents as its oracle."""

import re
import textwrap
from collections.abc import Iterator

from stemma.resolve.checks.evidence import Check
from stemma.resolve.checks.observations import PARENTS
from stemma.resolve.sides import Sides
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding
from stemma.syntax.parse import text_of
from stemma.verify.differential.regression import RegressionTest
from stemma.verify.differential.shapes import Shape, Signature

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
_HYPOTHESIS = (
    "from hypothesis import example, given, settings",
    "from hypothesis import strategies as st",
)
_TAKEN = ("base", "ours", "theirs", "merge", "outcome", "version")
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
{examples}\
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
    plain = [one for one in versions if one and one.owner.kind == "module" and not one.decorators]
    name, strategies = function.plan.called.name, _strategies(function.plan.called)
    if len(plain) < len(PARENTS) or not strategies:
        return None
    line = function.plan.imports[name]
    used = {word for one in plain for word in _globals(one)} - {one.name for one in plain}
    imports = [f"{line.partition(' import ')[0]} import {word}" for word in used]
    copies = [_renamed(one, f"{name}_in_{v}") for one, v in zip(plain, PARENTS, strict=True)]
    test = _TEST.format(
        name=name,
        examples="".join(_examples(check, list(strategies))),
        arguments=", ".join(strategies),
        strategies=", ".join(f"{key}={strategy}" for key, strategy in strategies.items()),
    )
    return RegressionTest((line, *imports, *_HYPOTHESIS), "\n\n".join([*copies, test]))


def _strategies(called: Signature) -> dict[str, str]:
    """For each required parameter. Empty unless all are positional and can be drawn."""
    required = [parameter for parameter in called.parameters if not parameter.is_optional]
    found = {p.name + "_" * (p.name in _TAKEN): _strategy(p.shape) for p in required}
    is_plain = not (called.is_async or any(parameter.prefix for parameter in required))
    return found if is_plain and all(found.values()) else {}


def _examples(check: Check, names: list[str]) -> Iterator[str]:
    """The observed inputs, which random ones may never come near."""
    for row in check.examples:
        sources = [argument.source for argument in row.input.steps[-1].arguments]
        if len(sources) == len(names):
            yield f"@example({', '.join(map('{}={}'.format, names, sources))})\n"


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
