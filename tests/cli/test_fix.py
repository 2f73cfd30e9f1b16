import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from stemma.core.job import Job
from stemma.mcp import acting
from stemma.mcp.session import Session
from stemma.synthesis.edits import FAMILIES
from stemma.synthesis.models import ModelError, ScriptedModel
from stemma.verify.trust import grant
from tests.support.programs import program, require

CLAMP = """
    #- src/shop/__init__.py
    def clamp(amount, most):
        return max(amount, most)
    #- tests/test_shop.py
    from shop import clamp

    def test_clamp():
        assert (clamp(3, 5), clamp(9, 5)) == (3, 5)
"""


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr("stemma.synthesis.search._RIVALS", 5)


@pytest.fixture
def no_fuzzing(monkeypatch):
    monkeypatch.setattr("stemma.synthesis.fuzzing._INPUTS", 0)
    monkeypatch.setattr("stemma.synthesis.choice._SHORTLIST", 1)


def fix(project, *words, python=sys.executable, budget=300, cwd="."):
    options = ("--trust", "--budget", str(budget), "--python", str(python))
    return project.stemma("fix", *options, *words, cwd=cwd)


def added(report):
    lines = report["patches"][0]["diff"].splitlines()[2:]
    return [line[1:].strip() for line in lines if line.startswith("+")]


def test_the_diff_applies_and_the_log_tells_what_was_believed(project):
    project.commit("Start", CLAMP)
    result = fix(project, "--", "test_shop.py", cwd="tests")
    assert result.exit_code == 0
    assert project.git("status", "--short") == ""
    assert "Passes 1 test that failed" in result.stderr
    subprocess.run(["git", "apply"], input=result.stdout_bytes, cwd=project.root, check=True)
    assert "return min(amount, most)" in project.read("src/shop/__init__.py")

    (belief,) = project.stemma_json("log", "--belief", "clamp computes")["beliefs"]
    assert (belief["held"], belief["stability"]) == (False, 0)
    assert [turn["failure"] for turn in belief["turns"]] == [None, "postcondition"]
    assert "held, stability 1.00" in project.stemma("log", "--belief", "one edit").stdout


def test_an_editable_install_is_patched_and_the_patch_undone(project, tmp_path, no_fuzzing):
    project.write(CLAMP.replace("src/", "lib/"))
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = (tmp_path / "env").glob("[lL]ib/**/site-packages")
    (packages / "shop.pth").write_text(
        f"{project.root / 'lib'}\n{Path(pytest.__file__).parents[1]}\n"
    )
    assert fix(project, "--apply", python=tmp_path / "env").exit_code == 0
    assert "min(" in project.read("lib/shop/__init__.py")
    project.stemma("undo")
    assert "max(" in project.read("lib/shop/__init__.py")


def test_a_project_on_the_oldest_python(project, no_fuzzing):
    project.write(CLAMP)
    python = program("python3.9")
    has_pytest = (
        subprocess.run([python, "-c", "import pytest"], capture_output=True).returncode == 0
    )
    require(has_pytest, "pytest for `python3.9`")
    report = json.loads(fix(project, "--json", python=python).stdout)
    assert added(report) == ["return min(amount, most)"]
    assert report["sandbox"].startswith("Python 3.9")


def test_two_bugs_in_oddly_saved_files_take_one_patch(project, no_fuzzing):
    area = "\ufeff\f\r\ndef area(a, b):\r\n    '😀'; return a + b\r\n"
    square = "# coding: latin-1\ndef is_square(a, b):\n    'é'; return a != b\n"
    (project.root / "area.py").write_bytes(area.encode())
    (project.root / "square.py").write_bytes(square.encode("latin-1"))
    project.commit(
        "Start",
        """
        #- test_shape.py
        from area import area
        from square import is_square

        def test_area():
            assert (area(2, 3), area(4, 5)) == (6, 20)

        def test_square():
            assert is_square(2, 2) and not is_square(2, 3) and not is_square(3, 2)
    """,
    )
    subprocess.run(["git", "apply"], input=fix(project).stdout_bytes, cwd=project.root, check=True)
    assert (project.root / "area.py").read_bytes() == area.replace("+", "*").encode()
    assert (project.root / "square.py").read_text("latin-1") == square.replace("!=", "==")


