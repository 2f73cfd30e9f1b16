import dataclasses
import os
import time

import pytest

from stemma.core.job import Job
from stemma.verify.testing import (
    CannotCollect,
    Probe,
    Runner,
    Selection,
    Splice,
    Trial,
    Watch,
    run_tests,
)

SHOP = """
    #- shop.py
    import functools

    RATE = 2

    def logged(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return function(*arguments) + 0
        return wrapper

    class Base:
        def price(self):
            return 1

    class Item(Base):
        __margin = 10

        @logged
        def price(self):
            note = "é"
            return super().price() * RATE
    #- late.py
    def answer():
        return 41
    #- test_shop.py
    from shop import Item

    def test_price():
        assert Item().price() == 10

    def test_late():
        import late
        assert late.answer() == 42
"""
PRICE, LATE = "test_shop.py::test_price", "test_shop.py::test_late"


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def start(sandbox, *arguments, **how):
    return Runner(sandbox, Selection(arguments), Job(), time.monotonic() + 300, **how)


def trial(project, old, new, test=PRICE, path="shop.py", limit=5, **how):
    start = project.read(path).encode().index(old.encode())
    return Trial([(test, limit)], [Splice(path, start, start + len(old), new)], **how)


def statuses(runner, trials, **how):
    return [outcomes[-1].status for outcomes in runner.attempt(trials, **how)]


def test_edits_are_swapped_in_and_leave_no_trace(project, sandbox):
    project.write(SHOP)
    trials = [
        trial(project, "* RATE", "* 10"),
        Trial([(PRICE, 5)]),
        trial(project, "super().price() * RATE", "self.__margin"),
        trial(project, "+ 0", "+ 8"),
        trial(project, "* RATE", "* *"),
        trial(project, "RATE = 2", "RATE = 10"),
        trial(project, "import functools", "import functools, os"),
        trial(project, "41", "42", LATE, "late.py"),
    ]
    wanted = ["passed", "failed", "passed", "passed", "invalid", "passed", "unswappable", "passed"]
    with start(sandbox) as runner:
        assert statuses(runner, trials) == wanted
        del trials[5], wanted[5]  # A constant cannot be taken back.
        assert statuses(runner, trials, share=True) == wanted
        assert statuses(runner, [trial(project, "= 2", "= 10", is_fresh=True)]) == ["passed"]

        outcome = runner.run(5, [PRICE], Watch(("shop.py",)))[PRICE]
        assert (outcome.gap, outcome.frames) == (-8, (("test_shop.py", 4),))
        assert outcome.lines == {"shop.py": {8, 13, 20, 21}}
        (visit,) = runner.run(5, [PRICE], Watch(("shop.py",), ((21, 21),)))[PRICE].visits[21]
        assert visit.variables["note"].literal == "é"


@pytest.mark.parametrize("isolation", ["best", "copy"])
def test_runaway_candidates_are_contained(project, sandbox, isolation, tmp_path):
    project.write(SHOP)
    if isolation == "copy":
        sandbox = dataclasses.replace(sandbox, isolation="copy")
    # Each is capped, so that it stays small even if its guard fails.
    runaways = {
        "for _ in range(10**9): pass": "timeout",
        "for _ in range(10**7): print('x')": "timeout",
        "3 ** 10**7": "timeout",
        "Item().price()": "failed",
        "bytes(3 << 30); return 10": "failed",
        "raise SystemExit(0)": "failed",
        "import os; os._exit(0)": "crashed",
        "open('shop.py', 'w').close(); open('litter', 'w').close()": "failed",
    }
    before = project.read("shop.py")
    trials = [trial(project, 'note = "', f'{code}\n        "', limit=0.15) for code in runaways]
    with start(sandbox) as runner:
        assert statuses(runner, trials, share=True) == list(runaways.values())
        assert statuses(runner, [trial(project, "* RATE", "* 10")]) == ["passed"]
    assert project.read("shop.py") == before
    assert not (project.root / "litter").exists()


def test_a_process_that_a_candidate_starts_ends_with_it(project, sandbox, tmp_path):
    project.write(SHOP)
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    code = (
        f"import subprocess; held = open({str(pipe)!r}, 'w'); print(1, file=held, flush=True); "
        "subprocess.Popen(['sleep', '20'], stdout=held); return 10"
    )
    with start(dataclasses.replace(sandbox, isolation="copy")) as runner:
        assert statuses(runner, [trial(project, "return super().price() * RATE", code)]) == [
            "passed"
        ]
    assert os.read(reader, 9) == b"1\n"
    assert os.read(reader, 9) == b""  # With a writer left, this would raise.
    os.close(reader)


