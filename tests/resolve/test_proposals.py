import sys
import time

import pytest

from stemma.core.job import Job
from stemma.features.resolve import run
from stemma.resolve.proposals import Rejected
from stemma.resolve.proposals import tests_in as read_tests
from stemma.synthesis.models import Reply, ScriptedModel
from stemma.verify.trust import Trust
from tests.support.merges import FEE, diverge


@pytest.mark.parametrize(
    "code",
    [
        "def fee(cents):\n    return 30\ndef test_ours():\n    assert fee(1) == 30",
        "fee = lambda cents: 30\ndef test_ours():\n    assert fee(1) == 30",
        "def test_ours():\n    def fee(cents):\n        return 30\n    assert fee(1) == 30",
        "def test_ours(monkeypatch):\n    monkeypatch.setattr('fees.fee', abs)",
        "def test_ours(:",
        "import fees",
    ],
)
def test_a_reply_that_is_not_only_tests_is_rejected(code):
    with pytest.raises(Rejected):
        list(read_tests(Reply(f"```python\n{code}\n```", False)))


def test_only_tests_that_are_true_of_their_side_count(project, monkeypatch):
    reply = """```python
from fees import fee
def test_ours_has_a_floor(): assert fee(0) == 30
def test_theirs_has_a_floor(): assert fee(0) == 30
def test_ours_as_before(): assert fee(5000) == 100
```"""
    model, told = ScriptedModel([reply]), []
    monkeypatch.setattr(run, "model_for", lambda _: model)
    diverge(project, *FEE)
    request = run.Request(Trust(project.root), time.monotonic(), told.append, 600, sys.executable)
    result = run.resolve_merge(project.snapshot(), request, Job()).result
    assert result.is_sound
    assert [id.partition("::")[2] for id in result.evidence.suite.passed] == [
        "test_ours_has_a_floor"
    ]
    assert "+    return max(cents // 50, 30)" in model.prompts[0].user
    assert model.destination in told[0]
