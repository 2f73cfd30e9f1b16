"""The rules over outcomes, on functions that run in this process."""

from itertools import product

import msgspec
import pytest

from stemma.resolve.checks.oracle import Oracle
from stemma.resolve.checks.targets import Target
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Input, Outcome, Row
from stemma.verify.differential.inputs import step_of
from stemma.verify.differential.outcomes import Tree
from stemma.verify.differential.shapes import Parameter, Shape, Signature
from stemma.verify.worker.observe import observe

VERSIONS = ("base", "ours", "theirs", "merge", "other order")
SIGNATURE = Signature("f", tuple(Parameter(name, Shape("int")) for name in "xy"))


def refuse():
    raise ValueError("refused")


def outcome(expression, x, y):
    if expression is None:
        return Outcome("unfit")
    try:
        value = eval(expression, {"x": x, "y": y, "refuse": refuse})
    except Exception as error:
        is_deliberate = isinstance(error, ValueError)
        return Outcome("raised", error=type(error).__name__, is_deliberate=is_deliberate)
    return Outcome("returned", msgspec.convert(observe(value), Tree))


def oracle_for(*expressions, author=None, is_part=False, causes=(), **more):
    rows = [
        Row(
            Input((step_of(SIGNATURE, [str(x), str(y)]),)),
            {name: outcome(e, x, y) for name, e in zip(VERSIONS, expressions, strict=False)},
        )
        for x, y in product([-7, -1, 0, 1, 2, 9, 50, 100, 333], repeat=2)
    ]
    return Oracle(rows, Target(Symbol("a.py", "f"), {}, author, is_part, frozenset(causes), **more))


def objection(*expressions, **options):
    oracle = oracle_for(*expressions, **options)
    return next(filter(None, map(oracle.objection, oracle.rows)), None)


@pytest.mark.parametrize(
    "versions",
    [
        ("x > 100", "x >= 100", "x > 50", "x >= 50"),
        ("5", "5 + x", "5 - y", "5 + x - y"),
        ("x", "x + 3 * (x > 1)", "x + 3 * (y > 1)", "x + 3 * (x > 1) + 3 * (y > 1)"),
        ("x * 19 // 10", "x * 21 // 10", "(x + 5) * 19 // 10", "(x + 5) * 21 // 10"),
        ("{'a': x}", "{'a': x, 'b': 1}", "{'a': -x}", "{'a': -x, 'b': 1}"),
        ("{'a': x}", "{'b': x}", "{'a': x + 1}", "{'b': x + 1}"),
        ("[x, y]", "[y, x]", "[2 * x, 2 * y]", "[2 * y, 2 * x]"),
        ("True", "x >= 2", "x <= 2", "x == 2"),
        ("x / 10", "x / 10 + y / 3", "x / 10 - 0.7", "x / 10 - 0.7 + y / 3"),
    ],
)
def test_changes_that_add_up_are_accepted(versions):
    assert objection(*versions) is None


@pytest.mark.parametrize(
    ("versions", "reason"),
    [
        (("x", "x + 1", "1 + x", "x + 2"), "alike"),
        (("x > 5", "x > 5 or y < 0", "x > 5 and x != 9", "y < 0 or x > 5 and x != 9"), "loses"),
        (("x", "x * 100 // 100", "x + 5", "(x * 100 + 5) // 100"), "loses"),
        (("{'a': x}", "{'a': x, 'b': 1}", "{'a': -x}", "{'a': -x, 'b': 2}"), "Only ours"),
        ((*["x or refuse()"] * 3, "x"), "changes no outcome"),
        (("x", "x + 1", "x + 2 * y", "z"), "fails where"),
        (("x", "x + 999", "refuse()", "x + 999"), "hides"),
        (("0", "(x == y == 9) * 1", "(x == y == 9) * 2", "(x == y == 9) * 1"), "hides"),
        (("True", "x > 2", "x < 2", "x > 2 and x < 2"), "same on every input"),
        (("x", "x if x > 2 else refuse()", "x if x < 2 else refuse()", "refuse()"), "every input"),
    ],
)
def test_a_merge_that_loses_or_distorts_a_change_is_refuted(versions, reason):
    assert reason in objection(*versions)


def test_a_new_function_must_behave_as_on_its_side_unless_older_code_answers_for_it():
    versions = None, None, "x >= 50", "x * 100 >= 50"
    assert "This is new in theirs" in objection(*versions, author="theirs")
    assert objection(*versions, author="theirs", is_part=True) is None
    assert objection(None, None, "1 // x", "1 // x if x else 0", author="theirs") is None


def test_a_new_case_may_come_before_the_other_edit_only_if_it_was_written_around_it():
    versions = "7 + x", "0 if y > 1 else 7 + x", "7 + 2 * x", "0 if y > 1 else 7 + 2 * x"
    assert objection(*versions, is_disputed=True) is None
    assert "loses" in objection(*versions)


def test_a_synthesis_may_apply_one_change_to_what_the_other_yields_if_both_still_show():
    versions = "x", "min(x, 60)", "x * 9", "min(x * 9, 60)"
    assert objection(*versions, is_disputed=True) is None
    assert "Only theirs" in objection(*versions)
    assert objection("x", "min(x, y)", "x + 999", "min(x, y) + 998", is_disputed=True)


def test_an_input_that_one_side_stops_refusing_meets_the_others_edit_of_the_same_body():
    guards = "{} if x > 9 else refuse()", "{} if x > 0 else refuse()"
    versions = [guard.format(value) for guard in guards for value in ("x", "x + 5")]
    assert objection(*versions, causes=[Symbol("a.py", "f")]) is None
    assert "Only theirs" in objection(*versions)


def test_a_synthesis_may_shift_one_limit_from_both_ends():
    versions = "x > 9", "x + y > 9", "x > 60", "x + y > 60"
    assert objection(*versions, is_disputed=True, has_new_branches=False) is None
    assert "loses" in objection(*versions, is_disputed=True)


def test_changes_of_two_callees_may_cancel_on_some_inputs_but_not_on_all():
    callees = Symbol("a.py", "g"), Symbol("a.py", "h")
    versions = "x > 9", "x + y > 9", "x > 60", "x + y > 60"
    assert objection(*versions, causes=callees) is None
    assert objection("x < 9", "x <= 9", "x < 10 - 8", "x <= 2", causes=callees)


def test_a_change_that_only_one_order_loses_is_a_question_of_order():
    versions = "x > 9", "x > 9 or y > 9", "x > 9 and x % 2 == 0", "(x > 9 or y > 9) and x % 2 == 0"
    oracle = oracle_for(*versions, "x > 9 and x % 2 == 0 or y > 9", is_disputed=True)
    assert not any(map(oracle.objection, oracle.rows))
    assert any(map(oracle.depends_on_order, oracle.rows))


def test_orders_may_not_disagree_where_the_sides_leave_it_open():
    oracle = oracle_for("x", "2 * x", "x + y", "2 * x + y", "2 * (x + y)")
    assert any(map(oracle.depends_on_order, oracle.rows))
    floor, cap = "max({}, 1)", "min({}, 50)"
    orders = cap.format(floor.format("x")), floor.format(cap.format("x"))
    oracle = oracle_for("x", floor.format("x"), cap.format("x"), *orders)
    assert not any(map(oracle.depends_on_order, oracle.rows))
    assert oracle.shows("ours") and oracle.shows("theirs")
