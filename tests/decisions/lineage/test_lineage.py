import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.decisions.history import History
from stemma.decisions.lineage.tracing import trace_batch
from stemma.features.lineage import lineage_of
from stemma.store.cache import Cache
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

LOAD = """\
def load(path, silent=False):
    if not os.path.exists(path):
        raise OSError("There is no " + path)
    with open(path) as file:
        return parse(file.read(), strict=True)
"""
SAVE = """\
def save(settings, target):
    for key in sorted(settings):
        target.write(key + "=" + quote(settings[key]))
"""


def lineage(project, target):
    return lineage_of(project.snapshot(), Symbol(*target.split("::")), Job())


def told(project, target):
    return [(v.commit.subject, v.change) for v in lineage(project, target).versions]


def in_class(name, code):
    return f"class {name}:\n{textwrap.indent(code, '    ')}"


def test_cosmetic_commits_are_told_from_behaviour(project):
    project.commit("Add", f"#- a.py\n{LOAD}")
    project.commit("Neighbour", f"#- a.py\n{SAVE}{LOAD}")
    lenient = LOAD.replace("True", "False")
    project.commit("Lenient", f"#- a.py\n{SAVE}{lenient}")
    project.commit("Types", f"#- a.py\n{SAVE}{lenient.replace('path,', 'path: str,')}")
    assert told(project, "a.py::load") == [
        ("Types", "cosmetic"),
        ("Lenient", "behaviour"),
        ("Add", "created"),
    ]
    assert [version.number for version in lineage(project, "a.py::load").versions] == [2, 2, 1]
    assert [subject for subject, _ in told(project, "a.py")] == [
        "Types",
        "Lenient",
        "Neighbour",
        "Add",
    ]


def test_it_follows_renames_and_moves_from_python_2(project):
    python_2 = LOAD.replace('raise OSError("There is no " + path)', 'print "There is no", path')
    project.commit("Add", f"#- a.py\n{python_2.replace('load', 'read_env')}{SAVE}")
    project.commit("Rename", f"#- a.py\n{LOAD}{SAVE}")
    project.commit("To a class", f"#- a.py\n{SAVE}\n#- b.py\n{in_class('Old', LOAD)}")
    project.commit("Rename the class", f"#- b.py\n{in_class('Config', LOAD)}")
    project.git("mv", "b.py", "c.py")
    project.commit("Move the file")
    found = lineage(project, "c.py::Config.load")
    assert [(v.change, str(v.symbol)) for v in found.versions] == [
        ("moved", "c.py::Config.load"),
        ("moved", "b.py::Config.load"),
        ("moved", "b.py::Old.load"),
        ("behaviour", "a.py::load"),
        ("created", "a.py::read_env"),
    ]
    assert lineage(project, "c.py::Config").origin.symbol == Symbol("b.py", "Old")
    assert lineage(project, "c.py").versions[0].former == Symbol("b.py")
    history, job = project.snapshot().history, Job()
    fate = history.fate(Symbol("a.py", "read_env"), job)
    assert (fate.commit.subject, fate.successor) == ("Rename", Symbol("c.py", "Config.load"))
    assert history.path_fate("b.py", job).successor == Symbol("c.py")
    assert history.fate(Symbol("a.py", "save"), job) is None


def test_a_move_may_remove_first_or_copy_first(project):
    project.commit("Add", f"#- a.py\n{LOAD}{SAVE}")
    project.commit("Remove load, copy save", f"#- a.py\n{SAVE}\n#- c.py\n{SAVE}")
    project.commit("Put load back, remove save", f"#- a.py\n\n#- b.py\n{LOAD}")
    history = project.snapshot().history
    for path, name in ("b.py", "load"), ("c.py", "save"):
        assert lineage(project, f"{path}::{name}").origin.commit.subject == "Add"
        assert history.fate(Symbol("a.py", name), Job()).successor == Symbol(path, name)


def test_a_copy_or_a_replacement_is_new(project):
    project.commit("Add", f"#- a.py\n{LOAD}")
    project.commit("Copy", f"#- b.py\n{LOAD}")
    assert told(project, "b.py::load") == [("Copy", "created")]
    project.commit("Replace", f"#- a.py\n{SAVE}", author="Author B")
    assert told(project, "a.py::save") == [("Replace", "created")]
    assert project.snapshot().history.fate(Symbol("a.py", "load"), Job()).successor is None


def test_an_empty_class_is_renamed_only_if_it_means_the_same(project):
    for name, meaning in (
        ("Auth", "Wrong password."),
        ("Login", "Wrong password."),
        ("Logic", "A bug."),
    ):
        project.commit(name, f"#- a.py\nclass {name}FailedError(Error):\n    '{meaning}'")
        origin = lineage(project, f"a.py::{name}FailedError").origin
        assert origin.commit.subject == name.replace("Login", "Auth")


