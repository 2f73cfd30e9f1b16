import json

import pytest

ARCHIVE = """
    #- shop/tax.py
    def rate(country): return {rate}
    def rounding(): return {rounding}
    #- shop/cart.py
    from shop.tax import rate
    def total(items): return sum(items) * rate({country})
    #- shop/page.py
    from shop.cart import total
    def render(): return total([])
    #- shop/mail.py
    def send(): return {mail}
"""
RECORDS = """
    #- docs/adr/0001-flat-tax.md
    # Flat tax
    Date: 2019-01-01
    ## Status
    Superseded by ADR-0002
    #- docs/adr/0002-tax-by-country.md
    # Tax by country
    Date: 2020-02-01
    ## Status
    Accepted. Supersedes ADR-0001.
    ## Decision
    `shop.tax.rate` looks the country up.
"""


@pytest.fixture
def shop(project):
    values = {"rate": 19, "rounding": 1, "country": "", "mail": 1}
    for message, author, changed in [
        ("Open the shop", "Author A", {}),
        ("Raise the rate", "Author B", {"rate": 20, "rounding": 2}),
        ("Pass the country", "Author A", {"country": "'de'"}),
        ("Fix the rate", "Author B", {"rate": 21, "rounding": 3}),
        ("Send twice", "Author C", {"mail": 2}),
    ]:
        values |= changed
        project.commit(message, ARCHIVE.format(**values), author=author)
    return project


def ask(project, *words):
    """The JSON of a query, whose text must work too."""
    text, result = project.stemma(*words), project.stemma(*words, "--json")
    assert (text.exit_code, result.exit_code) == (0, 0), result.stderr
    answer = json.loads(result.stdout)
    assert all(title in text.stdout for title in titles(answer))
    return answer


def titles(answer):
    return list(map(title, answer.get("decisions", ())))


def title(decision):
    return decision["title" if decision["kind"] == "record" else "summary"]


def test_why_gives_records_and_numbered_versions(shop):
    shop.write(RECORDS)
    answer = ask(shop, "why", "ucxl://any:any@any:any/shop/tax.py#rate")
    assert [(v["summary"], v["number"], v["parent"], v["reason"]) for v in answer["versions"]] == [
        ("Fix the rate", 3, 2, "bug-discovery"),
        ("Raise the rate", 2, 1, "code-change"),
        ("Open the shop", 1, None, "initial-creation"),
    ]
    assert answer["origin"] == answer["versions"][-1]["commit"]
    assert (titles(answer)[0], answer["line"]) == ("Tax by country", 1)


def test_a_dotted_name_that_is_gone_is_told_with_its_commit(project):
    project.commit("Start", "#- cart.py\nclass Cart:\n    def clear(self):\n        return 1\n")
    gone = project.commit("Never empty it", "#- cart.py\nclass Cart: ...\n")
    assert f"Cart.clear went in {gone[:8]}" in project.stemma("why", "Cart.clear").stderr
    assert "is named `total`" in project.stemma("why", "Cart.total").stderr


def test_why_as_it_was_has_the_name_and_the_records_of_then(shop):
    shop.commit("Write records", RECORDS)
    shop.git("mv", "shop/tax.py", "shop/vat.py")
    shop.commit("Rename")
    answer = ask(shop, "why", "shop/vat.py::rate", "--at", "2020-03")
    assert answer["target"] == "shop/tax.py::rate"
    assert sorted(titles(answer)) == ["Open the shop", "Raise the rate"]
    assert "Tax by country" in titles(ask(shop, "why", "shop/tax.py::rate", "--at", "HEAD~"))
    assert "It is now shop/vat.py::rate" in shop.stemma("why", "shop/tax.py::rate").stderr
    for when, complaint in ("2001", "no commit as old"), ("--all", "neither a revision"):
        result = shop.stemma("why", "rate", f"--at={when}")
        assert result.exit_code == 2 and complaint in result.stderr


