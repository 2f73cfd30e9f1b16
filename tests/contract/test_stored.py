"""What a release stored opens whole. `stored/N` holds a sample of each format, and never changes.

The key in it was made for this sample and guards nothing.
"""

import os
import shutil
from pathlib import Path

import pytest

from stemma.core.extras import has_extra
from stemma.core.folders import workspace_key
from stemma.decisions.journal import read_journal
from stemma.verify.trust import is_trusted
from tests.support.programs import require

FIRST = Path(__file__).with_name("stored") / "1"


@pytest.fixture(autouse=True)
def restored(project, own_folders):
    shutil.copytree(FIRST / "project", project.root, dirs_exist_ok=True)
    project.commit("Start")
    shutil.copytree(FIRST / "git", project.root / ".git", dirs_exist_ok=True)
    for name in "config", "state":
        shutil.copytree(FIRST / name, own_folders / name)
    (accepted,) = (own_folders / "state/stemma/members").iterdir()
    accepted.rename(accepted.with_name(workspace_key(project.root)))


def test_the_journal_with_its_confirmation(project):
    events, problems = read_journal(project.snapshot().files)
    assert (len(events), problems) == (4, ())
    confirmed = project.stemma_json("why", "limit")["confidence"]
    shutil.rmtree(project.root / ".stemma/journal")
    assert project.stemma_json("why", "limit")["confidence"] < confirmed


def test_a_sealed_decision_with_its_role_key_and_later_change(project):
    require(has_extra("sealed"), "the `sealed` extra")
    shown = project.stemma("sealed", "show", "S-be7c940e").stdout
    assert all(words in shown for words in ("Cap refunds", "Fraud.", "deprecated"))
    assert project.stemma("sealed", "edit", "S-be7c940e", "--status", "accepted").exit_code == 0


def test_the_baseline(project):
    assert project.stemma_json("check")["findings"] == []
    (project.root / ".stemma/baseline.json").unlink()
    assert [found["rule"] for found in project.stemma_json("check")["findings"]] == [
        "broken-citation"
    ]


def test_the_log_with_its_audit_conflict_search_and_undo(project):
    kinds = [line.split()[3] for line in project.stemma("log").stdout.splitlines()]
    assert kinds == ["undo", *["edit"] * 3, "search", "conflict", *["access"] * 3]
    assert "return 7" in project.stemma("log", "60895697").stdout
    assert "total >= 50" in project.stemma("log", "cac6ba67").stdout
    assert project.stemma("undo").exit_code == 0
    deleted = project.root / "tool.py"
    assert deleted.read_bytes() == "\ufeffprint('café')\r\n".encode()
    assert os.access(deleted, os.X_OK)
    assert project.stemma("undo").exit_code == 0
    assert "return total > 50" in project.read("pay.py")


def test_trust():
    assert is_trusted(Path("/srv/shop"))
