"""Three of the scenarios. `tests/benchmarks/scenario_score.py` plays them all."""

import contextlib
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from stemma.cli.main import main
from tests.benchmarks.scenario_score import Scenario

FOLDER = Path(__file__).with_name("scenarios")


class InProcess(Scenario):
    def run(self, *command):
        if command[0] != "stemma":
            return super().run(*command)
        with contextlib.chdir(self.repo):
            result = CliRunner().invoke(
                main, [*command[1:], "--budget=600"], catch_exceptions=False
            )
        return result.exit_code, result.stderr


@pytest.mark.parametrize(
    "name", ["rename_with_alias_kept", "key_renamed_vs_new_reader", "both_add_dataclass_field"]
)
def test_a_scenario_from_end_to_end(name, tmp_path):
    scenario = InProcess(FOLDER / f"{name}.txt", tmp_path, sys.executable, 120)
    assert scenario.score(["stemma"]) == ("right", "")
