"""Each case of `rules.txt` has a title, then the rules that must settle it or "conflict"."""

import re
import sys
from pathlib import Path

import pytest

from stemma.merge.result import Conflict, Texts
from stemma.merge.rules import RULES
from stemma.merge.versions import higher_version
from tests.support.merging import merged, versions

_, *FIELDS = re.split(
    r"^=== (.+): (.+)\n", Path(__file__).with_name("rules.txt").read_text("utf-8"), flags=re.M
)
CASES = [
    pytest.param(set(rules.split(", ")), versions(archive), id=title)
    for title, rules, archive in zip(FIELDS[::3], FIELDS[1::3], FIELDS[2::3], strict=True)
]
SETTLED = [case for case in CASES if "merged" in case.values[1]]


@pytest.mark.parametrize(("rules", "texts"), CASES)
def test_case(rules, texts):
    base, ours, theirs = texts["base"], texts["ours"], texts["theirs"]
    result, mirrored = merged(base, ours, theirs), merged(base, theirs, ours)
    assert "failed" not in result.fallback + mirrored.fallback
    assert bool(result.conflicts) == bool(mirrored.conflicts) == (rules == {"conflict"})
    if not result.conflicts:
        assert result.pieces == (texts["merged"],)
        assert rules <= {resolution.rule for resolution in result.resolutions}


@pytest.mark.parametrize(("rules", "texts"), SETTLED)
def test_a_rule_that_is_off_settles_nothing(rules, texts):
    for rule in rules:
        assert merged(texts["base"], texts["ours"], texts["theirs"], disabled=[rule]).conflicts


def test_every_rule_has_a_case_and_is_documented():
    assert set().union(*(case.values[0] for case in SETTLED)) == set(RULES)
    page = (Path(__file__).parents[2] / "docs" / "merge.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([a-z-]+)` \|", page, re.M)) >= set(RULES)


def test_versions_are_ordered_as_releases_are():
    order = ["1.0.dev1", "1.0a1.dev1", "1.0a1", "1.0-beta2", "1.0rc1", "1.0", "1.0+", "1.10"]
    for place, low in enumerate(order):
        for high in order[place + 1 :]:
            assert higher_version("version", Texts("", repr(low), repr(high))) == repr(high)


def test_markers_hold_only_the_lines_in_dispute():
    base = "x = f(\n    1,\n    2,\n    3,\n)\ny = 1\n"
    result = merged(base, base.replace("2", "5"), base.replace("2", "6").replace("y = 1", "y = 2"))
    (conflict,) = result.conflicts
    assert conflict.texts == ("    2,\n", "    5,\n", "    6,\n")


@pytest.mark.parametrize("edits_it", [False, True])
def test_a_deep_expression_is_no_trouble(edits_it):
    base = "d = {'a': 1}\nbits = " + " | ".join(map(str, range(900))) + "\n"
    ours, theirs = base.replace("}", ", 'b': 2}"), base.replace("}", ", 'c': 3}")
    if edits_it:
        ours, theirs = ours.replace("= 0", "= -1"), theirs.replace("= 0", "= -2")
    result = merged(base, ours, theirs)
    assert result.pieces[0].startswith("d = {'a': 1, 'b': 2, 'c': 3}\n")
    assert (len(result.conflicts), result.fallback) == (edits_it, "")


def test_blocks_nested_beyond_the_stack_are_left_to_git(request):
    limit = sys.getrecursionlimit()  # An earlier test may have built a graph, which raises it.
    request.addfinalizer(lambda: sys.setrecursionlimit(limit))
    sys.setrecursionlimit(1000)
    base = "".join(" " * depth + "if a:\n" for depth in range(95)) + " " * 95 + "f(a)\n"
    result = merged(base, base.replace("(a", "(a, k=1"), base.replace("(a", "(a, j=1"))
    assert result.fallback == "the file is nested too deeply"


def test_syntax_newer_than_the_interpreter_merges():
    base = "from m import b\ntype Pair[T] = tuple[T, T]\n"
    result = merged(base, base.replace(" b", " a, b"), base.replace(" b", " b, c"))
    assert result.pieces == (base.replace(" b", " a, b, c"),)


def test_a_flaw_is_not_hidden_by_a_conflict_elsewhere():
    base = "A = 1\nx = 1\ny = 2\nz = 3\n\n\ndef f():\n    return 1\n"
    ours = base.replace("A = 1\n", "").replace("3\n", "3\nA = 1\n").replace("return 1", "return 2")
    theirs = base.replace("x = 1", "x = A").replace("return 1", "return 3")
    assert merged(base, ours, theirs).fallback == "`A` would be read before it is defined"


def test_only_git_vouches_for_lines_that_no_rule_merges():
    base = "x = (\n    a\n    + b\n    + c\n)\n"
    ours, theirs = base.replace("a", "d"), base.replace("c", "e")
    assert not merged(base, ours, theirs).conflicts
    assert merged(base, ours, theirs, lines=[Conflict(base, ours, theirs)]).conflicts


def test_of_two_versions_of_one_change_the_larger_is_offered_first():
    texts = "n = size\nx = a[n]\n", "n = size - 1\nx = a[n]\n", "n = size\nx = a[max(n - 1)]\n"
    (conflict,) = merged(*texts).conflicts
    assert [candidate.rule for candidate in conflict.candidates] == ["theirs", "entangled", "ours"]


def test_one_sides_new_line_ends_are_kept():
    result = merged("a = 1\nb = 1\n", "a = 1\r\nb = 2\r\n", "a = 3\nb = 1\n")
    assert result.pieces == ("a = 3\r\nb = 2\r\n",)
