"""Runaway code here is capped, so that it stays small even if a guard fails."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Versions
from stemma.verify.differential.inputs import Input, Step
from stemma.verify.differential.shapes import Signature
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import bubblewrap
from tests.support.programs import require


@pytest.fixture(params=["bubblewrap", "bubblewrap on a copy", "copy"])
def isolated(request, sandbox, monkeypatch):
    require(os.name == "posix", "POSIX limits and signals")
    if request.param != "copy":
        require(bubblewrap.works(), "a working `bwrap`")
    if request.param == "bubblewrap on a copy":
        monkeypatch.setattr(bubblewrap, "can_overlay", lambda root: False)
    return replace(sandbox, isolation=request.param.split()[0])


def outcomes(function, *names):
    inputs = [
        Input((Step(Signature(name), ()),), None, {name: f"from shop import {name}"})
        for name in names
    ]
    rows = function(names[0]).run(inputs, seconds=120)
    return [str(row.outcomes["only"]) for row in rows]


def test_runaway_calls_end_and_the_next_still_runs(isolated, versions_of):
    function = versions_of(
        isolated,
        only="""
        import mmap, os, sys
        def loops(): sum(range(10**9))
        def recurses(): recurses()
        def eats(): mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE)  # Never touched.
        def fills():
            with open("big", "wb") as file: file.truncate(300 << 20)  # A hole.
        def prints(): print("x" * (4 << 20))
        def exits(): os._exit(0)
        def reads(): return sys.stdin.read()
        """,
    )
    assert outcomes(function, "loops", "recurses", "eats", "fills", "prints", "exits", "reads") == [
        "does not finish in time",
        "raises RecursionError",
        "raises OSError",
        "raises OSError",
        "returns None",
        "ends the process",
        "returns ''",
    ]


def test_files_the_network_and_secrets_are_out_of_reach(
    project, isolated, versions_of, tmp_path, monkeypatch
):
    monkeypatch.setenv("SOME_TOKEN", "made-up")
    project.write("#- data.txt\nkept\n")
    (neighbour := tmp_path / "neighbour.txt").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        function = versions_of(
            isolated,
            only=f"""
            import os, socket
            def writes(): return open("data.txt", "w").write("gone")
            def removes(): os.remove({str(neighbour)!r})
            def connects(): socket.socket().connect({server.getsockname()!r})
            def peeks(): return os.environ.get("SOME_TOKEN")
            """,
        )
        writes, removes, connects, peeks = outcomes(
            function, "writes", "removes", "connects", "peeks"
        )
    assert (writes, peeks) == ("returns 4", "returns None")
    if isolated.isolation == "copy":
        assert "changes a file outside" in removes and "uses the network" in connects
    else:
        assert (removes, connects) == ("raises FileNotFoundError", "raises ConnectionRefusedError")
    assert (project.read("data.txt"), neighbour.read_text()) == ("kept\n", "kept")
    assert os.listdir(project.root) == ["data.txt"]


def test_a_daemon_does_not_outlive_the_sandbox(isolated, tmp_path):
    require(sys.platform == "linux", "Linux")
    daemon = f"import os, time; os.setsid(); print(flush=True); time.sleep(60)  # {tmp_path}"
    starter = f"""
import subprocess, sys
subprocess.Popen([sys.executable, "-S", "-c", {daemon!r}], stdout=subprocess.PIPE).stdout.readline()
def f(): ...
"""
    with Versions(isolated, {"only": {"shop.py": starter.encode()}}, Job()) as versions:
        versions.function(Symbol("shop.py", "f"), seconds=60)
        assert len(processes_naming(daemon)) == 1
    deadline = time.monotonic() + 30
    while processes_naming(daemon) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not processes_naming(daemon)


def processes_naming(text):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [file] * (text.encode() in file.read_bytes())
    return found


def test_without_fork_a_lost_worker_is_replaced(versions_of):
    function = versions_of(
        only="""
        import os
        del os.fork
        def exits(): os._exit(3)
        def works(): return 1
        """
    )
    assert outcomes(function, "exits", "works") == ["ends the process", "returns 1"]


FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_runs_the_version_not_the_original(project, isolated, style):
    project.write("#- src/shop/__init__.py\n#- src/shop/tax.py\ndef rate(): return 1\n")
    venv.create(project.root / ".venv", symlinks=True)
    (site,) = project.root.glob(".venv/lib/*/site-packages")
    (site / "shop_finder.py").write_text(FINDER.format(str(project.root / "src/shop/__init__.py")))
    line = {"path": str(project.root / "src"), "finder": "import shop_finder"}[style]
    (site / "shop.pth").write_text(line)
    own = replace(isolated, interpreter=find_interpreter(isolated.trust))
    assert own.interpreter.executable.is_relative_to(project.root)
    overlays = {"disk": {}, "edited": {"src/shop/tax.py": b"def rate(): return 2\n"}}
    with Versions(own, overlays, Job()) as versions:
        rate = versions.function(Symbol("src/shop/tax.py", "rate"), seconds=60)
        (row,) = rate.run(list(rate.plan.boundary_inputs()), seconds=60)
    assert row.differences == [("result", {"disk": "1", "edited": "2"})]


def test_an_interpreter_whose_link_takes_a_detour(project, isolated, versions_of, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (tmp_path / "detour").mkdir()
    (link := tmp_path / "env/bin/python").unlink()
    link.symlink_to(tmp_path / "detour" / os.path.relpath(sys.executable, tmp_path / "detour"))
    own = replace(isolated, interpreter=find_interpreter(isolated.trust, str(link)))
    assert outcomes(versions_of(own, only="def one(): return 1"), "one") == ["returns 1"]


def test_a_file_that_another_module_hides_is_not_taken_for_checked(sandbox):
    versions = Versions(sandbox, {"only": {"json.py": b"def loads(s): ..."}}, Job())
    with versions, pytest.raises(StemmaError, match=r"`import json` finds .*, not json.py"):
        versions.function(Symbol("json.py", "loads"), seconds=60)


def test_a_project_on_the_oldest_python(sandbox, versions_of):
    program = shutil.which("python3.9")
    starts = program and subprocess.run([program, "-V"], capture_output=True).returncode == 0
    require(starts, "the program `python3.9`")
    old = replace(sandbox, interpreter=find_interpreter(sandbox.trust, program))
    text = """
        from __future__ import annotations
        import sys
        def version(n: int | None): return sys.version_info[:2], n is {}
    """
    version = versions_of(old, a=text.format("None"), b=text.format("..."))("version")
    row = version.find(lambda row: not row.agrees, 10, seconds=60).row
    assert (str(row.input), str(row.outcomes["a"])) == ("version(None)", "returns ((3, 9), True)")


def test_a_worker_that_is_closed_as_it_starts_leaves_nothing(sandbox, project):
    require(sys.platform == "linux", "Linux")
    for step in range(20):
        with sandbox.start("importing"):
            time.sleep(step / 4000)
        if left := processes_naming(str(project.root)):
            break
    deadline = time.monotonic() + 5
    while left and time.monotonic() < deadline:
        time.sleep(0.02)
        left = processes_naming(str(project.root))
    for file in left:
        os.kill(int(file.parent.name), signal.SIGKILL)
    assert not left
