import errno
import os
import shutil

import pytest

from stemma.core.errors import StemmaError
from stemma.verify.sandbox import files
from tests.support.programs import require


def copied(project, tmp_path):
    files.copy_project(project.root, copy := tmp_path / "scratch/project")
    return sorted(str(p.relative_to(copy)) for p in copy.rglob("*") if not p.is_dir())


def failing_on(name, error, monkeypatch):
    def copy_file(source, target, real=shutil.copyfile, **how):
        if os.path.basename(source) == name:
            raise OSError(error, os.strerror(error))
        return real(source, target, **how)

    monkeypatch.setattr(shutil, "copyfile", copy_file)


@pytest.mark.parametrize("error", [errno.ENOENT, errno.EACCES])
def test_a_file_that_vanishes_or_is_unreadable_is_left_out(project, tmp_path, monkeypatch, error):
    project.write("#- shop.py\n#- swap.tmp\n")
    failing_on("swap.tmp", error, monkeypatch)
    assert copied(project, tmp_path) == ["shop.py"]


def test_a_full_disk_is_named(project, tmp_path, monkeypatch):
    project.write("#- shop.py\n")
    failing_on("shop.py", errno.ENOSPC, monkeypatch)
    with pytest.raises(StemmaError, match="No space left"):
        copied(project, tmp_path)


def test_links_stay_in_the_copy_and_special_files_stay_out(project, tmp_path):
    require(os.name == "posix", "links and named pipes")
    project.write("#- shop.py\n")
    (outside := tmp_path / "outside.txt").write_text("kept")
    os.mkfifo(project.root / "pipe")
    (project.root / "inside").symlink_to(project.root / "shop.py")
    (project.root / "outside").symlink_to(os.path.relpath(outside, project.root))
    (project.root / "loop").symlink_to("loop")
    assert copied(project, tmp_path) == ["inside", "loop", "outside", "shop.py"]
    copy = tmp_path / "scratch/project"
    assert (copy / "inside").resolve() == (copy / "shop.py").resolve()
    assert (copy / "outside").read_text() == "kept"


def test_only_a_huge_ignored_folder_is_left_out(project, tmp_path):
    project.commit("Start", "#- .gitignore\nbuild/\ndumps/\n")
    project.write("#- build/fast.so\n#- dumps/all.sql\n")
    os.truncate(project.root / "dumps/all.sql", 101 << 20)  # A hole.
    assert copied(project, tmp_path) == [".gitignore", "build/fast.so"]