def test_without_fork_each_trial_gets_a_process(project, sandbox):
    project.write(SHOP)
    loop = trial(project, 'note = "', 'for _ in range(10**9): pass\n        "', limit=0.01)
    with start(sandbox, may_fork=False) as runner:
        assert statuses(runner, [loop, trial(project, "* RATE", "* 10")]) == ["timeout", "passed"]


def test_a_plain_run_reports_what_cannot_be_collected_and_runs_the_rest(project, sandbox):
    project.write(SHOP).write("#- test_broken.py\nimport nowhere\n")
    report = run_tests(sandbox, Selection(), Job(), 300, {"late.py": b"def answer(): return 42"})
    assert {test: o.status for test, o in report.outcomes.items()} == {
        LATE: "passed",
        PRICE: "failed",
    }
    assert "No module named 'nowhere'" in report.collection_errors["test_broken.py"]


def test_an_argument_that_pytest_refuses_is_named(project, sandbox):
    project.write(SHOP)
    with pytest.raises(CannotCollect, match="--no-such-flag"):
        start(sandbox, "--no-such-flag")


def test_a_slow_test_is_told_from_one_that_hangs(project, sandbox):
    project.write("""
        #- shop.py
        import time

        def work(seconds):
            until = time.process_time() + seconds
            while time.process_time() < until:
                sum(range(999))
        #- test_shop.py
        from shop import work

        def test_slow():
            for _ in range(30):
                work(0.005)

        def test_hang():
            work(5)
    """)
    with start(sandbox) as runner:
        steps = [(test, 30) for test in runner.tests]
        ((slow, hang),) = runner.attempt([Trial(steps, hang_seconds=0.08)])
    assert (slow.status, str(hang)) == ("passed", "seems to hang in `work`")


def test_trials_in_one_fork_share_only_the_fixtures_of_the_session(project, sandbox):
    project.write("""
        #- test_shop.py
        import pytest

        STARTS = []

        @pytest.fixture(scope="session", autouse=True)
        def server():
            STARTS.append(1)

        class TestOne:
            def test_fails(self):
                assert False

            def test_not_reached(self): ...

        class TestOther:
            def test_passes(self):
                assert STARTS == [1]
    """)
    with start(sandbox) as runner:
        steps = [(test, 5) for test in runner.tests]
        trials = [Trial(steps[:2]), Trial(steps[2:]), Trial(steps[2:])]
        assert statuses(runner, trials, share=True) == ["failed", "passed", "passed"]


def test_the_files_that_failed_last_time_come_first(project, sandbox):
    project.write("""
        #- test_a.py
        def test_a(): ...
        #- test_b.py
        def test_b(): ...
        #- .pytest_cache/v/cache/lastfailed
        {"test_b.py::test_b": true}
    """)
    with start(sandbox) as runner:
        assert list(runner.tests) == ["test_b.py::test_b", "test_a.py::test_a"]


def test_a_call_is_probed_with_another_argument(project, sandbox):
    project.write("""
        #- shop.py
        def shares(total, people):
            if people < 0:
                raise ValueError
            yield total // people
            yield total % people
        #- test_shop.py
        from shop import shares

        def test_shares():
            assert list(shares(7, 2)) == [3, 1]
    """)
    with start(sandbox) as runner:

        def call(change):
            (outcome,) = runner.run(5, watch=Probe("shop.py", "shares", 1, change)).values()
            (found,) = outcome.calls
            return found.arguments["people"], found.result or found.error, found.is_deliberate

        assert call(None) == ("2", "3, 1", False)
        assert call((0, "people", "5")) == ("5", "1, 2", False)
        assert call((0, "people", "0")) == ("0", "ZeroDivisionError", False)
        assert call((0, "people", "-1")) == ("-1", "ValueError", True)


def test_doctests_and_unittest_tell_by_how_much_they_fail(project, sandbox):
    project.write("""
        #- test_shop.py
        '''
        >>> 2 + 2
        5
        '''
        import unittest

        class Prices(unittest.TestCase):
            def test_total(self):
                self.assertEqual(13, 17)
    """)
    with start(sandbox, "--doctest-modules") as runner:
        example, case = runner.run(5).values()
    assert (example.message, example.gap, case.gap) == ("2 + 2 gave 4, not 5", -1, -4)
