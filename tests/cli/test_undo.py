import os

import pytest

from stemma.features.undo import apply_edits
from stemma.syntax.edits import FileEdit, StaleEdit, write_edits
from stemma.syntax.source import Source


def edit(project, path, old, new):
    snapshot = project.snapshot()
    source = snapshot.files.read(path)
    change = FileEdit(path, source, source.with_text(source.text.replace(old, new)))
    return apply_edits(snapshot, f"{old} to {new}", [change])


def test_edits_are_taken_back_in_turn_byte_for_byte(project):
    raw = "# coding: latin-1\r\nx = 'é1'\r\n".encode("latin-1")
    (project.root / "a.py").write_bytes(raw)
    project.commit("Start")
    edit(project, "a.py", "é1", "é2")
    edit(project, "a.py", "é2", "é3")
    assert project.git("status", "--short") == "M a.py"

    assert project.stemma("undo").exit_code == 0
    assert (project.root / "a.py").read_bytes() == raw.replace(b"\xe91", b"\xe92")
    last = project.stemma_json("undo")
    assert (project.root / "a.py").read_bytes() == raw
    assert "nothing to undo" in project.stemma("undo").stderr

    project.stemma("undo", last["id"])
    assert b"\xe92" in (project.root / "a.py").read_bytes()
    kinds = [entry["kind"] for entry in project.stemma_json("log")["entries"]]
    assert kinds == ["undo", "undo", "undo", "edit", "edit"]


def test_undo_refuses_once_the_file_has_changed(project):
    project.write("#- a.py\nx = 1\n")
    entry = edit(project, "a.py", "1", "2")
    project.write("#- a.py\nx = 2\ny = 3\n")
    result = project.stemma("undo")
    assert result.exit_code == 2
    assert "a.py has changed" in result.stderr
    assert project.read("a.py") == "x = 2\ny = 3\n"
    assert "-x = 1" in project.stemma("log", entry.id).stdout


def test_undo_removes_a_file_that_the_edit_created(project):
    apply_edits(project.snapshot(), "Add", [FileEdit("new.py", None, Source("x = 1\n"))])
    assert project.stemma_json("undo")["paths"] == ["new.py"]
    assert not (project.root / "new.py").exists()


@pytest.mark.parametrize("raw", [b"# coding: latin-1\nx = '\xe9'\n", b"\xef\xbb\xbfx = 1\r\n"])
def test_a_deleted_file_comes_back_as_it_was(project, raw):
    (file := project.root / "a.py").write_bytes(raw)
    file.chmod(0o755)
    apply_edits(project.snapshot(), "Delete", [FileEdit("a.py", Source.decode(raw), Source(""))])
    file.unlink()
    assert project.stemma("undo").exit_code == 0
    assert file.read_bytes() == raw
    assert os.access(file, os.X_OK)


def test_an_unknown_id_is_named(project):
    for command in ("undo", "log"):
        result = project.stemma(command, "beef")
        assert (result.exit_code, "`beef`" in result.stderr) == (2, True)


def test_an_edit_that_was_cut_short_is_taken_back(project, monkeypatch):
    project.write("#- a.py\nx = 1\n#- b.py\ny = 1\n")
    snapshot = project.snapshot()
    edits = [FileEdit(p, snapshot.files.read(p), Source("z = 2\n")) for p in ("a.py", "b.py")]

    def die_after_one(root, edits):
        write_edits(root, edits[:1])
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("stemma.features.undo.write_edits", die_after_one)
        apply_edits(snapshot, "Three files", [*edits, FileEdit("c.py", None, Source("z = 2\n"))])
    assert project.stemma_json("undo")["paths"] == ["a.py"]
    assert (project.read("a.py"), project.read("b.py")) == ("x = 1\n", "y = 1\n")


def test_an_edit_that_is_refused_is_not_logged(project):
    project.write("#- a.py\nx = 1\n")
    with pytest.raises(StaleEdit):
        apply_edits(project.snapshot(), "Late", [FileEdit("a.py", Source("old"), Source("new"))])
    assert project.stemma_json("log")["entries"] == []


def test_a_decision_is_taken_back(project):
    project.commit("Start", "#- a.py\ndef f(): ...\n")
    project.stemma("decide", "Keep it small", "f")
    assert project.stemma("undo").exit_code == 0
    assert project.git("status", "--short") == ""
