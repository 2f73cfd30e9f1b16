"""A seeded few of the scenarios. `tests/benchmarks/scenario_score.py` plays them all."""

import random
import sys
from pathlib import Path

import pytest

from tests.benchmarks.scenario_score import KINDS, Scenario

ARCHIVES = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))


@pytest.mark.parametrize("kind", KINDS)
def test_one_scenario_of_each_kind(kind, tmp_path):
    of_the_kind = [path for path in ARCHIVES if path.read_bytes().split()[1] == kind.encode()]
    scenario = Scenario(random.Random(0).choice(of_the_kind), tmp_path, sys.executable, 120)
    assert scenario.score([sys.executable, "-m", "stemma"]) == ("right", ""), scenario.name
