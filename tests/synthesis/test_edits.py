"""Each family, on a function that is traced in this process."""

import textwrap

import msgspec
import pytest

from stemma.syntax.source import Source
from stemma.synthesis.candidate import trimmed
from stemma.synthesis.code.module import Module, header_lines
from stemma.synthesis.code.site import Clues, Observations, Site
from stemma.synthesis.edits import FAMILIES
from stemma.synthesis.edits.solving import solved_constant
from stemma.verify.testing import Outcome, spliced
from stemma.verify.worker.testing.failures import describe_failure
from stemma.verify.worker.testing.places import Places
from stemma.verify.worker.testing.tracing import Tracer


def sites_in(folder, text, failing, passing=()):
    """`failing` and `passing` are calls, standing for tests."""
    (file := folder / "m.py").write_bytes(text.encode())
    module, places, scope = Module("m.py", Source(text)), Places(str(folder)), {}
    exec(compile(text, file, "exec"), scope)
    statements = [node for node in module.statements if module.function_around(node)]
    spans = [(lines[0], lines[-1]) for lines in map(header_lines, statements)]

    def observe(call):
        found = {"status": "failed"}
        with (tracer := Tracer(places, {"paths": None, "statements": spans})):
            try:
                eval(call, scope)
            except Exception as error:
                found |= describe_failure(error, places)
        raw = msgspec.json.encode(found | tracer.findings())
        return msgspec.json.decode(raw, type=Outcome)

    seen = Observations([*map(observe, failing)], lambda: [*map(observe, passing)])
    clues = Clues(seen.failing, signatures={f.name: f for f in module.functions})
    return [Site(module, statement, clues, seen) for statement in statements]


def results(sites, propose):
    source = sites[0].module.source
    changes = (change for site in sites for change in propose(site))
    return {spliced(source, trimmed(source, change.splices)).text for change in changes}


def function(body):
    return "def f(a, b):\n" + textwrap.indent(body, "    ") + "\n"


def family(name):
    return next(found.propose for found in FAMILIES if found.name == name)


CASES = [
    ("operator", "1, 2", "return (a)  <  b  # <", "return (a)  <=  b  # <"),
    ("operator", "1, [2]", "return a not in b", "return a in b"),
    ("operator", "1, 2", "a **= b", "a *= b"),
    ("keyword", "[1], 2", "for x in a:\n    break", "for x in a:\n    continue"),
    ("negation", "[], 2", "return a or b", "return not a or b"),
    ("None test", "0, 2", "return a or b", "return b if a is None else a"),
    ("extra element", "'box', 2", "return a[-1] == 's'", "return a[-1] in ('s', 'x')"),
    ("conversion", "(1,), 'x'", "return a + b", "return list(a) + list(b)"),
    ("operand order", "1, 2", "return a - b * 2", "return b * 2 - a"),
    ("grouping", "1, 2", "return a + b * 2", "return (a + b) * 2"),
    ("constant", "1, 2", "return a[1:] if b > 5 else 7", "return a[1:] if b > 5 else 8"),
    ("constant", "[1], 2", "return a[-1]", "return a[0]"),
    ("f-string", "1, 2", "return ('{a} é' '-'\n '{b}')", "return (f'{a} é' '-'\n f'{b}')"),
    ("variable", "1, 2", "return a + a", "return a + b"),
    ("name", "'x', 2", "return a.lstrip()", "return a.rstrip()"),
    ("name", "1, 2", "return min(a, b)", "return max(a, b)"),
    ("name", "'x', 'y'", "return a.stirp() + b.stirp()", "return a.strip() + b.strip()"),
    ("expression", "[1], 0", "c = a[b]\nreturn a[-1]", "c = a[b]\nreturn a[b]"),
    ("off by one", "1, 2", "return a * b", "return a * (b - 1)"),
    ("unwrap", "1, 2", "return (a + 1) * b", "return a * b"),
    ("unwrap", "1, 2", "return abs(a - b) * 2", "return (a - b) * 2"),
    ("conversion", "(1,), [2]", "return a + b", "return list(a) + b"),
    ("conversion", "[1], 2", "return sum(x for x in a)", "return sum(list((x for x in a)))"),
    ("wrap", "'x', 'y'", "return a + b", "return (a + b).strip()"),
    ("wrap", "[1], 2", "return a, b", "return a.copy(), b"),
    ("wrap", "'as', 2", "return a == 'AS'", "return a.upper() == 'AS'"),
    ("conversion", "None, 2", "return len(a)", "return len(a or [])"),
    ("habit", "'x', 2", "b = a.strip('/')\nreturn a", "b = a.strip('/')\nreturn a.strip('/')"),
    (
        "extra argument",
        "[1], [2]",
        "b = min(b, key=abs)\nreturn min(a)",
        "b = min(b, key=abs)\nreturn min(a, key=abs)",
    ),
    ("guard", "{}, 2", "del a[b]", "if b in a:\n    del a[b]"),
    ("variable", "[1], 2", "return a.real", "return b.real"),
    (
        "variable",
        "1, 2",
        "def g():\n    return a\nreturn g()",
        "def g():\n    return b\nreturn g()",
    ),
    ("clamp", "1, 2", "return a - b", "return max(0, a - b)"),
    ("extra operand", "[1], 2", "return sum(a)", "return sum(a[b:])"),
    ("extra element", "1.5, 2", "return isinstance(a, int)", "return isinstance(a, (int, float))"),
    ("extra element", "'c', 2", "return a in ('a', 'b')", "return a in ('a', 'b', 'c')"),
    (
        "extra element",
        "'Abc', 2",
        "return a[:2].lower() in ['x']",
        "return a[:2].lower() in ['x', 'ab']",
    ),
    ("extra argument", "1, 2", "return round(a)", "return round(a, b)"),
    (
        "wider except clause",
        "None, 2",
        "try:\n    int(a)\nexcept ValueError:\n    pass",
        "try:\n    int(a)\nexcept (ValueError, TypeError):\n    pass",
    ),
    ("extra condition", "[], 2", "if a[0]:\n    return b", "if a and a[0]:\n    return b"),
    (
        "guard",
        "[], 2",
        "# Mean.\nreturn b / len(a)",
        "if not a:\n    return 0\n# Mean.\nreturn b / len(a)",
    ),
    ("initial value", "0, 2", "if a:\n    c = 1\nreturn c", "c = 0\nif a:\n    c = 1\nreturn c"),
    ("inserted statement", "[], 2", "return a", "a.append(b)\nreturn a"),
    ("inserted statement", "{}, 2", "return a", "a.clear()\nreturn a"),
    ("extra condition", "'x', 2", "return a > 1", "return not isinstance(a, str) and a > 1"),
    ("deleted statement", "1, 2", "a += 1\nreturn a", "return a"),
    (
        "moved statement",
        "[1], 2",
        "for x in a:\n    b += x\n    return b",
        "for x in a:\n    b += x\nreturn b",
    ),
    ("rebinding", "'x', 2", "a.strip()\nreturn a", "a = a.strip()\nreturn a"),
]


