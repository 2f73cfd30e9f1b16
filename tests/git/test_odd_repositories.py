import json
import os
import sys

import pytest

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.decisions.history import History
from stemma.git.repository import find_repository
from stemma.store.cache import Cache
from stemma.syntax.outline import Symbol
from tests.support.project import Project


@pytest.fixture
def commits(project):
    """Newest first."""
    made = [project.commit(f"Return {n}", f"#- a.py\ndef f(): return {n}") for n in (1, 2, 3)]
    return made[::-1]


def why(project, target="a.py::f", cwd="."):
    result = project.stemma("why", target, "--json", cwd=cwd)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def ids(answer):
    return [version["commit"] for version in answer["versions"]]


def clone(project, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.root.as_uri(), "../clone")
    return Project(project.root.parent / "clone")


def test_a_worktree_with_a_detached_head(project, commits):
    project.git("worktree", "add", "-q", "--detach", "../other", commits[1])
    assert ids(why(Project(project.root.parent / "other"))) == commits[1:]


def test_a_submodule_has_its_own_history(project, commits):
    outer = Project(project.root.parent / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../project", "lib.py")
    added = outer.commit("Add", "#- b.py\ndef g(): pass")
    assert ids(why(outer, "b.py::g")) == [added]
    assert ids(why(outer, cwd="lib.py")) == commits


def test_a_project_in_a_subfolder_keeps_what_came_before_it(project, commits):
    project.write("#- sub/pyproject.toml\n[tool.stemma]\n")
    project.git("mv", "a.py", "sub/a.py")
    moved = project.commit("Move")
    found = find_repository(project.root / "sub")
    history = History(found, moved, Cache(project.root.parent / "cache"), Workers())
    lineage = history.lineage(Symbol("a.py", "f"), Job())
    assert (lineage.origin.commit.id, lineage.origin.symbol.path) == (commits[-1], "../a.py")
    assert ids(why(project, cwd="sub")) == [moved, *commits]


def test_the_boundary_of_a_shallow_clone_is_no_origin(project, commits):
    shallow = clone(project, "--depth", "2")
    answer, before = why(shallow), shallow.snapshot().history
    assert (answer["origin"], ids(answer)) == (None, commits[:1])
    assert "git fetch --unshallow" in answer["notices"][0]
    assert "History is cut" in shallow.stemma("decisions", "patterns").stdout
    baseline = '{"version": 1, "findings": [{"path": "a.py", "rule": "r", "subject": "kept"}]}'
    shallow.write(f"#- .stemma/baseline.json\n{baseline}").stemma("check", "--accept")
    assert "kept" in shallow.read(".stemma/baseline.json")
    shallow.git("fetch", "-q", "--unshallow")
    assert (why(shallow)["origin"], why(shallow)["notices"]) == (commits[-1], [])
    assert shallow.snapshot().history is not before
    shallow.close()


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_says_that_history_is_cut_and_fetches_nothing(project, commits, filter):
    partial = clone(project, f"--filter={filter}")
    objects = partial.git("count-objects", "-v")
    answer = why(partial)
    assert (answer["origin"], partial.git("count-objects", "-v")) == (None, objects)
    remedy = answer["notices"][0].split("`")[1]
    assert remedy in partial.stemma("why", "f", "--at", "HEAD~").stderr
    partial.git(*remedy.split()[1:])
    assert ids(why(partial)) == commits


def test_makers_follow_the_mailmap(project, commits):
    assert why(project)["versions"][0]["maker"]["name"] == "author"
    project.write("#- .mailmap\nAuthor A <a@example.invalid> <author@example.invalid>\n")
    assert why(project)["versions"][0]["maker"] == {
        "name": "Author A",
        "email": "a@example.invalid",
    }


def test_revisions_that_blame_ignores_are_cosmetic(project, commits):
    project.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert why(project)["versions"][0]["change"] == "behaviour"
    project.write(f"#- .git-blame-ignore-revs\n# Reformat\n{commits[0]}\nnonsense\n{commits[2]}\n")
    assert [v["change"] for v in why(project)["versions"]] == ["cosmetic", "behaviour", "created"]


def test_the_users_configuration_does_not_change_the_log(project, commits):
    for setting in ("log.showRoot=false", "diff.renames=copies", "i18n.logOutputEncoding=UTF-16"):
        project.git("config", *setting.split("="))
    project.git("notes", "add", "-m", "A note")
    assert ids(why(project)) == commits


def test_messages_that_are_not_utf_8_or_are_empty(project, commits):
    tree, file = project.git("rev-parse", "HEAD^{tree}"), project.root.parent / "commit"
    people = b"author Ren\xe9 <r@example.invalid> 1 +0000\ncommitter c <c> 1 +0000"
    for message, summary in (b"Caf\xe9\n", "Café"), (b"", "(no message)"):
        file.write_bytes(b"tree %b\n%b\n\n%b" % (tree.encode(), people, message))
        project.git("reset", "-q", project.git("hash-object", "-w", "-t", "commit", str(file)))
        (version,) = why(project)["versions"]
        assert (version["summary"], version["maker"]["name"]) == (summary, "René")


def test_odd_file_names(project):
    names = ["-ä b [1].py"]
    if sys.platform == "linux":
        names += [':(top)"x"\n*.py', os.fsdecode(b"\xff.py")]
    (project.root / "a.py").write_text("def f(): return 'the same text'\n")
    origin, path = project.commit("Add"), project.root / "a.py"
    for name in names:
        path = path.rename(project.root / name)
        project.commit("Move")
        assert why(project, f"./{name}::f")["origin"] == origin
        assert project.stemma("why", f"./{name}::f").exit_code == 0


def test_terminal_escapes_stay_text(project):
    project.commit(
        "Add \x1b[31mred\n\nThis sets the \x1b]0;title\x07 of the window.", "#- a.py\nx = 1"
    )
    text = project.stemma("why", "a.py").stdout
    assert "red" in text and "of the window" in text
    assert "\x1b" not in text and "\x07" not in text


def test_without_history_the_error_says_what_to_do(project):
    project.write("#- a.py\ndef f(): pass")
    result = project.stemma("why", "f")
    assert result.exit_code == 2 and "git init" in result.stderr
    project.git("init")
    result = project.stemma("decisions", "patterns")
    assert result.exit_code == 2 and "no commits yet" in result.stderr
