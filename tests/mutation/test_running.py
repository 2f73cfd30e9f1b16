import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require

SAMPLES = Path(__file__).with_name("samples")
TAX = """
    #- src/tax.py
    def is_free(n):
        return n < 2
    #- docs/conf.py
    def width(n): return n + 1
    #- tests/test_tax.py
    from tax import is_free
    def test_free(): assert is_free(0) and not is_free(9)
"""


@pytest.mark.parametrize("tool", ["mutmut", "cosmic-ray", "poodle", "universalmutator"])
def test_a_real_run_leaves_the_project_as_it_was(project, tool):
    python = os.environ.get("STEMMA_TEST_MUTATORS")
    require(python, "STEMMA_TEST_MUTATORS, a Python with pytest and the four mutation tools")
    project.commit("Start", TAX)
    found = project.stemma_json("mutants", "--run", tool, "--trust", "--python", python)
    assert (found["tool"], list(found["by_file"])) == (tool, ["src/tax.py"])
    assert found["killed"] > 0 or tool == "mutmut", "its two mutants are both off by one"
    assert "    return n <= 2" in [survivor["text"] for survivor in found["survivors"]]
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_run_needs_trust_and_the_tool(project):
    project.commit("Start", TAX)
    assert "not trusted" in project.stemma("mutants", "--run", "poodle").stderr
    result = project.stemma("mutants", "--run", "Cosmic_Ray", "--trust", "--python", sys.executable)
    assert "pip install cosmic-ray" in result.stderr


@pytest.fixture
def mutated(project, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    shutil.copytree(SAMPLES / "subject", project.root, dirs_exist_ok=True)
    shutil.copy(SAMPLES / "poodle/report.json", project.root)
    assert project.stemma("mutants").exit_code == 0


async def test_a_survivor_is_shown_and_a_written_test_kills_it(project, editor, mutated):
    shown = {found.range.start.line: found for found in await editor.diagnostics("src/shop.py")}
    assert "such as `return amount + discount`" in shown[10].message

    editor.answers += ["Run once", "Insert"]
    actions = await editor.actions("src/shop.py", "amount - discount")
    await editor.apply(actions["Write a test that kills a mutant"])
    await editor.diagnostics("src/shop.py", lambda found: len(found) < len(shown))
    project.write("#- tests/test_shop.py\n" + editor.buffers["tests/test_shop.py"])

    def passes():
        command = [sys.executable, "-B", "-m", "pytest", "-o", "pythonpath=src"]
        return subprocess.run(command, cwd=project.root, capture_output=True).returncode == 0

    assert passes()
    project.write("#- src/shop.py\n" + project.read("src/shop.py").replace("- disc", "+ disc"))
    assert not passes()


def test_a_patch_on_a_line_with_survivors_is_doubted(project, mutated):
    project.write("#- tests/test_more.py\nimport shop\ndef test(): assert shop.untested(3) == 2\n")
    result = project.stemma("fix", "--trust", "--budget", "120")
    assert "n - 1" in result.stdout
    assert "mutants survive on a line that it edits" in result.stdout + result.stderr
