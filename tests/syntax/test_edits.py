import subprocess

import pytest

from stemma.core.errors import StemmaError
from stemma.syntax.edits import FileEdit, StaleEdit, write_edits
from stemma.syntax.files import read_source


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
