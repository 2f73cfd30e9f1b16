import subprocess
import sys

import pytest

from stemma.verify.provers import exploring, fuzzing

SHOP = """
    #- shop/__init__.py
    #- shop/limits.py
    FREE_FROM = {}
    #- shop/cart.py
    from shop.limits import FREE_FROM

    def ships_free(total):
        return total >= FREE_FROM

    def twice(n: int) -> int:
        {}
    #- tests/test_cart.py
    \"""The cart.\"""
    from shop.cart import twice

    def test_twice():
        assert twice(2) == 4
"""


def verdicts(report):
    return [(c["target"], c["claim"], c["verdict"], c["prover"]) for c in report["checks"]]


def test_a_refactoring_is_proved_and_only_what_changed_is_looked_at(project):
    project.commit("Start", SHOP.format(50, "return n + n"))
    project.commit("Refactor", SHOP.format(50, "m = n * 2; assert m % 2 == 0; return m"))
    report = project.stemma_json("verify", "shop/cart.py", "--against", "HEAD~", "--trust")
    assert verdicts(report) == [
        ("shop/cart.py::twice", "equivalence", "proved", "Z3"),
        ("shop/cart.py::twice", "assertions", "proved", "Z3"),
    ]
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_change_in_another_file_is_refuted_and_becomes_a_failing_test(project):
    project.commit("Start", SHOP.format(50, "return n + n"))
    project.write("#- shop/limits.py\nFREE_FROM = 51\n")
    result = project.stemma("verify", "ships_free", "--trust", "--add-test")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:5] == [
        "Refuted: ships_free does not behave as in HEAD",
        "  Hypothesis found an input, and running it bore that out:",
        "    ships_free(50)",
        "  in HEAD it returns True",
        "  now it returns False",
    ]
    assert project.read("tests/test_cart.py").endswith(
        "== 4\n\n\ndef test_ships_free_behaves_as_before():\n"
        "    result = ships_free(50)\n    assert result is True\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-opythonpath=."]
    run = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert "1 failed, 1 passed" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["twice"], 2, "not trusted, so nothing was run"),
        (["twice", "--trust"], 1, "No file has changed since HEAD"),
        (["twice", "--trust", "--against", "nope"], 2, "`nope` is neither a revision nor a date"),
        (["shop/limits.py", "--trust"], 2, "holds no function"),
    ],
)
def test_what_stands_in_the_way_is_named(project, arguments, status, message):
    project.commit("Start", SHOP.format(50, "return n + n"))
    result = project.stemma("verify", *arguments)
    assert result.exit_code == status
    assert message in result.output


def test_a_module_that_does_not_import_is_unknown_even_without_git(project):
    project.write("#- shop.py\nimport absent\ndef f(n: int):\n    n += 1\n    assert n\n")
    result = project.stemma("verify", "f", "--trust")
    assert result.exit_code == 1
    assert "Unknown whether f keeps its assertions" in result.stdout
    assert "No module named 'absent'" in result.stdout


def test_an_inserted_test_keeps_the_files_line_ends_and_names(project):
    project.commit("Start", "#- shop.py\ndef half(n: int): return n // 2\n")
    project.write("#- shop.py\ndef half(n: int): return n // 3\n")
    before = "\ufeffimport os\r\n\ndef half(): ...\r\ndef test_half_behaves_as_before(): ..."
    (project.root / "test_shop.py").write_bytes(before.encode())
    project.stemma("verify", "shop.half", "--trust", "--add-test")
    assert project.read("test_shop.py") == before + (
        "\r\n\r\n\r\ndef test_half_behaves_as_before_2():\r\n    from shop import half\r\n"
        "    result = half(2)\r\n    assert result == 1\r\n"
    )


def checked(project, monkeypatch, text, old, new):
    """The verdicts and notes on `shop.py`, from a few inputs."""
    monkeypatch.setattr(fuzzing, "_INPUTS", 6)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(exploring, "_libraries", lambda: None)
    project.commit("Start", text.format(*old))
    project.write(text.format(*new))
    report = project.stemma_json("verify", "shop.py", "--trust", "--budget", "600")
    found = {c["target"].partition("::")[2]: (c["verdict"], c["reason"]) for c in report["checks"]}
    return found, report["notes"]


def test_changes_that_no_input_ran_are_not_called_tested(project, monkeypatch):
    text = """
        #- shop.py
        def rare(code: str):
            if hash(code) == 1:
                return {0}
        def partly(code: str):
            if hash(code) == 1:
                return {0}
            return code * ({0} - {0})
        def commented(): ...  # {0}
    """
    assert checked(project, monkeypatch, text, [1], [2])[0] == {
        "rare": ("unknown", "none of 6 inputs ran shop.py:3"),
        "partly": ("tested", "on 6 inputs; none ran shop.py:6"),
    }


