"""`stemma resolve` on real repositories."""

import subprocess
import sys

import pytest

from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from tests.support.merges import FEE, RENAME, diverge

RUN = ("--trust", "--budget", "600", "--python", sys.executable)


def test_a_synthesized_merge_is_explained_applied_kept_as_tests_and_undone(project):
    diverge(project, *FEE)
    conflicted = project.read("fees.py")
    result = project.stemma("resolve", *RUN, "--apply", "--invariants", "test_kept.py")
    assert result.exit_code == 0
    assert "return min(max(cents // 50, 30), 500)" in project.read("fees.py")
    assert "fees.py: synthesized" in result.stdout
    assert "fees.py::fee: proved" in result.stdout
    assert project.git("ls-files", "--unmerged")

    kept = project.read("test_kept.py")
    for name in ("as_ours_changed_it", "as_theirs_changed_it", "follows_a_lone_change"):
        assert f"def test_fee_{name}(" in kept
    assert not failures_of(kept, project.read("fees.py"))
    without_theirs = FEE[1].partition("\n")[2]
    lost = failures_of(kept, without_theirs)
    assert {"test_fee_as_theirs_changed_it", "test_fee_follows_a_lone_change"} <= lost
    assert "test_fee_as_ours_changed_it" not in lost

    assert project.stemma("undo").exit_code == 0
    assert project.read("fees.py") == conflicted


def failures_of(tests, code):
    """Of a generated file, run against that code for `fee`."""
    scope, failed = {}, set()
    exec(tests.replace("from fees import fee\n", code), scope)
    for name in (name for name in scope if name.startswith("test_")):
        try:
            scope[name]()
        except AssertionError:
            failed.add(name)
    return failed


def test_without_trust_nothing_runs_and_nothing_is_synthesized(project):
    diverge(project, *FEE)
    conflicted = project.read("fees.py")
    report = project.stemma_json("resolve", "--apply")
    assert "--trust" in report["conflicts"][0]["reason"]
    assert (report["sandbox"], report["functions"]) == (None, [])
    assert project.read("fees.py") == conflicted


def test_a_contradiction_stays_as_it_was_and_is_logged_once(project):
    base = FEE[0]
    diverge(project, base, base.replace("50", "40"), base.replace("50", "25"))
    conflicted = project.read("fees.py")
    report = project.stemma_json("resolve", *RUN, "--apply")
    assert project.read("fees.py") == conflicted
    (conflict,) = report["conflicts"]
    assert len(set(conflict["outcomes"].values())) == 3
    node = project.stemma("log", *report["log"]).stdout
    for text in ("// 50", "// 40", "// 25", conflict["input"], "def test_fee_as_theirs_has_it"):
        assert text in node
    assert project.stemma_json("resolve")["log"] == project.stemma_json("resolve")["log"]


@pytest.mark.parametrize(
    "command", [("merge", "--no-commit"), ("merge", "--no-edit"), ("rebase",), ("cherry-pick",)]
)
def test_a_clean_merge_is_repaired_only_when_asked(project, command):
    diverge(project, *RENAME, command=command)
    before = project.read("labels.py")
    result = project.stemma("resolve")
    assert (result.exit_code, project.read("labels.py")) == (1, before)
    assert "+    return pricing.retail(cost)" in result.stdout
    assert project.stemma("resolve", "--apply").exit_code == 0
    assert "pricing.retail(cost)" in project.read("labels.py")
    assert project.stemma("resolve").exit_code == 0


@pytest.mark.parametrize("command", ["rebase", "cherry-pick"])
def test_other_operations_are_resolved_and_what_the_user_typed_is_kept(project, command):
    base = "#- a.py\nimport os\n\n\ndef f():\n    return 1\n"
    diverge(
        project,
        base,
        *(base.replace("os", f"os\nimport {m}") for m in ("re", "sys")),
        command=[command],
    )
    project.write("#- a.py\n" + project.read("a.py").replace("return 1", "return 2"))
    report = project.stemma_json("resolve", "--apply")
    assert (report["kind"], report["conflicts"]) == (command, [])
    assert project.read("a.py") == "import os\nimport re\nimport sys\n\n\ndef f():\n    return 2\n"


