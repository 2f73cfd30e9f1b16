"""Versions that differ must not pass, and versions that are alike must not be refuted."""

import subprocess
import sys

import pytest

from stemma.core.job import Job
from stemma.verify.differential import regression_test
from stemma.verify.differential.respelling import respelled
from stemma.verify.provers import CROSSHAIR, HYPOTHESIS, AssertionsHold, Equivalent, prove
from stemma.verify.provers.ladder import most_telling
from stemma.verify.provers.verdict import Verdict

HEADING = """
import functools, sys, typing, warnings
COUNT, SEEN, TICKS = 0, [], iter(range(9))
class Refused(Exception):
    def __init__(self, code): super().__init__("no"); self.code = code
def passing(f): return functools.wraps(f)(lambda *given, **named: f(*given, **named))
"""
# What is called, its text, and what the old and the new version fill in.
DIFFERENT = [
    ("prints", "def prints(n: int): print({})", "n", "-n"),
    ("warns", "def warns(n: int): {}", "pass", "warnings.warn('old', DeprecationWarning)"),
    ("counts", "def counts(): global COUNT; COUNT += {}", "1", "2"),
    ("notes", "def notes(n: int): {}", "SEEN.append(n)", "pass"),
    ("exits", "def exits(): sys.exit({})", "1", "2"),
    ("refuses", "def refuses(): raise Refused({})", "1", "2"),
    ("shares", "def shares(items: list[int]): return {}", "list(items)", "items"),
    ("keeps", "{}def keeps(): return next(TICKS)", "", "@functools.cache\n"),
    ("swaps", "def swaps({}): return b - c", "b: int = 1, c: int = 2", "c: int = 2, b: int = 1"),
    ("renames", "def renames({0}: int): return {0}", "a", "b"),
    ("streams", "async def streams(): yield {}", "1", "2"),
    ("awaits", "@passing\nasync def awaits(): return {}", "1", "2"),
    ("stops", "def stops(): yield 1; raise ValueError({})", "'a'", "'b'"),
    ("scales", "def scales(k: int): return lambda x: x {} k", "*", "+"),
    ("slips", "def slips(): return lambda x: {}", "x", "y"),
    ("writes", "def writes():\n with open('out', 'w') as f: f.write({})", "'a'", "'b'"),
    ("tells", "def tells(each: typing.Callable[[int], None]): each({})", "1", "2"),
    ("grids", "def grids(): return {}", "[[0], [0]]", "[[0]] * 2"),
    ("copies", "def copies(a: list[set[int]]): return {}", "[set(x) for x in a]", "list(a)"),
]
ALIKE = [
    ("looks_up", "def looks_up(key: str):\n {}", "raise KeyError(key)", "{}[key]"),
    ("wraps", "def wraps():\n {}", "return lambda: 1", "def one(): return 1\n return one"),
    ("greets", "def greets(): return lambda name: {}", "'Hi ' + name", "f'Hi {name}'"),
    ("logs", "def logs(): import logging; logging.getLogger().getChild('a').error({})", "1", "2"),
    (
        "Bag.add",
        "class Bag:\n def __init__(self): self._a = {0}\n def add(self, n: int): self._a += {1}",
        ("[]", "[n]"),
        ("()", "(n,)"),
    ),
    (
        "weighs",
        "class Box:\n def __init__(self, {}: int = 0): ...\ndef weighs(box: Box): ...",
        "a",
        "b",
    ),
]


def texts(cases):
    def filled(text, parts):
        return text.format(*parts) if isinstance(parts, tuple) else text.format(parts)

    return {
        version: HEADING + "".join(filled(case[1], case[place]) + "\n" for case in cases)
        for version, place in (("old", 2), ("new", 3))
    }


def refuting_row(function):
    (usual,) = function.plan.unlike_inputs(1)
    rows = (function.run([given], seconds=60)[0] for given in (usual, *respelled(usual)))
    return next(filter(Equivalent(function, "old", "new").is_refuted_by, rows), None)


