"""What a release stored opens whole. `stored/N` holds a sample of each format, and never changes.

The key in it was made for this sample and guards nothing.
"""

import os
import shutil
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import asdict

from stemma.core.extras import has_extra
from stemma.core.folders import workspace_key
from stemma.core.job import Job
from stemma.decisions.confirmations import Confirmation, Pin
from stemma.decisions.journal import Kind, read_journal
from stemma.decisions.sealed.boxes import Contents, Envelope, open_boxes
from stemma.decisions.sealed.changes import FIELDS, Change
from stemma.decisions.sealed.keys import own_identities
from stemma.decisions.sealed.roles import Membership, Roles
from stemma.features.confirm import claim_of
from stemma.features.confirmations import all_confirmations
from stemma.syntax.outline import Symbol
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


def assert_each_field_is_used(struct, samples):
    found = {name for sample in samples for name, value in sample.items() if value}
    assert found - {"version", "kind"} == set(struct.__struct_fields__)


def test_the_journal_has_every_kind_of_event_and_every_field(project):
    events, problems = read_journal(project.snapshot().files)
    assert (len(events), problems) == (16, ())
    structs = {
        "confirmation": Confirmation,
        "member-joined": Membership,
        "member-left": Membership,
        "sealed-decision": Envelope,
    }
    assert {event.kind for event in events} == set(get_args(Kind)) == set(structs)
    for kind, struct in structs.items():
        assert_each_field_is_used(struct, [e.fields for e in events if e.kind == kind])
    assert_each_field_is_used(Pin, [pin for e in events for pin in e.fields.get("pins", ())])


def test_the_boxes_have_every_field(project):
    require(has_extra("sealed"), "the `sealed` extra")
    decisions, problems = open_boxes(read_journal(project.snapshot().files), own_identities())
    boxes = [box for decision in decisions for box in decision.boxes]
    changes = [change for box in boxes for change in box.changes]
    assert (len(boxes), problems) == (7, [])
    assert_each_field_is_used(Contents, map(asdict, boxes))
    assert_each_field_is_used(Change, map(asdict, changes))
    assert {change.field for change in changes} == set(FIELDS)
    assert {id for change in changes for id in change.after} < {change.id for change in changes}


def test_a_confirmation_is_pinned_today_as_it_was_then(project):
    snapshot = project.snapshot()
    ((stored, _),) = all_confirmations(snapshot, Job()).of(Symbol("fees.py", "fee"))
    assert project.stemma_json("check", "fees.py")["findings"] == []
    shutil.rmtree(project.root / ".stemma/journal")
    assert claim_of(project.snapshot(), "fee", Job()).pins == stored.pins


def test_members_who_joined_left_and_came_back(project):
    members = Roles(read_journal(project.snapshot().files)).members
    assert [member[:2] for member in members] == [("audit", "A"), ("audit", "B"), ("risk", "A")]


def test_changes_made_apart_merge_or_clash_as_they_did(project):
    require(has_extra("sealed"), "the `sealed` extra")
    shown = project.stemma_json("sealed", "show", "S-cebe831f", after=2)
    assert [shown[field] for field in FIELDS] == [
        None,
        "accepted",
        "fees.py::fee\npay.py::is_free\npay.py::limit",
        "Stamps.\n\nBoxes.\n",
        "import os\nimport re\nimport sys\n",
    ]
    assert [rival["value"] for rival in shown["rivals"]["title"]] == ["Charge 4", "Charge 6"]


def test_a_confirmation_that_pins_only_behaviour(project):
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
