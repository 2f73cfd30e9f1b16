import sys
import venv

from tests.support.project import Project


def checks(project, *options):
    return {check["name"]: check for check in project.stemma_json("doctor", *options)["checks"]}


def test_a_sound_project_has_no_problem(project):
    project.commit("Start", "#- a.py\n")
    result = project.stemma("doctor", "--trust", "--python", sys.executable)
    assert result.exit_code == 0, result.stdout
    assert "1 commit in" in result.stdout
    assert "with pytest" in result.stdout


def test_an_untrusted_interpreter_is_not_started(project):
    project.commit("Start", "#- .venv/bin/python\n#!/bin/sh\ntouch started\n")
    (project.root / ".venv/bin/python").chmod(0o755)
    found = checks(project)
    assert not (project.root / "started").exists()
    assert "--trust" in found["interpreter"]["remedy"]
    assert "stemma trust" in found["trust"]["remedy"]


def test_each_problem_comes_with_its_remedy(project, monkeypatch, tmp_path):
    project.write("#- pyproject.toml\n[tool.stemma]\nexclud = []\n")
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setenv("STEMMA_CACHE_DIR", str(project.root / "pyproject.toml" / "cache"))
    options = "--trust", "--python", str(tmp_path / "bare")
    found = checks(project, *options)
    assert "git init" in found["history"]["remedy"]
    assert "Did you mean `exclude`?" in found["settings"]["detail"]
    assert "STEMMA_CACHE_DIR" in found["cache"]["remedy"]
    assert "has no pytest" in found["interpreter"]["detail"]
    assert project.stemma("doctor", *options).exit_code == 1


def test_a_shallow_clone_is_told_how_to_deepen(project):
    project.commit("One", "#- a.py\n")
    project.commit("Two", "#- b.py\n")
    project.git("fetch", "-q", "--depth=1", project.root.as_uri())
    assert "--unshallow" in checks(project)["history"]["remedy"]
    assert "--unshallow" in project.stemma("why", "a.py", "--at", "1999").stderr


def test_the_remedy_for_a_partial_clone_works(project, tmp_path):
    project.commit("One", "#- a.py\nold = 1")
    project.commit("Two", "#- a.py\nnew = 2")
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    clone.git(*checks(clone)["history"]["remedy"].split("`")[1].split()[1:])
    assert checks(clone)["history"]["status"] == "ok"


def test_missing_git_is_named(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install git" in checks(project)["git"]["remedy"]


def test_a_merge_driver_that_git_no_longer_uses_is_noticed(project):
    project.commit("Start", "#- a.py\n")
    project.stemma("install")
    assert checks(project)["merge driver"]["status"] == "ok"
    project.git("config", "--remove-section", "merge.stemma")
    assert "git merges without it" in checks(project)["merge driver"]["detail"]
