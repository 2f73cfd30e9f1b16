import os

import pytest

from tests.support.editor import Editor
from tests.support.project import Project


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's cache, settings, trust and git configuration."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)  # Starting a worker process sets it.
    for name, value in {
        "STEMMA_CACHE_DIR": home / "cache",
        "XDG_CONFIG_HOME": home / "config",
        "XDG_STATE_HOME": home / "state",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": home / "local",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "author",
        "GIT_AUTHOR_EMAIL": "author@example.invalid",
        "GIT_COMMITTER_NAME": "committer",
        "GIT_COMMITTER_EMAIL": "committer@example.invalid",
    }.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path.resolve() / "project")
    yield project
    project.close()


@pytest.fixture
async def editor(project):
    """An editor on `project`. Its server starts at the first `open`, or at `start`."""
    editor = Editor(project)
    yield editor
    await editor.stop()