def test_related_decisions_rank_by_hops(shop):
    shop.write(RECORDS)
    found = ask(shop, "why", "render", "--hops", "3")["decisions"]
    assert {title(d): d["hops"] for d in found} == {
        "Open the shop": 0,
        "Pass the country": 1,
        "Send twice": 1,
        "Raise the rate": 1,
        "Fix the rate": 1,
        "Tax by country": 1,
        "Flat tax": 2,
    }
    assert [d["hops"] for d in found] == sorted(d["hops"] for d in found)
    country = next(d for d in found if title(d) == "Pass the country")
    assert country["via"] == [{"relation": "calls", "target": "shop/cart.py::total"}]


def test_timeline_ancestry_and_influence(shop):
    assert titles(ask(shop, "decisions", "list", "total")) == ["Pass the country", "Open the shop"]
    shop.write(RECORDS)
    dates = [decision["date"] for decision in ask(shop, "decisions", "list", "ADR-2")["decisions"]]
    assert len(dates) == 5 and dates == sorted(dates, reverse=True)
    assert titles(ask(shop, "decisions", "ancestry", "total")) == [
        "Flat tax",
        "Open the shop",
        "Tax by country",
        "Pass the country",
    ]
    cone = ask(shop, "decisions", "influence", "ADR-2", "--hops", "3")["decisions"]
    assert [(d["target"], d["hops"]) for d in cone] == [
        (None, 0),
        ("shop/tax.py::rate", 1),
        ("shop/cart.py::total", 2),
        ("shop/page.py::render", 3),
    ]


def test_the_shortest_path_runs_through_records_and_code(shop):
    shop.commit("Add", RECORDS)
    shop.commit("Add more", "#- shop/alone.py\ndef alone(): pass")
    stops = ask(shop, "decisions", "path", "ADR-1", "total")["stops"]
    assert [(stop["relation"], stop["target"]) for stop in stops] == [
        (None, "ADR-0001"),
        ("superseded-by", "ADR-0002"),
        ("decides", "shop/tax.py::rate"),
        ("called-by", "shop/cart.py::total"),
    ]
    assert shop.stemma("decisions", "path", "alone", "total").exit_code == 1


def test_decisions_by_maker_and_their_patterns(shop):
    by_b = ask(shop, "decisions", "list", "--maker", "author b")
    assert titles(by_b) == ["Fix the rate", "Raise the rate"]
    assert len(titles(ask(shop, "decisions", "list", "shop/mail.py"))) == 2
    found = ask(shop, "decisions", "patterns", "shop")
    assert found["makers"]["Author B"] == {"bug-discovery": 1, "code-change": 1}
    assert found["reasons"] == {"code-change": 3, "bug-discovery": 1, "initial-creation": 1}
    assert found["scopes"] == {"local": 4, "module": 1}
    assert found["months"] == {f"2020-0{month}": 1 for month in range(1, 6)}


def test_code_that_evolved_alike(shop):
    likest = ask(shop, "decisions", "similar", "rate")["similar"][0]
    assert (likest["target"], likest["score"]) == ("shop/tax.py::rounding", 1)


def test_reviewers_of_the_uncommitted_change(shop, monkeypatch):
    assert "No behaviour has changed" in shop.stemma("decisions", "reviewers").stdout
    shop.write(f"#- shop/tax.py\n{shop.read('shop/tax.py').replace('21', '22')}")
    found = ask(shop, "decisions", "reviewers")
    assert found["targets"] == ["shop/tax.py::rate"]
    assert [reviewer["name"] for reviewer in found["reviewers"]] == ["Author B", "Author A"]
    assert [(c["target"], c["times"], c["changed"]) for c in found["changes_with"]] == [
        ("shop/tax.py::rounding", 3, False)
    ]
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "Author B@example.invalid")
    assert [r["name"] for r in ask(shop, "decisions", "reviewers")["reviewers"]] == ["Author A"]