def test_a_whole_body_takes_its_past_along_and_a_part_names_its_source(project):
    project.commit("Add", f"#- a.py\n{LOAD}{SAVE}{LOAD.split(':', 1)[1].replace('path', 'p')}")
    wrappers = "def load(path): return read(path)\n" + SAVE + "    check(p)\n"
    helper = "def check(p):" + LOAD.split(":", 1)[1].replace("path", "p")
    project.commit("Split", f"#- a.py\n{LOAD.replace('load', 'read')}{wrappers}{helper}")
    assert lineage(project, "a.py::read").origin.symbol == Symbol("a.py", "load")
    assert lineage(project, "a.py::check").origin.details == ("taken from `save`",)


def test_both_sides_of_a_merge_count_even_across_a_move(project):
    project.commit("Add", f"#- a.py\n{LOAD}{SAVE}")
    project.git("checkout", "-qb", "stable")
    project.commit("Lenient", f"#- a.py\n{LOAD.replace('True', 'False')}{SAVE}")
    project.git("checkout", "-q", "main")
    project.commit("Silent", f"#- a.py\n{LOAD.replace('=False', '=None')}{SAVE}")
    project.git("mv", "a.py", "b.py")
    project.commit("Move")
    project.git("merge", "-q", "--no-commit", "stable")
    project.commit("Merge", f"#- b.py\n{project.read('b.py').replace('sorted', 'list')}")
    assert [subject for subject, _ in told(project, "b.py::load")] == [
        "Move",
        "Silent",
        "Lenient",
        "Add",
    ]
    assert told(project, "b.py::save")[0] == ("Merge", "behaviour")


def test_a_revert_is_recognised_by_its_message_or_its_code(project):
    project.commit("Add", f"#- a.py\n{LOAD}")
    tried = project.commit("Be lenient", f"#- a.py\n{LOAD.replace('True', 'False')}")
    project.commit("Go back to strict parsing", f"#- a.py\n{LOAD}")
    second = project.commit("Use bytes", f"#- a.py\n{LOAD.replace('open(path', 'open(path, 1')}")
    project.commit(f"Text\n\nThis reverts commit {second}.", f"#- a.py\n{LOAD}    close()\n")
    reverts = lineage(project, "a.py::load").reverts
    assert [(r.tried.commit.id, r.undone.commit.subject) for r in reverts] == [
        (second, "Text"),
        (tried, "Go back to strict parsing"),
    ]


def test_scope_and_details_tell_what_callers_see(project):
    project.commit("Add", "#- a.py\ndef f(a, b=1): return a")
    project.commit("Body", "#- a.py\ndef f(a, b=1): return b")
    project.commit("Interface", "#- a.py\ndef f(c, b=2): raise KeyError")
    interface, inside, _ = lineage(project, "a.py::f").versions
    assert (inside.scope, inside.details, interface.scope) == ("local", (), "module")
    assert interface.details == (
        "adds `c` and removes `a`",
        "`b` defaults to `2`",
        "raises `KeyError`",
    )


def test_it_follows_commits_checkouts_and_rewrites(project):
    first = project.commit("Add", f"#- a.py\n{LOAD}")
    assert len(told(project, "a.py::load")) == 1
    project.commit("Lenient", f"#- a.py\n{LOAD.replace('True', 'False')}")
    assert told(project, "a.py::load")[0] == ("Lenient", "behaviour")
    project.git("commit", "-q", "--amend", "-m", "Reworded")
    assert [subject for subject, _ in told(project, "a.py::load")] == ["Reworded", "Add"]
    project.git("checkout", "-q", "--detach", first)
    assert told(project, "a.py::load") == [("Add", "created")]


def test_unsaved_and_uncommitted_edits_do_not_confuse_it(project):
    project.commit("Add", f"#- a.py\n{LOAD}\n#- b.py\n{SAVE}")
    project.git("mv", "b.py", "c.py")
    edited = f"def fresh(): return 1\n{LOAD.replace('load', 'read').replace('True', 'None')}x = ("
    project.workspace.set_buffer("a.py", Source(edited))
    assert lineage(project, "a.py::read").symbol == Symbol("a.py", "load")
    assert lineage(project, "c.py::save").symbol == Symbol("b.py", "save")
    assert lineage(project, "a.py::fresh") is None


def test_many_lineages_at_once_are_those_found_one_by_one(project, monkeypatch, tmp_path):
    def module(changed):
        return "".join(f"def f{n}(): return {n % changed}\n" for n in range(30))

    for changed in (30, 20, 7):
        project.commit(f"Modulo {changed}", f"#- a.py\n{module(changed)}")
    symbols, history = [Symbol("a.py", f"f{n}") for n in range(30)], project.snapshot().history
    together = history.lineages(symbols, Job())
    alone = History(history.repository, history.head, Cache(tmp_path / "other"), Workers())
    assert [len(together[symbol].versions) for symbol in symbols[::10]] == [1, 2, 3]
    assert all(alone.lineage(symbol, Job()) == together[symbol] for symbol in symbols[::5])


