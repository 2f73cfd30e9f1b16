"""However a graph was arrived at, it is the graph that a fresh build gives."""

import os
import random
import sqlite3
from contextlib import closing

import pytest

from stemma.core.job import Cancelled, Job
from stemma.core.workers import Workers
from stemma.graph import lanes, parallel
from stemma.graph.build import Builder
from stemma.graph.frozen import Graph
from stemma.graph.index import GraphIndex
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from tests.support.fresh_graph import graph_of
from tests.support.graphs import files_of

PATHS = ("a.py", "b.py", "p/__init__.py", "p/a.py", "p/b.py", "src/b.py", "q/p/__init__.py")
MODULES = ("a", "b", "p", "p.a", "p.b", ".a", ".b", ".")
FUNCTIONS, CLASSES, METHODS = "fgh", "ABC", ("m", "n", "m_x", "__init__", "__call__", "__iter__")


class Author:
    """Writes random code from few names, so that the files depend on each other densely."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice

    def file(self):
        return [self.statement() for _ in range(self.chance.randint(3, 8))]

    def statement(self):
        pick, value = self.pick, self.expression
        name, body = pick(FUNCTIONS + CLASSES), value()
        return pick(
            [
                f"from {pick(MODULES)} import {pick(['*', '*', name, f'{name} as v', 'a'])}",
                f"from {pick(MODULES)} import *",
                f"import {pick(MODULES[:5])}",
                f"__all__ = ['{name}', '{pick(CLASSES)}']",
                f"{pick(['v', 'v.k', 'v[0]'])} = {value()}",
                f"{pick(['', '@g'])}\ndef {pick(FUNCTIONS)}(x{pick(['', ': A'])}): return {body}",
                f"def {pick(FUNCTIONS)}(x): {value()}; return {value()}",
                f"class {pick(CLASSES)}({pick(['', *CLASSES, 'A, B', 'a.C'])}):{self.method()}",
                f"class {pick(CLASSES)}({pick(['', *CLASSES])}):{self.method()}{self.method()}",
                f"import orm\nclass {pick(CLASSES)}({pick(['orm.M', 'A[B]'])}):{self.method()}",
            ]
        )

    def method(self):
        body = self.pick(["return", "return", "self.k =", "yield"])
        mark = self.pick(["", "", "", "", "\n @property", "\n @abstractmethod"])
        return f"{mark}\n def {self.pick(METHODS)}(self, x): {body} {self.expression()}"

    def expression(self, depth=2):
        if not depth:
            return self.pick([*FUNCTIONS, *CLASSES, "v", "x", "x", "self", "self", "a.f", "p.a.A"])
        one, other, method = self.expression(depth - 1), self.expression(0), self.pick(METHODS[:3])
        return self.pick(
            [
                one,
                f"{one}({other})",
                f"{one}({other})",
                f"{one}.{method}({other})",
                f"{one}.{method}({other})",
                f"{one}.{self.pick(['k', 'k', 'm_x'])}",
                f"({one} if isinstance(x, {other}) else x.{method}())",
                f"super().{method}({one})",
                f"[i() for i in {one}]",
                f"getattr({one}, 'm_' + x)()",
            ]
        )

    def change(self, tree, branches):
        path, tree = self.pick(sorted(tree) or PATHS), dict(tree)
        lines = list(tree.pop(path, []))
        match self.pick(["edit"] * 6 + ["break", "create", "create", "delete", "rename", "switch"]):
            case "edit":
                at = self.chance.randrange(len(lines) + 1)
                lines[at : at + self.pick([0, 1])] = self.pick([[], [self.statement()]])
                tree[path] = lines
            case "break":
                tree[path] = [*lines[:1], "def (", *lines[1:]]
            case "create":
                tree |= {path: lines, self.pick(PATHS): self.file()}
            case "rename":
                tree[self.pick(PATHS)] = lines
            case "switch":
                return self.pick(branches)
        return tree


def contents(graph):
    return list(graph.edges()), [(symbol, graph.definition(symbol)) for symbol in graph.symbols()]


def texts(tree):
    return {path: "\n".join(lines) + "\n" for path, lines in tree.items()}


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_changes_gives_a_fresh_build(seed):
    author, builder, graph = Author(seed), Builder(Workers()), Graph({})
    trees, edges = [{path: author.file() for path in PATHS}], 0
    for _ in range(30):
        files, before = files_of(texts(trees[-1])), contents(earlier := graph)
        graph = earlier.advanced(files, builder, Job())
        assert contents(graph) == contents(graph_of(files, Job()))
        assert contents(earlier) == before
        edges += len(before[0])
        trees.append(author.change(trees[-1], trees))
    assert edges > 30


def test_so_do_branches_buffers_and_restarts(project):
    author = Author(100)
    for branch in ("one", "two"):
        project.git("switch", "-q", "--orphan", branch)
        tree = texts({path: author.file() for path in author.chance.sample(PATHS, 5)})
        project.commit(branch, "".join(f"#- {path}\n{text}" for path, text in tree.items()))
    for _ in range(12):
        project.git("switch", "-q", author.pick(["one", "two"]))
        buffer = Source("\n".join(author.file()))
        project.workspace.set_buffer(author.pick(PATHS), author.pick([buffer, None]))
        snapshot = project.snapshot()
        restarted = started(snapshot)
        fresh = contents(graph_of(snapshot.files, Job()))
        assert contents(snapshot.graph(Job())) == contents(restarted) == fresh


SHOP = {
    "tax.py": "class Tax:\n def rate(self): ...\ndef make():\n return Tax()\n",
    "cart.py": "import tax\ndef total():\n return tax.make().rate()\n",
    "other.py": "import tax\ntax.Tax()\n",
}


def test_an_edit_resolves_only_those_who_read_what_it_changed():
    graph = graph_of(first := files_of(SHOP), Job())

    def redone(text):
        buffers = {**first.buffers, "tax.py": Source(text)}
        return graph.updated(FileSet(first.root, {}, buffers), Job()).redone

    assert redone("print(1)\n\n" + SHOP["tax.py"]) == {"tax.py"}
    assert redone(SHOP["tax.py"].replace("return Tax()", "return 1")) == {"tax.py", "cart.py"}


def test_a_cancelled_update_leaves_nothing_behind():
    def cancel(message, done, total):
        if message == "Resolving calls":
            raise Cancelled

    builder = Builder(Workers())
    graph = Graph({}).advanced(files_of(SHOP), builder, Job())
    edited = files_of(SHOP | {"tax.py": "def make(): ...", "cart.py": SHOP["cart.py"] + "\n"})
    with pytest.raises(Cancelled):
        graph.advanced(edited, builder, Job(cancel))
    files = files_of(SHOP | {"cart.py": "\n" + SHOP["cart.py"]})
    assert contents(graph.advanced(files, builder, Job())) == contents(graph_of(files, Job()))


def started(snapshot):
    with closing(GraphIndex(snapshot.cache, Workers())) as index:
        return index.update(snapshot.files, Job())


@pytest.fixture
def shop(project):
    return project.write("".join(f"#- {path}\n{text}" for path, text in SHOP.items())).snapshot()


def test_a_second_start_reads_no_file(shop):
    first = started(shop)
    second = started(shop)
    assert second.redone == set()
    assert contents(second) == contents(first)


def test_the_cache_keeps_nothing_of_old_versions_of_a_file(shop, project):
    for number in range(3):
        started(project.write(f"#- other.py\nx = {'1' * (number + 1)}").snapshot())
    with closing(sqlite3.connect(shop.cache.file)) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (1,)


def test_a_file_that_was_only_touched_is_not_read_for_facts_again(shop, project, monkeypatch):
    before = contents(started(shop))
    os.utime(project.root / "tax.py", (0, 0))
    monkeypatch.delattr(parallel, "extract_text")
    assert contents(started(project.snapshot())) == before


def test_a_damaged_cache_is_rebuilt(shop):
    started(shop)
    with sqlite3.connect(shop.cache.file) as database:
        database.execute("UPDATE entries SET value = substr(value, 1, 40)")
    database.close()
    graph = started(shop)
    assert len(graph.callers(Symbol("tax.py", "Tax.rate"))) == 1


def test_worker_processes_build_the_same_graph(project, monkeypatch):
    for name in ("_LARGEST_BATCH", "_SHORTEST_LANE"):
        monkeypatch.setattr(lanes, name, 300)
    for name in ("_SOURCE_BYTES_WORTH_PROCESSES", "_FACT_BYTES_WORTH_PROCESSES"):
        monkeypatch.setattr(parallel, name, 0)
    author = Author(3)
    tree = texts({path: author.file() for path in PATHS}) | SHOP
    snapshot = project.write("".join(f"#- {p}\n{text}" for p, text in tree.items())).snapshot()
    snapshot.workers.count = 2
    assert contents(snapshot.graph(Job())) == contents(graph_of(snapshot.files, Job()))
