import random
import textwrap
from pathlib import Path

import pytest

from stemma.resolve import recombine as package
from stemma.resolve.recombine import recombine
from stemma.syntax.source import Source


def orders(*texts):
    sources = (Source(textwrap.dedent(text).lstrip("\n")) for text in texts)
    return [source.text for source in recombine(*sources)]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("a", "a + b", "a - c", ["a + b - c", "a - c + b"]),
        ("a", "a + FEE", "a + TIP", ["a + FEE + TIP"]),
        ("a", "a * RATE", "a * days", ["a * RATE * days"]),
        ("a // b", "(a + b - 1) // b", "a // max(b, 1)", ["(a + b - 1) // max(b, 1)"]),
        ("f(s)", "f(x for x in s if x)", "f(-x for x in s)", ["f(-x for x in s if x)"]),
        ("s", "[x for x in s if x]", "[-x for x in s]", ["[-x for x in s if x]"]),
        ("n > 100", "n >= 100", "n > 50", ["n >= 50"]),
        ("f(x)", "max(f(x), 1)", "f(x, y)", ["max(f(x, y), 1)"]),
        ("a * b", "a * b + c", "a * b * d", ["(a * b + c) * d", "a * b * d + c"]),
        ("a", "a or b", "not a", ["not (a or b)", "not a or b"]),
        ("s.a()", "s.a().b()", "s.c().a()", ["s.c().a().b()"]),
        ("int(s.a())", "int(s.a().b(1))", "int(s.a(2))", ["int(s.a(2).b(1))"]),
        ("p", "p + s", "p - p // 10", ["p + s - p // 10", "p - p // 10 + s"]),
        ("f(x) + 1", "f(x)", "f(y) + 1", ["f(y)"]),
        ("x == 'a'", "x in ('a', 'b')", "x in ('a', 'c')", ["x in ('a', 'b', 'c')"]),
        ("f()", "f(a=1)", "f(b=2)", ["f(a=1, b=2)", "f(b=2, a=1)"]),
        ("[x for x in y]", "{x for x in y}", "[x for x in y if x]", ["{x for x in y if x}"]),
        ('f"{a} b"', 'f"c {a} b"', 'f"{a} b {d}"', ['f"c {a} b {d}"']),
        ("x", "x or x == 4", "g(o.x, x=x)", ["g(o.x, x=x or x == 4)"]),
    ],
)
def test_edits_of_one_expression_are_applied_in_each_order(base, ours, theirs, expected):
    found = orders(*(f"y = {text}\n" for text in (base, ours, theirs)))
    assert found[: len(expected)] == [f"y = {text}\n" for text in expected]


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("x * 19", "x * 20", "x * 16"),
        ("x", "x * 0.9", "x * 0.8"),
        ("x", "x + 5", "x - 3"),
        ("x", "x * VAT", "x * rates.TAX"),
        ("x", "x / KB", "x // 1000"),
        ("x", "round(x, 1)", "round(x, 2)"),
        ("ok", "ok and n < 10", "ok and n < 50"),
        ("x * 2", "x + 2", "x * 3"),
        ('f"{x}"', 'f"{100 * x}%"', 'f"{x:.0%}"'),
        ("d.get(k)", "d[k]", "d.get(k, 0)"),
        ("a and b", "a", "a and c"),
        ("'x>=0.11'", "'x>=0.14,<0.18'", "'x>=0.11,<0.18'"),
        ("warn(a)", "warn(a, level=2)", "emit(b, c)"),
        ('"%Y-%m-%d"', '"%Y/%m/%d"', '"%d-%m-%Y"'),
    ],
)
def test_two_answers_to_one_question_are_not_combined(base, ours, theirs):
    assert orders(*(f"y = {text}\n" for text in (base, ours, theirs))) == []


def test_two_new_definitions_of_one_name_are_not_both_kept():
    assert orders("y = 1\n", "y = 1\ndef f(a): g()\n", "y = 1\ndef f(a=None): g()\n") == []


def test_cases_that_differ_in_a_number_are_both_kept():
    base, ours, theirs = "y = a\n", "y = a or code == 404\n", "y = a or code == 410\n"
    assert orders(base, ours, theirs)[0] == "y = a or code == 404 or code == 410\n"


@pytest.mark.parametrize(
    ("ours", "theirs", "are_rivals"),
    [
        ("h['wait'] = 30", "h['tries'] = 3", False),
        ("add('--wait', 30)", "add('--tries', 3)", False),
        ("h['wait'] = 30", "h['wait'] = 3", True),
        ("if n > 9: raise E('big')", "if n > 5: raise E('large')", True),
    ],
)
def test_new_statements_with_other_numbers_are_rivals_only_on_one_subject(ours, theirs, are_rivals):
    assert bool(orders("a\n", f"a\n{ours}\n", f"a\n{theirs}\n")) != are_rivals


def test_a_wrapped_statement_is_indented_but_not_the_inside_of_its_string():
    base = 'def f():\n\tg("""a\n\tb""", 1)\n'
    ours = 'def f():\n\tif c:\n\t\tg("""a\n\tb""", 1)\n'
    theirs = 'def f():\n\tg(\n\t\t"""a\n\tb""",\n\t\t2,\n\t)\n'
    merged = 'def f():\n\tif c:\n\t\tg(\n\t\t\t"""a\n\tb""",\n\t\t\t2,\n\t\t)\n'
    assert [s.text for s in recombine(*map(Source, (base, ours, theirs)))] == [merged]


def test_comments_and_line_ends_of_both_sides_stay():
    texts = "y = a\r\nz = 1\r\n", "y = a + b  # fee\r\nz = 1\r\n", "y = a - c  # off\r\nz = 1\r\n"
    assert orders(*texts)[0] == "y = a + b - c  # fee  # off\r\nz = 1\r\n"


def test_a_side_that_does_not_parse_gives_nothing():
    assert orders("y = a\n", "y = a +\n", "y = a - c\n") == []


def test_two_renamings_anywhere_in_a_real_file_change_nothing_else():
    base = Path(package.__path__[0], "rivals.py").read_text(encoding="utf-8")
    places = [n for n in range(len(base)) if base.startswith(".parts", n)]
    dice = random.Random(1)
    for one, other in (sorted(dice.sample(places, 2)) for _ in range(4)):
        ours = f"{base[:one]}.PARTS{base[one + 6 :]}"
        theirs, both = (f"{text[:other]}.Parts{text[other + 6 :]}" for text in (base, ours))
        assert orders(base, ours, theirs) == [both]
