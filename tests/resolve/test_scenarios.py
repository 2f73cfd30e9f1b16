"""A seeded few of the scenarios. `tests/benchmarks/scenario_score.py` plays them all."""

import contextlib
import random
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from stemma.cli.main import main
from tests.benchmarks.scenario_score import Scenario

ARCHIVES = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))


class InProcess(Scenario):
    def run(self, *command):
        if command[0] != "stemma":
            return super().run(*command)
        with contextlib.chdir(self.repo):
            result = CliRunner().invoke(
                main, [*command[1:], "--budget=600"], catch_exceptions=False
            )
        return result.exit_code, result.stderr


@pytest.mark.parametrize("kind", ["harmless", "interference", "synthesis"])
def test_one_scenario_of_a_kind(kind, tmp_path):
    of_the_kind = [path for path in ARCHIVES if path.read_bytes().split()[1] == kind.encode()]
    scenario = InProcess(random.Random(0).choice(of_the_kind), tmp_path, sys.executable, 120)
    assert scenario.score(["stemma"]) == ("right", ""), scenario.name
