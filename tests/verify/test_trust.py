import os
import sys
import venv

import pytest

from stemma.core.errors import StemmaError
from stemma.core.folders import state_folder
from stemma.verify.interpreter import find_interpreter
from stemma.verify.trust import Trust, Untrusted, is_trusted, require_trust
from tests.support.programs import program


def test_trust_is_given_and_taken_for_exactly_one_workspace(project):
    project.commit("Start", "#- docs/conf.py\n#- pyproject.toml\n[tool.stemma]\ntrust = true\n")
    with pytest.raises(Untrusted):
        require_trust(project.root)
    assert require_trust(project.root, for_this_run=True) and not is_trusted(project.root)

    project.stemma("trust", cwd="docs")
    assert project.stemma_json("trust", "--list") == {"trusted": [str(project.root)]}
    assert is_trusted(project.root) and not is_trusted(project.root / "docs")
    assert project.git("status", "--porcelain", "--ignored") == ""

    assert project.stemma_json("trust", "--revoke") == {"trusted": []}
    assert not is_trusted(project.root)


@pytest.mark.parametrize("damage", [lambda t: t[:-5], lambda t: t.replace(": 1,", ": 2,")])
def test_a_damaged_or_newer_grant_grants_nothing(project, damage):
    project.stemma("trust")
    (grant,) = (state_folder() / "trust").iterdir()
    grant.write_text(damage(grant.read_text()))
    assert not is_trusted(project.root)


def test_the_projects_environment_comes_before_an_active_one(project, tmp_path, monkeypatch):
    monkeypatch.delenv("UV_PROJECT_ENVIRONMENT", raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    for folder in (tmp_path / "active", project.root / "venv"):
        venv.create(folder, symlinks=os.name != "nt")
        assert find_interpreter(Trust(project.root)).executable.is_relative_to(folder)
    named = find_interpreter(Trust(project.root), str(tmp_path / "active"))
    assert named.executable.is_relative_to(tmp_path / "active")
    assert named.version == sys.version_info[:3]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "There is no Python interpreter at `fake`"),
        ("echo broken >&2", "is not a working Python: broken"),
        ("""echo 'stemma-probe {"version": [3, 8, 0]}'""", "is Python 3.8, and running code needs"),
    ],
)
def test_an_unfit_interpreter_is_named_with_the_remedy(project, script, message):
    if script:
        project.write(f"#- fake\n#!{program('sh')}\n{script}\n")
        (project.root / "fake").chmod(0o755)
    with pytest.raises(StemmaError, match=message) as failure:
        find_interpreter(Trust(project.root), "fake")
    assert "--python" in failure.value.fix
