"""How the time is shared, with functions that cost a fixed time on a clock of our own."""

from types import SimpleNamespace

import pytest

from stemma.core.job import Job
from stemma.resolve.checks import fuzzing, lab
from stemma.resolve.checks.evidence import Check
from stemma.resolve.checks.schedule import Schedule
from stemma.resolve.checks.targets import Target
from stemma.syntax.outline import Symbol


@pytest.fixture
def inputs_for(monkeypatch):
    clock = SimpleNamespace(now=0, importing=0)
    monkeypatch.setattr(lab, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def prepared(lab, *_):
        if clock.importing > lab.seconds / 2:
            clock.now += lab.seconds / 2
            return "importing it did not finish in time"
        clock.now, clock.importing = clock.now + clock.importing, 0
        return object()

    def running(inputs):
        def run(_lab, function, target):
            clock.now += inputs / 25
            shown = frozenset(["ours"] if target.symbol.name == "f30" else [])
            return Check(target, "tested", inputs=inputs, shown=shown, function=function)

        return run

    monkeypatch.setattr(fuzzing, "prepared", prepared)
    monkeypatch.setattr(fuzzing, "glance", running(12))
    monkeypatch.setattr(fuzzing, "check", running(100))

    def inputs_for(count, importing=0):
        clock.importing = importing
        targets = [
            Target(Symbol("a.py", f"f{n}"), {}, None, False, frozenset(), is_disputed=n == 0)
            for n in range(count)
        ]
        means = lab.Lab(None, {}, None, [], [], Job(), deadline=50)
        return [check.inputs for check in Schedule(means, None, {}).run(targets)]

    return inputs_for


def test_few_functions_all_get_every_input(inputs_for):
    assert inputs_for(8) == [100] * 8


def test_of_many_each_gets_some_and_the_disputed_or_changed_get_all(inputs_for):
    inputs = inputs_for(60)
    assert (min(inputs), inputs[0], inputs[30]) == (12, 100, 100)


def test_a_slow_import_is_waited_for_once(inputs_for):
    assert all(inputs_for(30, importing=10))
