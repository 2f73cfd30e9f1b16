import re
from pathlib import Path

import pytest

from stemma.core.extras import has_extra
from tests.support.programs import require

MANUAL = Path(__file__).parents[2] / "docs/query.md"
SHOP = """
    #- shop/tax.py
    class Rate:
        def of(self, amount): return amount * 0.2
    class Reduced(Rate):
        def of(self, amount): return amount * 0.05
    #- shop/c"a,r't é.py
    from shop.tax import Rate
    def total(rate: Rate): return rate.of(100)
    def unused(): return total(Rate())
"""
CART = "shop/c\"a,r't é.py"


@pytest.fixture(autouse=True)
def ladybug():
    require(has_extra("cypher"), "the `cypher` extra")


def rows(project, query):
    return project.stemma_json("query", query)["rows"]


def callers_in_sqlite(project, target):
    found = project.stemma_json("callers", target)["callers"]
    return sorted([c["target"], c["kind"], c["confidence"], c["sites"][0]["line"]] for c in found)


def callers_in_ladybug(project, target):
    pattern = f"(f:Function)-[c:CALLS]->(:Function {{target: '{target}'}})"
    return sorted(rows(project, f"MATCH {pattern} RETURN f.target, c.kind, c.confidence, c.line"))


@pytest.mark.parametrize("callers", [callers_in_sqlite, callers_in_ladybug])
def test_each_store_follows_the_files_and_survives_damage(project, own_folders, callers):
    project.write(SHOP)
    for _ in "built", "stored":
        assert callers(project, "shop/tax.py::Rate.of") == [[f"{CART}::total", "call", 1, 2]]
    assert callers(project, "shop/tax.py::Reduced.of") == [[f"{CART}::total", "override", 0.7, 2]]

    (project.root / CART).unlink()
    assert callers(project, "shop/tax.py::Rate.of") == []
    project.write("#- pay.py\nimport shop.tax\n\nshop.tax.Rate().of(1)\n")
    assert callers(project, "shop/tax.py::Rate.of") == [["pay.py", "call", 1, 3]]

    for file in [*own_folders.rglob("*.lbug"), *own_folders.rglob("*.sqlite3")]:
        file.write_bytes(file.read_bytes()[:5000])
    assert callers(project, "shop/tax.py::Rate.of") == [["pay.py", "call", 1, 3]]


def test_a_number_that_json_cannot_hold_is_null(project):
    project.write(SHOP)
    assert rows(project, "RETURN 0.0 / 0.0, [1.0 / 0.0], 0.5") == [[None, [None], 0.5]]


def test_every_documented_example_finds_something(project):
    for name in "left", "right":
        calls = "".join(f"def {name}{n}(): return {name}{n + 1}()\n" for n in range(60))
        project.write(f"#- {name}.py\n{calls}")
    project.commit("Add the shop", SHOP)
    project.commit('Fix the wrong "reduced" rate', SHOP.replace("0.05", "0.07"))
    project.write("""
        #- docs/adr/0001-flat-tax.md
        # 1. Flat tax
        Status: superseded by ADR-0002
        ## Decision
        `Rate.of` has one rate.
        #- docs/adr/0002-two-rates.md
        # 2. Two rates
        Status: accepted
    """)
    examples = re.findall(r"```cypher\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    called, untested, parts, fixed, superseded = (rows(project, query) for query in examples)
    assert called[0][1] == 1
    assert [f"{CART}::unused"] in untested
    assert len(parts) > 1
    assert fixed == [["shop/tax.py::Reduced.of", 1]]
    assert superseded == [["shop/tax.py::Rate.of", "ADR-0001", "ADR-0002"]]


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (f:Function) DETACH DELETE f",
        "MATCH (f:Function) SET f.line = 0",
        "COPY (MATCH (f:Function) RETURN f.name) TO 'out.csv'",
        "RETURN 1; COPY (RETURN 1) TO 'out.csv'",
        "WITH 1 AS x LOAD /* */ FROM 'shop/tax.py' (file_format='csv') RETURN *",
    ],
)
def test_a_query_can_only_read_the_graph(project, query):
    result = project.write(SHOP).stemma("query", query)
    assert result.exit_code == 2
    assert "may only read" in result.stderr
    assert not (project.root / "out.csv").exists()


def test_words_in_a_string_are_only_words(project):
    assert rows(project.write(SHOP), "RETURN 'a; LOAD FROM b'") == [["a; LOAD FROM b"]]


def test_a_wrong_query_points_to_the_tables(project):
    result = project.write(SHOP).stemma("query", "MATCH (f:Method) RETURN f")
    assert result.exit_code == 2
    assert "Method does not exist" in result.stderr
    assert "query --help" in result.stderr