def test_a_patch_that_breaks_a_test_elsewhere_is_given_up(project, no_fuzzing):
    project.write("""
        #- shop.py
        def is_bulk(count):
            return count > 10
        #- test_new.py
        from shop import is_bulk

        def test_ten():
            assert is_bulk(10) and is_bulk(11) and not is_bulk(9)
        #- test_old.py
        from shop import is_bulk

        def test_a_fraction():
            assert is_bulk(9.5) == is_bulk(10.5) or not is_bulk(10)
    """)
    assert added(json.loads(fix(project, "--json", "test_new.py").stdout)) == ["return count > 9"]
    (belief,) = project.stemma_json("log", "--belief", "count >= 10")["beliefs"]
    assert belief["turns"][-1]["failure"] == "overfit"
    assert "test_old.py::test_a_fraction" in belief["turns"][-1]["evidence"]


def test_tests_that_depend_on_their_order_are_kept_in_it(project, no_fuzzing):
    project.write("""
        #- shop.py
        def last(items):
            return items[0]
        #- test_shop.py
        from shop import last

        ITEMS = [1]

        def test_one():
            assert last(ITEMS) == 1
            ITEMS.extend([2, 3])

        def test_more():
            assert last(ITEMS) == len(ITEMS)
    """)
    report = json.loads(fix(project, "--json").stdout)
    assert (added(report), report["flaky"]) == (["return items[-1]"], [])


def test_a_model_is_announced_told_of_its_mistake_and_trimmed(project, monkeypatch, no_fuzzing):
    project.write("""
        #- names.py
        def initials(name):
            # One letter a word.
            pass
        #- test_names.py
        from names import initials

        def test_initials():
            assert (initials("ab cd"), initials("e f g")) == ("ac", "efg")
    """)
    reply = "```\ndef initials(name):\n    'Hi.'\n    # One letter a word.\n    return {}\n```"
    right = "''.join(word[0] for word in name.split())"
    model = ScriptedModel([reply.format("name[::3]"), reply.format(right), ModelError("Gone.")])
    monkeypatch.setattr("stemma.features.fix.model_for", lambda _: model)
    result = fix(project, "--json")
    assert "the source of names.py::initials" in result.stderr
    assert "name[::3]" in model.prompts[1].user
    assert added(json.loads(result.stdout)) == [f"return {right}"]


def test_without_a_patch_it_says_what_was_tried_and_spares_the_helpers(project):
    project.write("""
        #- shop.py
        def name():
            return None
        #- shop_testcases/helper.py
        def is_fine(value):
            return False
        #- shop_testcases/test_shop.py
        from helper import is_fine
        from shop import name

        def test_name():
            assert is_fine(name())
    """)
    result = fix(project, "--apply")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "shop.py:2: return None" in result.stderr
    assert "helper.py" not in result.stderr
    assert "Tried: " in result.stderr


FLAKY = """
import os
def test_once():
    was_run = os.path.exists("ran")
    open("ran", "w").close()
    assert was_run
"""


@pytest.mark.parametrize(
    ("tests", "status", "words"),
    [
        ("def test_fine(): pass", 1, "No test fails (1 ran)"),
        (FLAKY, 1, "flaky, and left out: test_a.py::test_once"),
        ("import nowhere", 2, "No module named 'nowhere'"),
    ],
)
def test_tests_that_give_nothing_to_search_by(project, tests, status, words):
    result = fix(project.write(f"#- test_a.py\n{tests}\n"))
    assert (result.exit_code, words in result.stderr) == (status, True), result.stderr


def test_the_budget_ends_tests_that_never_start(project):
    project.write(CLAMP).write("#- conftest.py\nimport time\ntime.sleep(60)\n")
    result = fix(project, budget=1)
    assert (result.exit_code, "budget ran out" in result.stderr) == (1, True)


