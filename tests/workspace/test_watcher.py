import shutil
import threading

import pytest

from stemma.workspace.watcher import Watcher


@pytest.fixture
def seen(project):
    """Waits until the watcher alone has made something true of the snapshot."""
    project.commit("Start", "#- app/a.py\nx = 1\n")
    project.snapshot()
    changed = threading.Event()
    watcher = Watcher(project.workspace, changed.set)

    def seen(condition):
        while not condition(project.workspace.snapshot()):
            assert changed.wait(60)
            changed.clear()
        return True

    watcher.start()
    yield seen
    watcher.stop()


def test_files_folders_and_commits_are_followed(project, seen):
    project.write("#- app/new/deep/b.py\n")
    assert seen(lambda now: "app/new/deep/b.py" in now.files)
    project.write("#- app/new/deep/b.py\ny = 2\n")
    assert seen(lambda now: now.files.disk["app/new/deep/b.py"][0] == len("y = 2\n"))
    head = project.commit("Add b")
    assert seen(lambda now: now.history.head == head)
    shutil.rmtree(project.root / "app/new")
    assert seen(lambda now: now.files.python_paths == ("app/a.py",))
    project.write("#- .gitignore\n#- built.py\n")
    assert seen(lambda now: "built.py" in now.files)
    project.write("#- .gitignore\nbuilt.py\n")
    assert seen(lambda now: "built.py" not in now.files)


def test_a_refresh_that_fails_is_reported_and_the_watching_goes_on(project, monkeypatch, caplog):
    project.commit("Start", "#- a.py\n")
    project.snapshot()
    failed, changed, refresh = threading.Event(), threading.Event(), project.workspace.refresh

    def fail_once(paths):
        if failed.is_set():
            return refresh(paths)
        failed.set()
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(project.workspace, "refresh", fail_once)
    watcher = Watcher(project.workspace, changed.set)
    watcher.start()
    try:
        assert failed.wait(60)
        project.write("#- b.py\n")
        assert changed.wait(60)
    finally:
        watcher.stop()
    assert "Input/output error" in caplog.text
    assert "cannot be watched" not in caplog.text
