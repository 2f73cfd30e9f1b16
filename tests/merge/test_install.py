import sys

import pytest

from stemma.git import driver
from stemma.git.repository import find_repository
from tests.support.merging import MIXED, SAFE, diverge


@pytest.mark.parametrize("verb", ["merge", "rebase", "cherry-pick"])
def test_git_finishes_with_the_driver(project, verb):
    texts = diverge(project, SAFE)
    assert project.stemma_json("install")["installed"]
    project.git(verb, "topic", env={"GIT_EDITOR": "true"})
    assert project.read("app.py") == texts["merged"]
    assert project.git("status", "--porcelain") == ""


def test_what_remains_has_gits_labels_size_and_style(project):
    project.write("#- .gitattributes\n*.py conflict-marker-size=11\n")
    diverge(project, MIXED, "it's a $name.py")
    project.stemma("install")
    project.git("-c", "merge.conflictStyle=diff3", "merge", "topic", check=False)
    text = project.read("it's a $name.py")
    assert text.startswith("import os\nimport re\nimport sys\n")
    assert "<<<<<<<<<<< HEAD\n    return 20\n||||||||||| " in text
    assert "    return 16\n>>>>>>>>>>> topic\n" in text
    assert project.git("status", "--porcelain").startswith("UU")


@pytest.mark.parametrize(
    "program",
    [["/no/such 100%/python"], [sys.executable, "-m", "no_such"], ["sh", "-c", "kill -9 $$"]],
    ids=["gone", "uninstalled", "killed"],
)
def test_git_merges_by_itself_if_stemma_fails(project, program):
    project.commit("Start", "#- clean.py\na = 1\n\n\nb = 1\n#- app.py\nx = 1\n")
    project.git("switch", "-qc", "topic")
    project.commit("Theirs", "#- clean.py\na = 2\n\n\nb = 1\n#- app.py\nx = 2\n")
    project.git("switch", "-q", "main")
    project.commit("Ours", "#- clean.py\na = 1\n\n\nb = 2\n#- app.py\nx = 3\n")
    driver.install(find_repository(project.root), program)
    project.git("merge", "topic", check=False)
    assert project.read("clean.py") == "a = 2\n\n\nb = 2\n"
    assert project.read("app.py") == "<<<<<<< HEAD\nx = 3\n=======\nx = 2\n>>>>>>> topic\n"
    assert project.git("status", "--porcelain") == "UU app.py\nM  clean.py"


def test_a_folder_named_stemma_is_not_run(project):
    project.write("#- stemma/__init__.py\nopen('ran', 'w')\n#- stemma/__main__.py\n")
    texts = diverge(project, SAFE)
    project.stemma("install")
    project.git("merge", "--no-edit", "topic")
    assert project.read("app.py") == texts["merged"]
    assert not (project.root / "ran").exists()


def test_removal_leaves_the_clone_as_it_was(project):
    diverge(project, SAFE)
    project.write("#- .git/info/attributes\n*.bin binary\n")
    before = project.read(".git/config")
    project.stemma("install")
    project.stemma("install")
    assert project.read(".git/info/attributes").count("*.py merge=stemma") == 1
    assert not project.stemma_json("install", "--remove")["installed"]
    assert project.stemma("install", "--remove").exit_code == 0
    assert project.read(".git/config") == before
    assert project.read(".git/info/attributes") == "*.bin binary\n"


def test_a_stale_driver_is_noticed(project):
    project.commit("Start", "#- app.py\n")
    repository = find_repository(project.root)
    assert driver.staleness(repository) is None
    driver.install(repository, ["/gone/python"])
    assert "another copy" in driver.staleness(repository)
    driver.install(repository)
    assert driver.staleness(repository) is None
    project.git("config", "--remove-section", "merge.stemma")
    assert "missing from `.git/config`" in driver.staleness(repository)


def test_the_projects_own_choice_for_a_file_stands(project):
    project.commit("Start", "#- .gitattributes\ngen*.py merge=union\n#- gen [1].py\n#- app.py\n")
    project.stemma("install")
    assert project.git("check-attr", "merge", "gen [1].py", "app.py").splitlines() == [
        "gen [1].py: merge: union",
        "app.py: merge: stemma",
    ]


def test_outside_a_repository_the_error_says_so(project):
    result = project.stemma("install")
    assert result.exit_code == 2
    assert "not in a git repository" in result.stderr
