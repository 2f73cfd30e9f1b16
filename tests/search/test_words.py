"""Search as it is without a model."""

import pytest

from stemma.core.config import load_config
from stemma.core.extras import EXTRAS, Extra
from stemma.core.job import Job
from stemma.features.search.find import Question, search
from stemma.search.ranking import fuse
from stemma.syntax.source import Source

SHOP = """
    #- shop/money.py
    def clip(value):
        return int(value)

    def roundInvoiceTotal(lines):
        "Sum an invoice in whole cents."
        return clip(sum(lines))

    def checkout(cart):
        return roundInvoiceTotal(cart)

    class Basket:
        def empty(self):
            self.goods = []
    #- docs/adr/0001-integers.md
    # 1. Keep amounts as integers

    Status: accepted

    ## Decision

    Floating point loses pennies in the ledger.
"""


def targets(project, *arguments):
    return [result["target"] for result in project.stemma_json("search", *arguments)["results"]]


def test_code_records_and_commit_rationale_are_found(project):
    commit = project.commit("Start the shop\n\nThe auditors asked for exact sums.", SHOP)
    assert targets(project, "rounding invoices")[0] == "shop/money.py::roundInvoiceTotal"
    assert targets(project, "goods")[0] == "shop/money.py::Basket.empty"
    assert targets(project, "why no floating point?") == ["ADR-0001"]
    assert targets(project, "auditor") == [commit]
    assert targets(project, "auditor", "--only", "code") == []
    assert project.stemma("search", "ledger").stdout == (
        "docs/adr/0001-integers.md:1  ADR-0001 Keep amounts as integers (accepted)\n"
        "    Floating point loses pennies in the ledger.\n"
    )


def test_a_match_brings_its_callees_and_callers(project):
    results = project.write(SHOP).stemma_json("search", "cents")["results"]
    assert [(result["target"], result["score"], result["via"]) for result in results] == [
        ("shop/money.py::roundInvoiceTotal", 1, None),
        ("shop/money.py::clip", 0.8, "called by roundInvoiceTotal"),
        ("shop/money.py::checkout", 0.7, "calls roundInvoiceTotal"),
    ]


def test_the_very_name_comes_first_and_tests_give_way(project):
    project.write("""
        #- a.py
        def load(): ...
        def load_and_load_again(load_path, load_mode): return "load"
        def parse_header(): ...
        #- tests/test_a.py
        def test_parse_header(): return "parse header"
    """)
    assert targets(project, "load")[0] == "a.py::load"
    assert targets(project, "parse header")[0] == "a.py::parse_header"


def test_a_name_is_found_however_many_others_use_its_word(project):
    users = "".join(f"def plan_{number}(plan): return plan\n" for number in range(100))
    fields = "".join(f"    field{number} = {number}\n" for number in range(300))
    project.write(f"#- a.py\n{users}class Plan:\n{fields}")
    assert targets(project, "Plan")[0] == "a.py::Plan"


def test_the_index_follows_files_and_history(project):
    project.commit("Start", SHOP)
    dropped = project.commit("Try zebras", "#- shop/zoo.py\ndef zebra(): ...\n")
    assert set(targets(project, "zebra")) == {"shop/zoo.py::zebra", dropped}
    project.git("reset", "-q", "--hard", "HEAD~")
    project.write("#- shop/money.py\ndef giraffe(): ...\n")
    assert targets(project, "zebra invoice giraffe") == ["shop/money.py::giraffe"]


def test_lines_are_those_of_the_buffer(project):
    project.write("#- a.py\ndef pay_early(): ...\ndef pay_late(): ...\n").snapshot()
    project.workspace.set_buffer("a.py", Source("\n\n\ndef pay_late(): ...\n"))
    matches = search(project.snapshot(), Question("pay"), Job()).matches
    assert [(match.entry.name, match.entry.line) for match in matches] == [("pay_late", 3)]


@pytest.mark.parametrize("text", ['"cents', "cents AND (", "NEAR(cents) *", "body: ^cents\udcff"])
def test_a_question_is_never_query_syntax(project, text):
    assert targets(project.write(SHOP), text)[0] == "shop/money.py::roundInvoiceTotal"


def test_no_words_is_an_error(project):
    result = project.write(SHOP).stemma("search", "?!")
    assert result.exit_code == 2 and "nothing to search for" in result.stderr


def test_a_damaged_or_unwritable_index_still_answers(project, own_folders, monkeypatch):
    assert targets(project.write(SHOP), "ledger") == ["ADR-0001"]
    for file in own_folders.rglob("words.sqlite3*"):
        file.unlink()
        file.write_bytes(b"rubbish" * 1000)
    assert targets(project, "ledger") == ["ADR-0001"]
    monkeypatch.setenv("STEMMA_CACHE_DIR", str(project.root / "shop/money.py"))
    assert targets(project, "ledger") == ["ADR-0001"]


def test_another_repository_adds_only_its_decisions(project, tmp_path):
    other = type(project)(tmp_path.resolve() / "billing")
    other.commit("Start", SHOP)
    project.write("#- a.py\ndef nothing(): ...\n")
    (result,) = project.stemma_json("search", "ledger invoice", "--repo", str(other.root))[
        "results"
    ]
    assert result["repository"] == str(other.root)
    assert result["path"] == (other.root / "docs/adr/0001-integers.md").as_posix()


def test_a_repository_names_no_server_or_model(project):
    project.write('#- pyproject.toml\n[tool.stemma.search]\nmodel = "theirs"\n')
    settings, problems = load_config(project.root, {"search": {"chroma": "http://127.0.0.1:1"}})
    assert (settings.search.model, settings.search.chroma, len(problems)) == (None, None, 2)


def test_without_the_extra_only_indexing_is_refused(project, monkeypatch):
    monkeypatch.setitem(EXTRAS, "search", Extra("not_installed", "search by meaning"))
    answer = project.write(SHOP).stemma_json("search", "ledger")
    assert answer["results"] and not answer["vectors"] and not answer["notices"]
    result = project.stemma("search", "--index")
    assert result.exit_code == 2 and "`search` extra" in result.stderr


def test_what_is_not_embedded_yet_is_not_pushed_down():
    fused = fuse({"new": 9, "old": 6}, {"old": 0.5, "other": 0.6}, lambda key: key != "new")
    assert sorted(fused, key=fused.get, reverse=True) == ["new", "old", "other"]


async def test_in_the_editor(project, editor):
    project.commit("Round each invoice once", SHOP)
    answer = await editor.execute("stemma.search", "shop/money.py", "clip", text="ledger")
    assert [(r["path"], r["line"]) for r in answer["results"]] == [("docs/adr/0001-integers.md", 1)]
    listed = await editor.execute(
        "stemma.places", "shop/money.py", "clip", list="matches", text="goods"
    )
    assert listed["places"] == [{"path": "shop/money.py", "line": 12, "text": "Basket.empty"}]

    title = "Find related code and decisions"
    assert title not in await editor.actions("shop/money.py", "return clip")
    page = await editor.page((await editor.actions("shop/money.py", "roundInvoice"))[title])
    code, decisions = page.split("## Decisions")
    assert "[`checkout`]" in code and "[`roundInvoiceTotal`]" not in code
    assert "Round each invoice once" in decisions


def test_a_test_does_not_bring_what_it_calls(project):
    project.write(SHOP).write("""
        #- tests/test_money.py
        from shop.money import Basket
        def test_vouchers(): Basket().empty()
    """)
    assert targets(project, "vouchers") == ["tests/test_money.py::test_vouchers"]
