"""The samples are each tool's own output on `subject`, or for Stryker on the file beside it."""

import os
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")
KEYS = "tool", "total", "killed", "survived", "no_coverage"
# As each tool printed them.
TOTALS = {
    "mutmut": ("mutmut", 7, 2, 3, 2),
    "mutmut/shop.py.meta": ("mutmut", 7, 2, 3, 2),
    "mutmut/mutmut-cicd-stats.json": ("mutmut", 7, 2, 3, 2),
    "cosmic-ray/session.sqlite": ("cosmic-ray", 40, 18, 22, 0),
    "cosmic-ray/dump.jsonl": ("cosmic-ray", 40, 18, 22, 0),
    "poodle/report.json": ("poodle", 16, 7, 9, 0),
    "universalmutator": ("universalmutator", 35, 20, 15, 0),
    "universalmutator/killed.txt": ("universalmutator", 35, 20, 15, 0),
    "stryker/mutation.json": ("stryker", 9, 6, 3, 0),
}


@pytest.fixture
def shop(project, tmp_path):
    """The subject, and the reports as if they had been written just after it."""
    shutil.copytree(SAMPLES / "subject", project.root, dirs_exist_ok=True)
    shutil.copy2(SAMPLES / "stryker/shop.js", project.root)
    return shutil.copytree(SAMPLES, tmp_path / "reports", copy_function=shutil.copy)


@pytest.mark.parametrize("report", TOTALS)
def test_totals_equal_the_tools_own(project, shop, report):
    found = project.stemma_json("mutants", str(shop / report))
    assert tuple(found[key] for key in KEYS) == TOTALS[report]
    assert found["score"] == pytest.approx(found["killed"] / found["total"], abs=1e-4)
    assert not any("no findings" in notice for notice in found["notices"])
    if "stats" not in report:
        (counts,) = found["by_file"].values()
        assert counts["survived"] == found["survived"]


@pytest.mark.parametrize("report", ["cosmic-ray", "poodle", "universalmutator"])
def test_each_tool_tells_the_same_survivor(project, shop, report):
    survivor = {"path": "src/shop.py", "line": 11, "status": "survived"}
    survivors = project.stemma_json("mutants", str(shop / report))["survivors"]
    assert survivor | {"text": "    return amount + discount"} in survivors


def test_the_newest_report_in_the_project_is_found_whatever_its_name(project, shop):
    shutil.copy(shop / "cosmic-ray/session.sqlite", project.root / "any-name.sqlite")
    shutil.copy(shop / "poodle/report.json", project.root)
    os.utime(project.root / "report.json", (4e9, 4e9))
    assert project.stemma_json("mutants")["tool"] == "poodle"
    (project.root / "report.json").unlink()
    assert project.stemma_json("mutants")["tool"] == "cosmic-ray"


@pytest.mark.parametrize("report", [name for name in TOTALS if "/" in name])
def test_a_report_that_is_cut_short_is_named(project, shop, report):
    data = (shop / report).read_bytes()
    (shop / report).write_bytes(data[: len(data) // 2].rstrip()[:-5])
    result = project.stemma("mutants", str(shop / report))
    assert result.exit_code == 2
    assert "cut short" in result.stderr


@pytest.mark.parametrize("sign", ["date", "text"])
def test_a_report_older_than_the_source_says_so(project, shop, sign):
    if sign == "date":
        os.utime(shop / "poodle/report.json", (0, 0))
    else:
        project.write("#- src/shop.py\n# One more line.\n" + project.read("src/shop.py"))
    result = project.stemma("mutants", str(shop / "poodle/report.json"))
    assert "16 mutants" in result.stdout
    assert "older than src/shop.py" in result.stderr


def test_survivors_lower_the_confidence_until_the_function_changes(project, shop):
    def confidence():
        return project.stemma_json("why", "untested")["confidence"]

    project.commit("Start")
    before = confidence()
    project.stemma("mutants", str(shop / "cosmic-ray"))
    assert confidence() == pytest.approx(before - 0.2)
    assert "mutants of it" in project.stemma("check").stdout
    project.write("#- src/shop.py\n" + project.read("src/shop.py").replace("n + 1", "1 + n"))
    assert confidence() == before


def test_a_report_of_other_files_leaves_the_survivors(project, shop):
    project.commit("Start")
    for report in ("cosmic-ray", "stryker/mutation.json"):
        project.stemma("mutants", str(shop / report))
    assert "mutants of it" in project.stemma("check").stdout
