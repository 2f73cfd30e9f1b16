import pytest

from stemma.core.job import Job
from stemma.features.conflict_history import causes, conflict_markdown
from stemma.features.conflicts import choices, conflict_findings, conflicts_in, safe_edit
from stemma.git.merging import operation, unmerged_paths
from stemma.merge import markers
from stemma.merge.wording import deed
from tests.support.merging import MIXED, SAFE, diverge, versions

MOVED = """
    #- base
    def fee():
        return 1


    def one():
        pass


    def two():
        pass
    #- ours
    def one():
        pass


    def two():
        pass


    def fee():
        return 1
    #- theirs
    def fee():
        return 2


    def one():
        pass


    def two():
        pass
    """


def read(project):
    return conflicts_in(project.snapshot(), "app.py", Job())


def start(project, kind, style):
    project.git("config", "merge.conflictStyle", style)
    if kind == "stash":
        project.git("switch", "-q", "topic")
        project.git("reset", "-q", "HEAD^")
        project.git("stash", "push", "-qm", "Their change")
        project.git("switch", "-q", "main")
        project.git("stash", "pop", check=False)
    elif kind == "rebase":
        project.git("rebase", "main", "topic", check=False)
    else:
        project.git(kind, "topic", check=False)


@pytest.mark.parametrize(
    ("kind", "style"),
    [("merge", "zdiff3"), ("rebase", "merge"), ("cherry-pick", "diff3"), ("stash", "merge")],
)
def test_each_operation_and_style(project, kind, style):
    diverge(project, MIXED)
    start(project, kind, style)
    conflicts, snapshot = read(project), project.snapshot()
    assert operation(snapshot.repository).kind == kind
    assert unmerged_paths(snapshot.repository) == ["app.py"]
    imports, rate = conflicts.sites
    assert (imports.is_safe, rate.is_safe) == (True, False)
    assert rate.texts == ("    return 19\n", "    return 20\n", "    return 16\n")
    (ours,), (theirs,) = causes(snapshot, "app.py", rate)
    assert (ours.subject, theirs.subject[-12:]) == ("Our change", "Their change")
    before, left, _ = markers.parse(safe_edit(conflicts).after.text)
    assert before.startswith("import os\nimport re\nimport sys\n\n\ndef rate():\n")
    assert left.text == rate.marked.text


def test_a_revert_is_explained_by_the_commit_that_it_undoes(project):
    texts = versions(MIXED)
    project.commit("Start", "#- app.py\n" + texts["theirs"])
    project.commit("To be undone", "#- app.py\n" + texts["base"])
    project.commit("Later", "#- app.py\n" + texts["ours"])
    project.git("revert", "HEAD^", check=False)
    conflicts, snapshot = read(project), project.snapshot()
    assert operation(snapshot.repository).kind == "revert"
    assert [site.is_safe for site in conflicts.sites] == [True, False]
    (ours,), (theirs,) = causes(snapshot, "app.py", conflicts.sites[1])
    assert (ours.subject, theirs.subject) == ("Later", "To be undone")


def test_the_hover_names_only_the_commits_that_touched_the_lines(project):
    texts = diverge(project, MIXED)
    project.commit("Rename [x](y)", "#- app.py\n" + texts["ours"].replace('"a"', '"b"'))
    project.commit("Raise *again*", "#- app.py\n" + project.read("app.py").replace("20", "21"))
    start(project, "merge", "merge")
    conflicts = read(project)
    found = causes(project.snapshot(), "app.py", conflicts.sites[1])
    assert [commit.subject for commit in found.ours] == ["Raise *again*", "Our change"]
    assert r"Raise \*again\*" in conflict_markdown(conflicts, conflicts.sites[1], found)


def test_what_the_user_resolved_is_kept(project):
    texts = diverge(project, MIXED)
    start(project, "merge", "merge")
    rate = read(project).sites[1].marked.text
    project.write("#- app.py\n" + project.read("app.py").replace(rate, "    return 18\n"))
    text = safe_edit(read(project)).after.text
    assert text == texts["ours"].replace("20", "18").replace("os\n", "os\nimport re\n")


def test_what_the_user_typed_between_the_markers_is_kept(project):
    diverge(project, SAFE)
    start(project, "merge", "merge")
    project.write("#- app.py\n" + project.read("app.py").replace("path, sep", "path, sep, walk"))
    conflicts = read(project)
    assert safe_edit(conflicts) is None
    offers = {fix.title: fix.edits[0].after.text for fix in choices(conflicts, conflicts.sites[0])}
    assert offers["Take theirs (topic)"] == "from os import path, sep, walk\n"


def test_an_edit_follows_a_move(project):
    texts = diverge(project, MOVED)
    start(project, "merge", "merge")
    assert safe_edit(read(project)).after.text == texts["ours"].replace("1", "2")


@pytest.mark.parametrize("has_copy", [True, False])
def test_an_edit_follows_a_move_after_the_user_has_typed(project, has_copy):
    texts = diverge(project, MOVED)
    start(project, "merge", "merge")
    if not has_copy:
        project.git("update-ref", "-d", "AUTO_MERGE")
    project.write("#- app.py\n" + project.read("app.py").replace("two", "three"))
    expected = texts["ours"].replace("1", "2").replace("two", "three")
    assert safe_edit(read(project)).after.text == expected


def test_line_ends_that_git_converted_are_kept(project):
    texts = diverge(project, SAFE)
    project.git("config", "core.autocrlf", "true")
    start(project, "merge", "merge")
    assert safe_edit(read(project)).after.text == texts["merged"].replace("\n", "\r\n")


def test_candidates_come_before_ours_theirs_and_both(project):
    project.write("""
        #- app.py
        <<<<<<< HEAD
        big = n >= 100
        ||||||| base
        big = n > 100
        =======
        big = n > 50
        >>>>>>> topic
        """)
    conflicts = read(project)
    assert safe_edit(conflicts) is None
    assert [fix.edits[0].after.text for fix in choices(conflicts, conflicts.sites[0])] == [
        "big = n >= 50\n",
        "big = n >= 100\n",
        "big = n > 50\n",
        "big = n >= 100\nbig = n > 50\n",
    ]


def test_without_a_base_nothing_is_called_safe(project):
    project.write("#- app.py\n<<<<<<< a\nimport os\n=======\nimport re\n>>>>>>> b\n")
    conflicts = read(project)
    assert safe_edit(conflicts) is None
    assert "hold the base" in next(conflict_findings(conflicts)).message
    assert len(list(choices(conflicts, conflicts.sites[0]))) == 3


def test_long_lines_are_quoted_where_they_differ():
    start = "context=None, partial=False, many=None, instance=None, "
    told = deed(f"{start}source=None):\nf(source)\n", f"{start}origin=None):\nf(origin)\n")
    assert told == "changed `source` to `origin`, and changed 1 more line"


def test_markers_in_a_string_are_no_conflict(project):
    project.write('#- app.py\nEXAMPLE = """\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n"""\n')
    assert read(project).sites == []


def test_markers_of_another_size_and_unclosed_ones_stay_text():
    inner = "<<<<<<<<< a\n1\n=========\n2\n>>>>>>>>> b\n"
    text = f"<<<<<<< lost\n<<<<<<< x\n3\n||||||| y\n{inner}=======\n4\n=======\n>>>>>>> z\n"
    before, marked = markers.parse(text)
    assert before == "<<<<<<< lost\n"
    assert (marked.base, marked.ours, marked.theirs) == (inner, "3\n", "4\n=======\n")
