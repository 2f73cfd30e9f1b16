"""Whatever a file holds, indexing ends, and the calls that can be read are found."""

import inspect
import random

import pytest

from stemma.core.job import Job
from stemma.graph.facts import expressions, model
from stemma.graph.inference import frame
from stemma.syntax.outline import Symbol, outline
from stemma.syntax.source import Source
from tests.support.fresh_graph import graph_of
from tests.support.graphs import files_of

TARGET = "def target(*anything): ...\n"

HOSTILE = {
    "long sum": "x = target() + " + " + ".join(["a"] * 20_000),
    "long chain": "target()" + ".a()" * 3_000,
    "long or": "if target() or " + " or ".join(["isinstance(a, b)"] * 3_000) + ": pass",
    "deep calls": "f(" * 2_000 + "target()" + ")" * 2_000,
    "deep lambdas": "x = " + "lambda: " * 1_000 + "target()",
    "deep target": "(" * 1_000 + "a" + ",)" * 1_000 + " = target()",
    "deep blocks": "".join(" " * n + "if a:\n" for n in range(90)) + " " * 90 + "target()",
    "deep classes": "".join(" " * n + "class A:\n" for n in range(90)) + " " * 90 + "target()",
    "many branches": "if a: pass\n" + "elif b: x = target()\n" * 2_000,
    "doubling": "a = target\n" + "a = (a, a, [a], {a: a})\n" * 200 + "target(a[0][1]())",
    "aliases": "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(500)) + "target(f0().a)",
    "long ancestry": "class C0: ...\n"
    + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(150))
    + "target(C150().a())",
    "cycles": "class A(B): ...\nclass B(A, B): ...\ndef f(): return [f(), g]\ng = f()\n"
    "from main import h\ntarget(A().a(), f()[0][0](), h())",
    "descriptor cycle": "class D:\n __get__ = d\n __call__ = d\nd = D()\ntarget(D().__get__, d())",
    "conflict": "<<<<<<< ours\ntarget(1)\n=======\nother(2\n>>>>>>> theirs\n",
    "unclosed bracket": "x = f(1,\ndef g(): ...\ntarget()",
    "python 2": "print 'a', target()\nexec 'b'\n",
    "surrogate": "x = '\ud800'; \ud800 = 1\ntarget()",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_the_call_is_found(name):
    graph = graph_of(files_of({"main.py": f"{TARGET}{HOSTILE[name]}\n"}), Job())
    assert graph.callers(Symbol("main.py", "target"))


def test_a_fault_in_one_file_is_told_and_spares_the_others(monkeypatch, caplog):
    monkeypatch.setitem(frame._EVALUATORS, model.Lambda, None)
    texts = {"a.py": "(lambda: 1)()", "main.py": f"{TARGET}target()"}
    assert graph_of(files_of(texts), Job()).callers(Symbol("main.py", "target"))
    assert "The call graph lacks a.py" in caplog.text
    caplog.clear()


def test_a_file_name_that_is_not_text_is_left_out():
    texts = {"caf\udce9.py": f"{TARGET}target()", "main.py": ""}
    assert list(graph_of(files_of(texts), Job()).symbols()) == [Symbol("main.py")]


def test_a_binary_file_is_an_empty_module(project):
    project.write(f"#- main.py\n{TARGET}import data\ntarget(data.x())\n")
    (project.root / "data.py").write_bytes(random.Random(0).randbytes(5_000))
    assert len(project.snapshot().graph(Job()).callers(Symbol("main.py", "target"))) == 1


def test_mangled_code_has_the_definitions_of_its_outline():
    chance, lines = random.Random(0), inspect.getsource(expressions).splitlines(keepends=True)
    for _ in range(60):
        start = chance.randrange(len(lines))
        text = "class A:\n" + "".join(lines[start : start + 40])
        for _ in range(6):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(["", *"([{:.,=@*'\n"]) + text[at + 3 :]
        graph = graph_of(files_of({"main.py": text}), Job())
        symbols = set(graph.symbols())
        assert {Symbol("main.py", found.qualname) for found in outline(Source(text))} <= symbols
        assert all({edge.caller, edge.callee} <= symbols for edge in graph.edges())
