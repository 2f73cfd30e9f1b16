import pytest

from stemma.core.errors import StemmaError
from stemma.syntax.source import Source
from stemma.workspace.scan import find_root

TREE = """
    #- pyproject.toml
    [tool.stemma]
    exclude = ["vendor"]
    #- app/main.py
    #- vendor/lib.py
    #- any-name/pyvenv.cfg
    #- any-name/lib/six.py
"""


@pytest.mark.parametrize("with_git", [True, False])
def test_environments_excluded_files_and_links_are_not_source(project, with_git):
    project.write(TREE)
    (project.root / "app/loop").symlink_to(project.root)
    (project.root / "app/dangling.py").symlink_to("nowhere")
    if with_git:
        project.commit("Start")
    assert project.snapshot().files.python_paths == ("app/main.py",)


def test_an_ignored_file_stays_out_while_it_is_open_and_a_new_one_comes_in(project):
    project.commit("Start", "#- .gitignore\nbuilt.py\n#- built.py\n")
    project.workspace.set_buffer("built.py", Source("x = 1"))
    project.workspace.set_buffer("new.py", Source("x = 1"))
    assert project.snapshot().files.python_paths == ("new.py",)


def test_a_snapshot_keeps_its_answer(project):
    first = project.write("#- a.py\nx = 1\n").snapshot()
    assert first.files.read("a.py").text == "x = 1\n"
    project.write("#- a.py\nx = 22\n")
    second = project.snapshot()
    project.workspace.set_buffer("a.py", Source("x = 3\n"))
    texts = [s.files.read("a.py").text for s in (first, second, project.snapshot())]
    assert texts == ["x = 1\n", "x = 22\n", "x = 3\n"]


def test_missing_history_names_its_cause(project, monkeypatch):
    with pytest.raises(StemmaError, match="not in a git repository"):
        project.snapshot().require_history()
    project.git("init")
    with pytest.raises(StemmaError, match="no commits yet"):
        project.snapshot().require_history()
    project.commit("Start", "#- a.py\n")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(StemmaError, match="Git was not found"):
        project.snapshot().require_history()
    assert project.snapshot().files.python_paths == ("a.py",)


def test_the_root_is_the_repository_unless_a_folder_claims_it(project):
    project.commit("Start", "#- a/b/x.py\n#- c/pyproject.toml\n[tool.stemma]\n#- c/d/x.py\n")
    assert find_root(project.root / "a/b") == project.root
    assert find_root(project.root / "c/d") == project.root / "c"


def test_opening_a_repository_runs_none_of_its_programs(project, tmp_path):
    project.commit("Start", "#- a.py\n")
    project.git("config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    project.snapshot()
    assert not (tmp_path / "ran").exists()
    project.git("status")
    assert (tmp_path / "ran").exists()