def test_an_edit_follows_its_function_out_of_a_file_that_was_split(project):
    one, other, third = (f"def {n}(x):\n    y = x.{n}_of({n!r})\n    return y\n" for n in "abc")
    project.commit("Base", f"#- all.py\n{one}\n\n{other}\n\n{third}")
    project.git("checkout", "-qb", "theirs")
    project.commit("Edit", "#- all.py\n" + project.read("all.py").replace("'b')", "'b', 2)"))
    project.git("checkout", "-q", "main")
    project.git("rm", "-q", "all.py")
    project.commit("Split", f"#- a.py\n{one}#- b.py\n{other}#- c.py\n{third}")
    project.git("merge", "theirs", check=False)
    conflicted = project.read("all.py")
    assert project.stemma("resolve", "--apply").exit_code == 0
    assert "x.b_of('b', 2)" in project.read("b.py")
    assert not (project.root / "all.py").exists()
    assert project.stemma("undo").exit_code == 0
    assert (project.read("all.py"), project.read("b.py")) == (conflicted, other)


def test_a_conflict_in_another_kind_of_file_is_reported(project):
    diverge(project, *(f"#- notes.txt\n{word}\n" for word in ("a", "b", "c")))
    result = project.stemma("resolve", "--apply")
    assert result.exit_code == 1
    assert "notes.txt: still in conflict\n  It is not Python." in result.stdout


def test_a_conflict_in_a_submodule_is_listed(project):
    diverge(project, *RENAME)
    entries = (f"160000 {str(stage) * 40} {stage}\tvendor\n" for stage in (1, 2, 3))
    command = "git", "update-index", "--index-info"
    subprocess.run(command, cwd=project.root, input="".join(entries), text=True, check=True)
    (conflict,) = project.stemma_json("resolve")["conflicts"]
    assert (conflict["path"], "submodule" in conflict["reason"]) == ("vendor", True)


def test_a_rebase_that_left_a_commit_out_is_not_read_as_a_merge(project):
    diverge(project, *RENAME, command=("log",))
    project.commit("Later", "#- later.py\n")
    project.git("rebase", "--onto", "theirs", "HEAD^")
    assert project.stemma("resolve").exit_code == 2


def test_outside_a_merge_the_error_says_how_to_start_one(project):
    project.commit("Only", "#- a.py\n")
    result = project.stemma("resolve")
    assert result.exit_code == 2
    assert "git merge --no-commit" in result.stderr


def test_the_safe_conflicts_of_a_file_are_resolved_beside_one_that_stays(project):
    base = "#- a.py\nimport os\n\n\ndef f():\n    pass\n\n\ndef g():\n    return 1\n"
    sides = (base.replace("os", f"os\nimport {m}").replace("1", n) for m, n in ("a2", "b3"))
    diverge(project, base, *sides)
    disputed = project.read("a.py").partition("def g")[2]
    result = project.stemma("resolve", "--apply")
    assert result.exit_code == 1
    assert "In `g`, ours changed `1` to `2`, and theirs changed `1` to `3`." in result.stdout
    top, _, rest = project.read("a.py").partition("def g")
    assert ("import a\nimport b\n" in top, "<<<" in top, rest) == (True, False, disputed)


def test_a_conflict_in_the_changelog_does_not_excuse_a_failing_test(project):
    base = "#- CHANGES.md\n-\n#- a.py\nLIMIT = 1\n"
    test = "#- test_a.py\nimport a\ndef test_limit(): assert a.LIMIT == 1\n"
    diverge(project, base, "#- CHANGES.md\no\n#- a.py\nLIMIT = 2\n", f"#- CHANGES.md\nt\n{test}")
    (refutation,) = project.stemma_json("resolve", *RUN)["refutations"]
    assert refutation["subject"] == "test_a.py::test_limit"


def test_what_there_was_no_time_for_is_unchecked_and_not_applied(project):
    diverge(project, *FEE)
    result = project.stemma("resolve", *RUN, "--budget", "0.01", "--apply")
    assert "1 function unchecked for lack of time; raise --budget: fee" in result.stdout
    assert (result.exit_code, "<<<<<<<" in project.read("fees.py")) == (1, True)


def test_the_budget_does_not_wait_for_the_index(project, monkeypatch):
    diverge(project, *RENAME)
    monkeypatch.setattr(Job, "wait_until", lambda *_: False)
    monkeypatch.delattr(Snapshot, "graph")
    assert "The call graph was not ready" in project.stemma("resolve", *RUN).stdout