def test_a_function_that_cannot_be_called_is_run_by_its_caller(project, monkeypatch):
    text = """
        #- shop.py
        import re
        def _digit(match: re.Match): return match[0] * {0}
        def _pad(text: str{1}): return text
        def stretch(): return re.sub("1", lambda match: _digit(match), "1")
        {2}
    """
    found, notes = checked(project, monkeypatch, text, [2, "", "def old(): ..."], [3, ", n", ""])
    assert (found["_digit"][0], found["stretch"]) == ("unknown", ("refuted", "stretch()"))
    assert notes == [
        "old is gone since HEAD.",
        "_pad takes other parameters, so only its callers count.",
    ]


def test_a_proof_does_not_stand_against_what_another_module_does(project, monkeypatch):
    text = """
        #- shop.py
        TOP = 5
        RATE = {1}
        def top(n: int): return {0}
        def rate(): return RATE
        import tuning
        #- tuning.py
        import shop
        shop.TOP = 6
    """
    assert checked(project, monkeypatch, text, ["TOP", 1], [5, 2])[0] == {
        "top": ("refuted", "top(0)"),
        "rate": ("refuted", "rate()"),
    }


def test_what_only_a_test_can_call_is_compared_in_the_test(project, monkeypatch):
    text = """
        #- shop.py
        import asyncio, re, time
        async def doubled(match: re.Match):
            await asyncio.sleep(0)
            if not match[0]:
                raise ValueError
            return {0}, time.time_ns()
        def adder(match: re.Match):
            def add(n):
                return n + len(match[0]) * {1}
            return add
        def show(match: re.Match): print(match[0] * {1})
        #- test_shop.py
        import asyncio, re, pytest, shop
        def test_all():
            asyncio.run(shop.doubled(re.match("a", "a")))
            pytest.raises(ValueError, asyncio.run, shop.doubled(re.match("", "")))
            shop.adder(re.match("a", "a"))(1)
        def test_show(capsys):
            shop.show(re.match("a", "a"))
            assert capsys.readouterr().out == "a\\n"
    """
    found, _ = checked(project, monkeypatch, text, ["match[0] * 2", 1], ["2 * match[0]", 2])
    assert found == {
        "doubled": ("tested", "on 2 calls in 1 test"),
        "adder": ("refuted", "call 2 of add in test_shop.py::test_all"),
        "show": ("unknown", "test_shop.py::test_show calls it, and passes in only one version"),
    }


def test_tests_that_do_not_run_are_named(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    text = "#- shop.py\nimport re\ndef first(match: re.Match): return match[{}]\n"
    tests = "#- test_shop.py\nimport shop\ndef test(): shop.first(None)\n"
    project.commit("Start", text.format(0) + tests)
    project.write(text.format(1) + "#- conftest.py\nimport absent\n")
    said = project.stemma("verify", "first", "--trust", "--budget", "600").stdout
    assert "the tests do not run (ModuleNotFoundError: No module named 'absent')" in said


@pytest.mark.parametrize(
    ("edit", "compared"),
    [
        (["# Free.", 50], []),
        (["", 51], ["ships_free"]),
        (["import os", 50], ["ships_free", "twice"]),
    ],
)
def test_of_a_module_only_what_may_have_changed_is_compared(project, monkeypatch, edit, compared):
    text = """
        #- limits.py
        FREE_FROM = {1}
        #- shop.py
        from limits import FREE_FROM
        {0}
        def ships_free(): return 50 >= FREE_FROM
        def twice(): ...
    """
    assert list(checked(project, monkeypatch, text, ["", 50], edit)[0]) == compared


def test_assertions_of_a_tests_subclass_are_not_the_functions(project):
    project.write("""
        #- shop.py
        class Cart:
            def on_add(self): ...
            def add(self): self.on_add()
        #- test_shop.py
        from shop import Cart
        class Spy(Cart):
            def on_add(self): self.seen = 1; assert self.seen
    """)
    assert project.stemma_json("verify", "Cart.add", "--trust")["checks"] == []


def test_claims_that_there_is_no_time_for_are_counted(project):
    project.commit("Start", SHOP.format(50, "return n + n"))
    project.write(SHOP.format(50, "return 2 * n"))
    result = project.stemma("verify", "twice", "--trust", "--budget", "0.000001")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (
        1,
        "No time was left for 1 claim. Raise --budget.",
    )