def test_lines_and_files_know_their_commits(project):
    project.commit("One", "#- old/notes.md\nfirst line\nsecond line\nthird line\n")
    project.commit("Two", "#- old/notes.md\nfirst line\nanother line\nthird line\n")
    project.git("mv", "old", "new")
    project.commit("Move")
    project.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    history, job = project.snapshot().history, Job()
    unsaved = Source("typed\nfirst line\nanother line\nthird line")
    commits = history.line_commits("new/notes.md", unsaved, job)
    assert [commit and commit.subject for commit in commits] == [None, "One", "Two", "One"]
    assert history.path_fate("old/", job).successor == Symbol("new")


def test_a_change_that_two_branches_made_is_told_once(project):
    lenient = LOAD.replace("True", "False")
    project.commit("Add", f"#- a.py\n{LOAD}")
    project.git("checkout", "-qb", "stable")
    project.commit("Lenient", f"#- a.py\n{lenient}")
    project.commit("Silent", f"#- a.py\n{lenient.replace('silent=False', 'silent=None')}")
    project.git("checkout", "-q", "main")
    project.commit("Lenient here too", f"#- a.py\n{lenient}")
    project.commit("Comment", f"#- a.py\n{lenient}    # Done.\n")
    project.git("merge", "-q", "--no-commit", "-s", "ours", "stable")
    project.commit("Merge", f"#- a.py\n{project.read('a.py').replace('t=False):', 't=None):')}")
    subjects = [version.commit.subject for version in lineage(project, "a.py::load").decisions]
    assert subjects == ["Silent", "Lenient", "Add"]


def test_the_origin_lies_behind_a_copy_from_another_branch(project):
    project.commit("Start", f"#- a.py\n{SAVE}")
    project.git("checkout", "-qb", "topic")
    project.commit("Add", f"#- a.py\n{SAVE}{LOAD}")
    project.git("checkout", "-q", "main")
    project.commit("Catch up with topic", f"#- a.py\n# Settings.\n{SAVE}{LOAD}")
    project.git("merge", "-q", "topic", "-m", "Merge", "-s", "ours")
    assert lineage(project, "a.py::load").origin.commit.subject == "Add"


def test_a_rewrite_keeps_its_past_if_it_takes_over_the_calls(project):
    rewritten = (
        "def fetch(path):\n    with open(path) as file:\n        return dict(map(pair, file))\n"
    )
    for name, code in ("load", LOAD), ("fetch", rewritten):
        caller = f"def main(): return {name}('x')"
        project.commit(name, f"#- a.py\n{code}{caller}\n#- b.py\n{code.replace(name, name + '2')}")
    assert lineage(project, "a.py::fetch").origin.commit.subject == "load"
    assert lineage(project, "b.py::fetch2").origin.commit.subject == "fetch"


def test_a_function_does_not_descend_from_the_one_inside_it(project):
    inner = textwrap.indent(LOAD, "    ")
    project.commit("Add", f"#- a.py\ndef loader():\n{inner}    return load")
    renamed = f"def make():\n{inner}    return load\ndef loader(): return make()"
    project.commit("Rename", f"#- a.py\n{renamed}")
    assert lineage(project, "a.py::make").origin.symbol.qualname == "loader"


def test_two_threads_do_not_read_one_file_twice(project):
    class Counting(Workers):
        def submit(self, function, argument):
            submitted.append(function)
            return super().submit(function, argument)

    project.commit("Add", "#- a.py\n" + "".join(f"def f{n}(): return {n}\n" for n in range(30)))
    known, submitted = project.snapshot(), []
    history = History(known.repository, known.history.head, known.cache, Counting())
    symbols = [Symbol("a.py", f"f{n}") for n in range(30)]
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda _: history.lineages(symbols, Job()), range(2))
    assert (len(first), first, submitted.count(trace_batch)) == (30, second, 1)


@pytest.mark.parametrize("path", ["a.py", "moved.py"])
def test_a_merge_does_not_take_what_one_side_removed_for_the_past_of_what_it_added(project, path):
    fetch = "def fetch(path):\n    with open(path) as file:\n        return dict(map(pair, file))\n"
    project.commit("Add load", f"#- a.py\n{LOAD}def main(): return load('x')")
    project.git("checkout", "-qb", "topic")
    project.commit("Drop load", "#- a.py\ndef main(): return 1", author="Author B")
    project.commit("Add fetch", f"#- a.py\n{fetch}def main(): return fetch('x')")
    project.git("checkout", "-q", "main")
    (project.root / "a.py").rename(project.root / path)
    project.commit("Elsewhere", "#- b.py\n")
    project.git("merge", "-q", "--no-commit", "topic")
    project.commit("Merge", f"#- {path}\n{project.read(path).replace('pair', 'couple')}")
    assert lineage(project, f"{path}::fetch").origin.commit.subject == "Add fetch"


def test_a_tiny_constructor_does_not_descend_from_that_of_an_unrelated_class(project):
    init = "def __init__(self, body):\n    self.body = body\n"
    project.commit("Add", f"#- a.py\n{in_class('Plain', init + LOAD)}")
    project.commit("Replace", f"#- a.py\n#- b.py\n{in_class('Reply', init + SAVE)}")
    assert told(project, "b.py::Reply.__init__") == [("Replace", "created")]
