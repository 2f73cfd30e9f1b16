"""jedi is real. LPython is not packaged anywhere, so a script replays what 0.22.0 printed."""

import gzip
import importlib.machinery
import os
import sys
from pathlib import Path

import pytest

from stemma.core.job import Job
from stemma.features.calls import callees, callers
from stemma.syntax.outline import Symbol
from stemma.verify.trust import grant
from tests.support.programs import require

RECORDED = Path(__file__).with_name("lpython")

GENERIC = """
    #- main.py
    class A:
        def go(self): ...
    class B:
        def go(self): ...
    class C:
        def go(self): ...
    class Shelf(list[B]): ...
    def use(shelf: Shelf):
        "é"; shelf[0].go()
"""


def reached(project, qualname, path="main.py"):
    found = callees(project.snapshot(), Symbol(path, qualname), Job())
    return [f"{n.symbol} {n.edge.kind}" for n in found]


def open_main(project):
    project.workspace.set_buffer("main.py", project.snapshot().files.read("main.py"))


def test_jedi_adds_to_open_files_only_and_never_to_the_graph(project):
    project.write(GENERIC)
    assert reached(project, "use") == []
    open_main(project)
    assert reached(project, "use") == ["main.py::B.go jedi"]
    assert project.snapshot().graph(Job()).callees(Symbol("main.py", "use")) == []
    project.write("#- pyproject.toml\n[tool.stemma]\njedi = false\n")
    assert reached(project, "use") == []


def test_jedi_runs_none_of_the_project(project):
    suffix = importlib.machinery.EXTENSION_SUFFIXES[0]
    project.write(f"""
        #- gi.py
        open(__file__ + ".ran", "w")
        #- native{suffix}
        #- .jedi/project.json
        [1, {{"path": ".", "load_unsafe_extensions": true}}]
        #- main.py
        import gi, native
        def use():
            gi.thing()
            native.thing()
            (gi.a or native.b).run()
    """)
    open_main(project)
    assert project.snapshot().graph(Job()).unresolved(Symbol("main.py", "use"))
    assert reached(project, "use") == []
    assert not (project.root / "gi.py.ran").exists()


@pytest.fixture
def lpython(project, tmp_path, monkeypatch):
    require(os.name == "posix", "scripts that run as programs")
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def replay(sample, *, edit=lambda output: output, is_trusted=True):
        for text in (RECORDED / sample).glob("*.py.txt"):
            (project.root / text.stem).write_bytes(text.read_bytes())
        if (asr := RECORDED / sample / "asr.json.gz").exists():
            (folder / "output").write_bytes(edit(gzip.decompress(asr.read_bytes())))
            action = f"print(open({str(folder / 'output')!r}).read())"
        else:
            error = (RECORDED / sample / "stderr.txt").read_text()
            action = f"sys.stderr.write({error!r}); sys.exit(2)"
        (folder / "lpython").write_text(
            f"#!{sys.executable} -S\nimport sys\n"
            f"assert sys.argv[1:] == ['--show-asr', '--json', '--no-color', './main.py']\n{action}"
        )
        (folder / "lpython").chmod(0o755)
        if is_trusted:
            grant(project.root)

    return replay


@pytest.mark.parametrize(
    ("sample", "caller", "expected"),
    [
        ("calls", "report", "main.py::factorial main.py::is_even main.py::square"),
        ("calls", "factorial", "main.py::factorial"),
        ("calls", "", "main.py::report"),
        ("two_modules", "describe", "shapes.py::area shapes.py::perimeter"),
        ("overload_generic", "run", "main.py::Point main.py::identity main.py::twice"),
    ],
)
def test_lpython_edges(project, lpython, sample, caller, expected):
    lpython(sample)
    assert reached(project, caller) == [f"{callee} lpython" for callee in expected.split()]


def test_lpython_callers_in_the_same_file(project, lpython):
    lpython("calls")
    found = callers(project.snapshot(), Symbol("main.py", "square"), Job())
    assert [(n.symbol.qualname, n.edge.kind) for n in found] == [
        ("never_called", "lpython"),
        ("report", "lpython"),
    ]


def test_a_file_that_lpython_refuses_keeps_its_edges(project, lpython):
    lpython("untyped")
    assert reached(project, "") == ["main.py::add call"]


@pytest.mark.parametrize(
    "options",
    [
        {"edit": lambda output: output.replace(b'"n": 2', b'"n": inf')},
        {"edit": lambda output: b"[]"},
        {"is_trusted": False},
    ],
    ids=["invalid JSON", "another shape", "untrusted"],
)
def test_lpython_is_left_out(project, lpython, options):
    lpython("calls", **options)
    assert reached(project, "") == ["main.py::report call"]


def test_lpython_is_not_asked_about_unsaved_text(project, lpython):
    lpython("calls")
    saved = project.snapshot().files.read("main.py")
    project.workspace.set_buffer("main.py", saved.with_text(f"\n{saved.text}"))
    assert reached(project, "") == ["main.py::report call"]