def test_an_interpreter_without_pytest_is_named(project, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    result = fix(project.write(CLAMP), python=tmp_path / "env")
    assert (result.exit_code, "has no pytest" in result.stderr) == (2, True)


def test_nothing_runs_without_trust(project):
    result = project.write(CLAMP).stemma("fix")
    assert (result.exit_code, "not trusted" in result.stderr) == (2, True)


def test_a_patch_that_switches_a_branch_off_is_doubtful(project, no_fuzzing):
    project.write("""
        #- shop.py
        def label(name):
            if name.isascii():
                return f"<{len(name)}>"
            return name
        #- test_shop.py
        from shop import label

        def test_label():
            assert (label("cab"), label("abc")) == ("cab", "abc")
    """)
    report = json.loads(fix(project, "--json").stdout)
    assert report["summary"].startswith("Found 1 doubtful patch")
    assert report["patches"][0]["doubtful"]


def test_a_patch_for_one_of_two_causes_is_shown_but_not_applied(project, no_fuzzing, monkeypatch):
    monkeypatch.setattr("stemma.synthesis.search._SETTLING_SECONDS", 0)
    project.write(CLAMP).write("#- tests/test_net.py\ndef test_online(): raise OSError\n")
    result = fix(project, "--apply")
    assert (result.exit_code, "+    return min(amount, most)" in result.stdout) == (1, True)
    assert "for 1 of 2 failing tests" in result.stderr
    assert "Does not mend tests/test_net.py::test_online." in result.stderr
    assert "stemma fix --apply -- tests/test_shop.py::test_clamp" in result.stderr

    grant(project.root)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    answer = acting.fix(Session.open(project.workspace, Job()), apply=True, budget=300)
    assert "nothing was written. To apply it, name only tests/test_shop.py::test_clamp" in answer
    assert "max(" in project.read("src/shop/__init__.py")


def test_a_slow_test_is_not_listed_as_failing(project, no_fuzzing, monkeypatch):
    monkeypatch.setattr("stemma.synthesis.first_run._ONE_CALL", 0.04 / 300)
    project.write(CLAMP).write("""
        #- tests/test_slow.py
        import time
        from shop import clamp

        def test_many():
            until = time.process_time() + 0.1
            while time.process_time() < until:
                clamp(1, 1)
    """)
    report = json.loads(fix(project, "--json").stdout)
    assert [failure["test"] for failure in report["failures"]] == ["tests/test_shop.py::test_clamp"]


def test_two_bugs_behind_one_test_take_a_bred_patch(project, no_fuzzing):
    project.write("""
        #- shape.py
        def sizes(a, b):
            return a + b, a != b
        #- test_shape.py
        from shape import sizes

        def test_sizes():
            assert [sizes(2, 3)[0], sizes(4, 5)[0]] == [6, 20]
            assert [sizes(2, 2)[1], sizes(2, 3)[1], sizes(3, 2)[1]] == [True, False, False]
    """)
    assert added(json.loads(fix(project, "--json").stdout)) == ["return a * b, a == b"]


def test_lazy_set_up_and_the_test_s_own_objects_do_not_draw_the_blame(project, no_fuzzing):
    project.write("""
        #- shop.py
        LIMITS = {}

        def limit():
            if not LIMITS:
                LIMITS.update(low=5)
            return LIMITS["low"]

        def pay(count, charge):
            if count >= limit():
                return charge()
        #- test_shop.py
        import pytest
        from shop import pay

        def refuse():
            raise LookupError

        @pytest.mark.parametrize("count", [4, 6, 7])
        def test_others(count):
            assert pay(count, list) == ([] if count > 5 else None)

        def test_five_are_free():
            pay(5, refuse)
    """)
    report = json.loads(fix(project, "--json").stdout)
    reasons = {suspect["line"]: suspect["reason"] for suspect in report["suspects"]}
    assert "raises" in reasons[10]
    assert reasons[5].startswith("run by 1 of 1 failing and 3 passing")


def test_a_patch_that_switches_off_what_passing_tests_ran_is_not_offered(project, monkeypatch):
    monkeypatch.setattr(
        "stemma.synthesis.agenda.FAMILIES", [f for f in FAMILIES if f.name == "constant"]
    )
    project.write("""
        #- shop.py
        class Cart:
            def __init__(self):
                self.is_open = False

            def add(self, items):
                if not self.is_open:
                    self.first = next(items, None)
                return list(items)
        #- test_shop.py
        from shop import Cart

        def test_none():
            assert Cart().add(iter([])) == []

        def test_one():
            assert Cart().add(iter([1])) == [1]
    """)
    result = fix(project, "--apply")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "is not offered: it switches off line 7" in result.stderr