@pytest.mark.parametrize(("name", "arguments", "before", "after"), CASES)
def test_a_family_writes_its_edit_as_a_person_would(tmp_path, name, arguments, before, after):
    sites = sites_in(tmp_path, function(before), [f"f({arguments})"])
    assert function(after) in results(sites, family(name))


@pytest.mark.parametrize(("value", "is_tested"), [("a > 1", False), ("b", True)])
def test_a_flag_is_not_tested_for_none(tmp_path, value, is_tested):
    sites = sites_in(tmp_path, function(f"c = {value}\nif c:\n    return 1"), ["f(0, False)"])
    assert any("c is not None" in text for text in results(sites, family("None test"))) == is_tested


def test_a_condition_is_not_joined_with_its_opposite(tmp_path):
    sites = sites_in(tmp_path, function("return 1 if a else 2"), ["f(True, [])"], ["f(False, [1])"])
    found = results(sites, family("extra condition"))
    assert function("return 1 if a and b else 2") in found
    assert function("return 1 if a and not a else 2") not in found


def test_a_guard_keeps_the_line_ends_and_tabs_of_its_file(tmp_path):
    sites = sites_in(tmp_path, "def f(a):\r\n\treturn a.real", ["f(None)"], ["f(1)"])
    wanted = "def f(a):\r\n\tif a is None:\r\n\t\treturn None\r\n\treturn a.real"
    assert wanted in results(sites, family("guard"))


def test_the_slots_of_an_object_are_material(tmp_path):
    text = "class Box:\n    __slots__ = ('items',)\n"
    text += "    def __init__(self):\n        self.items = []\n"
    text += "    def put(self):\n        self.items.apend(1)\n"
    sites = sites_in(tmp_path, text, ["Box().put()"])
    assert text.replace("apend", "append") in results(sites, family("name"))


def test_z3_finds_the_threshold_that_turns_only_the_failing_tests(tmp_path):
    text = function("return a > 1000")
    sites = sites_in(tmp_path, text, ["f(260, 0)", "f(900, 0)"], ["f(240, 0)", "f(2000, 0)"])
    assert results(sites, family("solved threshold")) == {
        function("return a > 250"),
        function("return a > 259"),
    }


def test_z3_finds_a_condition_on_two_variables(tmp_path):
    text = function("if a < 0:\n    return False\nreturn True")
    failing, passing = ["f(30, 11)", "f(11, 30)"], ["f(30, 10)", "f(10, 30)", "f(35, 0)"]
    wanted = text.replace("a < 0", "a < 0 or a + b >= 41")
    assert wanted in results(sites_in(tmp_path, text, failing, passing), family("solved condition"))


@pytest.mark.parametrize(("body", "expected"), [("a * 7 + b", 1097), ("a * 730 / 7", 6)])
def test_z3_solves_for_a_factor_or_a_divisor(tmp_path, body, expected):
    sites = sites_in(tmp_path, text := function(f"return {body}"), ["f(3, 2)"])

    def measure(splices):
        exec(spliced(Source(text), splices).text, scope := {})
        return scope["f"](3, 2) - expected

    found = results(sites, lambda site: solved_constant(site, measure))
    assert function(f"return {body}".replace(" 7 ", " 365 ").replace("/ 7", "/ 365")) in found


def test_a_function_in_a_syntax_that_we_cannot_parse_does_not_hide_the_others():
    module = Module("m.py", Source("def new(a):\n    return a ?? 1\n\ndef old(a):\n    return a\n"))
    (found,) = module.functions
    assert module.text(found) == "def old(a):\n    return a"
