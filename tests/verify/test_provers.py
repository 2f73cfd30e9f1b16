import importlib.util
from dataclasses import replace

import pytest

from stemma.core.job import Job
from stemma.verify.provers import (
    CROSSHAIR,
    HYPOTHESIS,
    Z3,
    AssertionsHold,
    Equivalent,
    MergeHolds,
    prove,
)
from tests.support.programs import require


def verdicts(function, names, provers):
    claims = {name: Equivalent(function(name), "old", "new") for name in names}
    return {name: prove(claim, Job(), 600, provers) for name, claim in claims.items()}


def summary(verdict):
    return verdict.reason if verdict.counterexample else verdict.status


def test_z3_proves_only_what_holds_in_python(versions_of):
    function = versions_of(
        old="""
        def clamp(n: int, top: int | None = None): return n if top is None else min(n, top)
        def half(n: int): return n // -2
        def needle(n: int): return n * 3 == 370371
        def both(a: bool, b: bool): return a and b
        def default(n: int = 1): return n
        def ratio(a: int): return a // a
        def total(n: int): return sum_to(n)
        def sum_to(n): return n + sum_to(n - 1) if n > 0 else 0
        def bare(n): return n + n
        def rate(n: int): return n / 2
        def shadowed(n: int): return -n if n < 0 else n
        """,
        new="""
        def clamp(n: int, top: int | None = None): return top if top is not None and top < n else n
        def half(n: int): return -(n // 2)
        def needle(n: int): return False
        def both(a: bool, b: bool): return a * b
        def default(n: int = 2): return n
        def ratio(a: int): return 1
        def total(n: int): return max(n, 0) * (n + 1) // 2
        def bare(n): return 2 * n
        def rate(n: int): return n * 0.5
        def shadowed(n: int): return abs(n)
        from operator import neg as abs
        """,
    )
    expected = {
        "clamp": "proved",
        "half": "half(1)",
        "needle": "needle(123457)",
        "both": "both(False, False)",
        "default": "default()",
        "ratio": "ratio(0)",
        "total": "bounded",
        "bare": "bounded",
        "rate": "unknown",
        "shadowed": "unknown",
    }
    found = verdicts(function, expected, [Z3])
    assert {name: summary(verdict) for name, verdict in found.items()} == expected
    assert found["clamp"].reason == "for every call with n: int, top: int | None"


def test_opening_assertions_are_preconditions(versions_of):
    function = versions_of(
        only="""
        def share(total: int, people: int):
            "Each one's part."
            assert people > 0 and total >= 0
            part = total // people
            assert 0 <= part <= total
        def countdown(n: int):
            assert n >= 0
            return n and countdown(n - 2)
        def impossible(n: int):
            assert n != n
        def first(items: list[int]):
            assert items
            best = items[0]
            assert best == max(items)
        """
    )
    expected = {
        "share": "proved",
        "countdown": "countdown(1)",
        "impossible": "unknown",
        "first": "items = [0, 1]; first(items)",
    }
    claims = {name: AssertionsHold(function(name), "only") for name in expected}
    provers = {name: [HYPOTHESIS if name == "first" else Z3] for name in expected}
    assert {n: summary(prove(c, Job(), 120, provers[n])) for n, c in claims.items()} == expected


def test_a_merge_must_keep_what_one_side_changed(versions_of):
    text = "def is_free(total: int): return total {}"
    texts = {"base": "> 100", "ours": ">= 100", "theirs": "> 50", "good": ">= 50", "bad": ">= 100"}
    function = versions_of(**{name: text.format(end) for name, end in texts.items()})("is_free")
    claims = [MergeHolds(function, "base", "ours", "theirs", merge) for merge in ("good", "bad")]
    assert [summary(prove(claim, Job(), 120)) for claim in claims] == ["proved", "is_free(51)"]


def test_crosshair_finds_what_fuzzing_misses(sandbox, versions_of):
    require(importlib.util.find_spec("crosshair"), "the extra `crosshair`")
    text = """
        from dataclasses import dataclass
        @dataclass
        class Till:
            cash: int
            def take(self, coins: list[int]):
                self.cash += {}
        def last(items: list[int]):
            return items[{}]
    """
    function = versions_of(
        replace(sandbox, isolation="copy"),
        old=text.format("len(coins)", "-1"),
        new=text.format("len(coins) + (3 * sum(coins) == 370371)", "len(items) - 1"),
    )
    take = verdicts(function, ["Till.take"], [Z3, HYPOTHESIS, CROSSHAIR])["Till.take"]
    assert [attempt.status for attempt in take.attempts] == ["unknown", "tested", "refuted"]
    assert take.counterexample.differences[0].expression == "till.cash"
    assert verdicts(function, ["last"], [CROSSHAIR])["last"].status == "bounded"


@pytest.mark.parametrize("is_installed", [False, True])
def test_the_verdict_says_why_crosshair_did_not_run(
    sandbox, versions_of, monkeypatch, is_installed
):
    require(importlib.util.find_spec("crosshair"), "the extra `crosshair`")
    foreign = replace(sandbox, interpreter=replace(sandbox.interpreter, binary_tag=".other.so"))
    function = versions_of(foreign, only="def f(): ...")("f")
    if not is_installed:
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    verdict = prove(AssertionsHold(function, "only"), Job(), 60, [CROSSHAIR])
    assert verdict.status == "unknown"
    assert ("do not fit" if is_installed else "not installed") in verdict.reason
