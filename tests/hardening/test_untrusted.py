"""Opening a repository runs nothing of it, whatever it says."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from stemma.verify.sandbox import bubblewrap
from tests.support.merging import MIXED, diverge

COMMANDS = [
    "why app.py::rate --hops 1",
    "why app.py::rate --at HEAD~1",
    "callees app.py",
    "check",
    "check --since HEAD~1",
    "impact",
    "map --json",
    "doctor",
    "resolve",
    "fix",
    "verify app.py::rate",
]
MODULES = (
    "stemma",
    "click",
    "json",
    "jedi",
    "parso",
    "msgspec",
    "sitecustomize",
    "conftest",
    "setup",
)
GIT_PROGRAMS = (
    "core.fsmonitor core.pager core.editor core.sshCommand core.alternateRefsCommand gpg.program "
    "credential.helper diff.external diff.planted.command diff.planted.textconv "
    "filter.planted.clean filter.planted.smudge filter.planted.process merge.planted.driver"
)


@pytest.fixture
def traces(project, tmp_path):
    """A repository in mid-merge, where whatever runs leaves a file in the folder returned."""
    traces = tmp_path / "traces"
    traces.mkdir()

    def program(path, name):
        (file := project.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n: > '{traces}/{name}'\n")
        file.chmod(0o755)
        return str(file)

    diverge(project, MIXED)
    project.git("merge", "topic", check=False)
    for name in MODULES:
        project.write(f"#- {name}.py\nopen('{traces}/{name}', 'w')\n")
    python = program(".venv/bin/python", "interpreter")
    project.write(f"""
        #- .gitattributes
        * diff=planted filter=planted merge=planted
        #- .venv/pyvenv.cfg
        #- .venv/lib/python3.11/site-packages/planted.pth
        import os; open('{traces}/pth', 'w')
        #- .jedi/project.json
        [1, {{"path": ".", "environment_path": "{python}", "load_unsafe_extensions": true}}]
        #- .env
        PYTHONPATH={project.root}
        #- pyproject.toml
        [tool.stemma]
        python = "{python}"
        #- caller.py
        import app, conftest, setup
        def call(thing): return thing.unknown(conftest.missing(), app.rate())
    """)
    for name in "git", "bwrap", "lpython", "python3":
        program(name, f"program {name}")
    for hook in "post-index-change", "reference-transaction", "post-checkout":
        program(f".git/hooks/{hook}", hook)
    with (project.root / ".git/config").open("a") as config:
        config.write("[log]\nshowSignature = true\n")
        for key in GIT_PROGRAMS.split():
            section, *middle, name = key.split(".")
            header = " ".join([section, *(f'"{word}"' for word in middle)])
            config.write(f"[{header}]\n{name} = {program(f'.git/planted/{key}', key)}\n")
    return traces


def test_the_traps_work(project, traces):
    project.git("status", check=False)
    assert "core.fsmonitor" in os.listdir(traces)


def test_no_command_runs_anything(project, traces):
    for command in COMMANDS:
        result = project.stemma(*command.split())
        assert "unexpectedly" not in result.stderr, command
        assert "Usage:" not in result.stderr, command
        assert os.listdir(traces) == [], command


def test_no_program_is_taken_from_the_working_folder(project, traces, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([".", os.environ["PATH"]]))
    bubblewrap.works.cache_clear()
    checks = {check["name"]: check["status"] for check in project.stemma_json("doctor")["checks"]}
    assert (checks["git"], os.listdir(traces)) == ("ok", [])


@pytest.mark.parametrize("start", ["program", "module"])
def test_a_module_named_like_one_of_ours_is_not_imported(project, traces, start):
    if start == "module":  # Python itself picks what `-m stemma` means.
        (project.root / "stemma.py").unlink()
    words = [Path(sys.executable).with_name("stemma")]
    words = [sys.executable, "-m", "stemma"] if start == "module" else words
    subprocess.run([*words, "map", "--json"], cwd=project.root, check=True, capture_output=True)
    assert os.listdir(traces) == []


async def test_the_server_runs_nothing(project, traces, editor, monkeypatch):
    (project.root / "stemma.py").unlink()
    monkeypatch.chdir(project.root)
    await editor.diagnostics("app.py")
    await editor.hover("app.py", "<<<<<<<")
    await editor.actions("app.py", "<<<<<<<")
    assert (await editor.execute("stemma.places", "caller.py", "call", list="callees"))["places"]
    await editor.execute("stemma.fix", "app.py", "rate")
    await editor.until(lambda: any("Nothing was run" in message for message in editor.messages))
    assert os.listdir(traces) == []
