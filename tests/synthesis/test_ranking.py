"""The signs by which edits and patches rank, without running any test."""

import ast

import pytest

from stemma.syntax.source import Source
from stemma.synthesis.baseline import Baseline, _is_worth_tracing
from stemma.synthesis.behaviour import Disturbance
from stemma.synthesis.candidate import Candidate, Edit
from stemma.synthesis.code.module import Module
from stemma.synthesis.finalist import examined
from stemma.synthesis.judge import Ruling
from stemma.synthesis.localise import Suspect
from stemma.synthesis.responses import Responses
from stemma.synthesis.variants import variants_of
from stemma.verify.testing import Outcome, Splice

SHOP = """\
def price(amount, rate):
    if rate:
        return rounded(amount * rate)
    return amount

def label(name):
    return name.title()
"""
MODULE = Module("shop.py", Source(SHOP))
FAILURE = Outcome("failed", error="AssertionError", message="assert 1 == 2")
BASELINE = Baseline({"test": FAILURE}, 0, failing=["test"])


def candidate(old, new):
    start = SHOP.index(old)
    line = SHOP.count("\n", 0, start) + 1
    statement = next(node for node in MODULE.statements if node.lineno == line)
    splice = Splice("shop.py", start, start + len(old), new)
    return Candidate((Edit("", "results", Suspect(MODULE, statement, 0, ""), 1, (splice,)),))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("amount * rate", "amount / rate", ""),
        ("rounded(amount * rate)", "amount * rate", "`rounded` is no longer called"),
        ("rounded(amount * rate)", "amount", "does nothing"),
        ("name.title()", "None", "`name` is no longer used"),
    ],
)
def test_a_patch_that_takes_behaviour_away_is_doubtful(old, new, words):
    finalist = examined(candidate(old, new), BASELINE, {})
    assert finalist.is_doubtful == bool(words)
    assert words in " ".join(finalist.reasons)


@pytest.mark.parametrize(
    ("changed", "failing", "is_doubtful"), [(16, 1, True), (2, 1, False), (16, 20, False)]
)
def test_a_change_that_many_passing_tests_overlook_is_doubtful(changed, failing, is_doubtful):
    finalist = examined(candidate("amount * rate", "amount / rate"), BASELINE, {})
    finalist.weigh(Disturbance(changed, 16, 40), failing)
    assert finalist.is_doubtful == is_doubtful


def traced(*lines):
    return Outcome("passed", lines={"shop.py": frozenset(lines)})


@pytest.mark.parametrize(
    ("passing_ran", "now_run", "switched_off", "is_doubtful"),
    [((2, 3), (2, 4), 3, True), ((2, 4), (2, 4), None, True), ((2, 3), (2, 3), None, False)],
)
def test_a_branch_that_no_test_reaches_any_more(passing_ran, now_run, switched_off, is_doubtful):
    coverage = {"test": traced(2, 3).lines, "other": traced(*passing_ran).lines}
    baseline = Baseline({"test": FAILURE, "other": traced()}, 0, coverage=coverage)
    after = {"test": traced(2, 4), "other": traced(*now_run)}
    finalist = examined(candidate("if rate", "if not rate"), baseline, after)
    assert (finalist.switches_off, finalist.is_doubtful) == (switched_off, is_doubtful)


def test_code_whose_edits_help_comes_before_code_whose_edits_change_nothing():
    responses, helps, idles = Responses(BASELINE), candidate("* rate", ""), candidate(".title", "")
    responses.note(Ruling(helps, 1, "other", FAILURE))
    responses.note(Ruling(idles, 0, "test", FAILURE))
    edited = (helps, candidate("if rate", ""), idles)
    here, nearby, idle = (responses.surcharge(found.edits[0].suspect) for found in edited)
    assert here < nearby < 0 < idle


@pytest.mark.parametrize("value", [True, 7, 0.5, "ab", b"", [[1], []], (1, "a"), {"a": [2]}])
def test_the_variants_of_a_value_are_others_of_its_type(value):
    variants = [ast.literal_eval(literal) for literal in variants_of(value)]
    assert bool(variants) == (value != b"")
    assert all(type(variant) is type(value) and variant != value for variant in variants)


@pytest.mark.parametrize(
    ("test", "seconds", "is_traced"),
    [("a[2]", 0.01, True), ("a[2]", 0.4, False), ("b", 0.4, True), ("b", 2, False)],
)
def test_a_slow_failure_is_traced_only_if_it_is_new_and_there_is_time(test, seconds, is_traced):
    baseline = Baseline({test: Outcome("failed", seconds)}, 0, coverage={"a[1]": {}})
    assert _is_worth_tracing(baseline, test, 5) == is_traced
