import subprocess

import pytest

from stemma.core.errors import StemmaError
from stemma.syntax.edits import FileEdit, StaleEdit, write_edits
from stemma.syntax.files import read_source
from stemma.syntax.source import Source


def edit_of(project, path, text):
    before = read_source(project.root / path)
    return FileEdit(path, before, before.with_text(text))


def test_nothing_is_written_if_one_file_has_changed(project):
    project.write("#- a.py\na = 1\n#- b.py\nb = 1\n")
    edits = [edit_of(project, "a.py", "a = 2\n"), edit_of(project, "b.py", "b = 2\n")]
    project.write("#- b.py\nb = 3\n")
    with pytest.raises(StaleEdit, match=r"b\.py changed"):
        write_edits(project.root, edits)
    assert (project.read("a.py"), project.read("b.py")) == ("a = 1\n", "b = 3\n")


def test_a_file_keeps_its_encoding_and_permissions(project):
    file = project.root / "a.py"
    file.write_bytes(b"# coding: latin-1\n")
    file.chmod(0o751)
    mode = file.stat().st_mode
    write_edits(project.root, [edit_of(project, "a.py", "# coding: latin-1\né = 1\n")])
    assert (file.read_bytes(), file.stat().st_mode) == (b"# coding: latin-1\n\xe9 = 1\n", mode)
    with pytest.raises(StemmaError, match="cannot hold"):
        write_edits(project.root, [edit_of(project, "a.py", "€")])


def test_git_applies_the_diff(project):
    project.commit("Start", "#- a.py\na = 1\nb = 1")
    diff = edit_of(project, "a.py", "a = 2\nb = 1\nc = 1").diff()
    subprocess.run(["git", "apply"], cwd=project.root, input=diff.encode(), check=True)
    assert project.read("a.py") == "a = 2\nb = 1\nc = 1"


def test_a_file_that_cannot_be_read_is_not_overwritten_as_if_it_were_empty(project):
    (project.root / "a.py").write_bytes(b"precious = 1\n\0")
    with pytest.raises(StemmaError, match="binary"):
        write_edits(project.root, [edit_of(project, "a.py", "a = 1\n")])
    assert project.read("a.py") == "precious = 1\n\0"


def test_a_write_that_fails_takes_back_those_before_it(project):
    project.write("#- a.py\na = 1\r\n#- taken\n")
    created = [FileEdit(path, None, Source("b = 1\n")) for path in ("b.py", "taken/c.py")]
    with pytest.raises(OSError, match="taken"):
        write_edits(project.root, [edit_of(project, "a.py", "a = 2\n"), *created])
    assert project.read("a.py") == "a = 1\r\n"
    assert not (project.root / "b.py").exists()