def test_each_kind_of_difference_is_seen_and_becomes_a_test(project, versions_of):
    function = versions_of(**texts(DIFFERENT))
    rows = {
        name: refuting_row(function(name, like="old").under_scrutiny()) for name, *_ in DIFFERENT
    }
    assert [name for name, row in rows.items() if not row] == []
    tests = [regression_test(row, "old", f"test_{name}") for name, row in rows.items()]
    text = "\n".join([*(line for test in tests for line in test.imports), *(t.text for t in tests)])
    for version, ending in (("old", "passed"), ("new", "failed")):
        project.write(f"#- shop.py\n{texts(DIFFERENT)[version]}#- test_shop.py\n{text}")
        command = [
            sys.executable,
            "-B",
            "-m",
            "pytest",
            "-q",
            "--disable-plugin-autoload",
            "--tb=no",
        ]
        run = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
        assert run.stdout.splitlines()[-1].startswith(f"{len(tests)} {ending} in"), text


def test_what_a_caller_cannot_tell_apart_is_not_refuted(versions_of):
    function = versions_of(**texts(ALIKE))
    rows = {name: refuting_row(function(name, like="old").under_scrutiny()) for name, *_ in ALIKE}
    assert rows == dict.fromkeys(rows)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("def f(s: str): return len(s) {} 80", "<", "<="),
        ("def f(a: list[int]): return a[:{}]", "50", "49"),
        ("import re\ndef f(s: str): return bool(re.{}(r'[A-Z]+-\\d\\d', s))", "match", "fullmatch"),
    ],
)
def test_inputs_have_the_lengths_and_patterns_that_the_code_names(versions_of, text, old, new):
    function = versions_of(old=text.format(old), new=text.format(new))("f")
    rows = function.run(list(function.plan.boundary_inputs()), seconds=60)
    assert not all(row.agrees for row in rows)


def test_an_assertion_fails_when_the_generator_is_run(versions_of):
    function = versions_of(only="def items(n: int): yield n; assert n")("items")
    verdict = prove(AssertionsHold(function, "only"), Job(), 60, [HYPOTHESIS])
    assert (verdict.status, verdict.reason) == ("refuted", "items(0)")


def test_chance_that_is_new_does_not_pass_as_noise(versions_of):
    text = "import os\ndef ticket(): return 1, {}"
    function = versions_of(old=text.format("b''"), new=text.format("os.urandom(8)"))("ticket")
    verdict = prove(Equivalent(function, "old", "new"), Job(), 60, [HYPOTHESIS])
    assert verdict.status == "unknown"
    assert verdict.reason.startswith("result[1] now changes from run to run")


def test_crosshair_does_not_vouch_for_changes_that_no_input_ran():
    blind = Verdict("unknown", "", prover=HYPOTHESIS.name, is_blind=True)
    assert most_telling([blind, Verdict("bounded", "", prover=CROSSHAIR.name)]).status == "unknown"


@pytest.mark.parametrize(
    ("parameters", "is_whole"),
    [("n: int, s: str | None", True), ("day: date", False), ("n", False), ("**more: int", False)],
)
def test_samples_of_a_type_do_not_count_as_all_of_it(versions_of, parameters, is_whole):
    function = versions_of(only=f"from datetime import date\ndef f({parameters}): ...")("f")
    assert function.plan.is_whole == is_whole


def test_noise_that_shows_only_after_some_runs_is_not_blamed(versions_of):
    text = """
        import mmap
        RUNS = mmap.mmap(-1, 1)  # Shared by the forks of one worker.
        def toss():
            RUNS[0] += 1
            return {} if RUNS[0] < 4 else None
    """
    toss = versions_of(old=text.format(0), new=text.format(1))("toss")
    assert toss.find(lambda row: not row.agrees, 1, seconds=60).row is None
