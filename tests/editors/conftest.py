import os
import sys
from pathlib import Path

import pytest

from tests.editors import shop


@pytest.fixture
def shop_project(project, own_folders, monkeypatch):
    """The shop with our environment active, and a home that has only what pipx puts there."""
    programs = Path(sys.executable).parent
    (own_folders / ".local/bin").mkdir(parents=True)
    (own_folders / ".local/bin/stemma").symlink_to(programs / "stemma")
    monkeypatch.setenv("HOME", str(own_folders))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    shop.build(project)
    return project
