SHOP = """
    #- tax.py
    def rate():
        return 20
    #- cart.py
    import tax
    class Cart:
        def total(self):
            return tax.rate()
    def checkout():
        return Cart().total()
    def countdown(n):
        return n and countdown(n - 1)
    #- test_cart.py
    import cart
    def test_checkout(): cart.checkout()
    def test_countdown(): cart.countdown(1)
"""


def test_it_lists_callers_and_tests_even_without_git(project):
    impact = project.write(SHOP).stemma_json("impact", "rate")
    assert [(c["target"], c["line"], c["distance"], c["via"]) for c in impact["callers"]] == [
        ("cart.py::Cart.total", 3, 1, "tax.py::rate"),
        ("cart.py::checkout", 5, 2, "cart.py::Cart.total"),
    ]
    assert [(t["id"], t["line"]) for t in impact["tests"]] == [("test_cart.py::test_checkout", 2)]
    assert "not in a git repository" in impact["notices"][0]
    assert "Tests to run: 1 of 2" in project.stemma("impact", "Cart").stdout
    assert "not in a git repository" in project.stemma("impact").stderr


def test_doubtful_chains_are_counted_apart_and_can_be_left_out(project):
    project.write(SHOP).write("#- test_tax.py\nimport tax\ndef test_name(): print(tax.rate)\n")
    assert "2 of 3 (1 with a confidence of 0.5 or more)" in project.stemma("impact", "rate").stdout
    likely = project.stemma("impact", "rate", "--tests", "--min-confidence", "0.5")
    assert likely.stdout == "test_cart.py::test_checkout\n"


def test_records_commits_and_undone_changes_are_at_stake(project):
    project.commit("Open the shop", SHOP)
    record = "# 1. Fix the rate\n\nStatus: accepted\n\n## Decision\n\n`tax.rate` is constant.\n"
    project.commit("Record it", f"#- docs/adr/0001-rate.md\n{record}")
    tried = project.commit("Lower the rate", "#- tax.py\ndef rate():\n    return 5\n")
    project.git("revert", "--no-commit", tried)
    undone = project.commit(
        f'Revert "Lower the rate"\n\nThis reverts commit {tried}.\n\nOur auditor did not allow it.'
    )
    project.write("#- tax.py\ndef rate():\n    return 5\n")
    for args in ["rate"], []:
        decisions = {d["kind"]: d for d in project.stemma_json("impact", *args)["decisions"]}
        assert decisions["record"]["path"] == "docs/adr/0001-rate.md"
        assert decisions["commit"]["summary"] == "Open the shop"
        assert decisions["undone"]["commit"] == tried
        assert decisions["undone"]["undone_by"]["commit"] == undone
        assert '"Our auditor did not allow it."' in project.stemma("impact", *args).stdout


def test_fixes_and_recent_commits_are_most_at_stake(project):
    essay = "Open the shop\n\nWe sell for two reasons, because it pays and since it is fun."
    for rate, message in enumerate([essay, "Fix a crash in the rate", "Up", "Down", "Up again"]):
        project.commit(message, f"#- tax.py\ndef rate():\n    return {rate}\n")
    summaries = [d["summary"] for d in project.stemma_json("impact", "rate")["decisions"]]
    assert summaries == ["Fix a crash in the rate", "Up again", "Down"]


def test_path_shows_each_call_with_its_line(project):
    assert project.write(SHOP).stemma("path", "checkout", "tax.py").stdout.splitlines() == [
        "cart.py::checkout",
        "  → cart.py::Cart.total  (at cart.py:6)",
        "  → tax.py::rate  (at cart.py:4)",
    ]


def test_path_says_when_there_is_none(project):
    result = project.write(SHOP).stemma("path", "rate", "checkout")
    assert (result.exit_code, "one the other way" in result.stdout) == (1, True)
    assert project.stemma_json("path", "rate", "rate") == {"calls": []}


def test_the_path_from_a_function_to_itself_is_its_recursion(project):
    [call] = project.write(SHOP).stemma_json("path", "countdown", "countdown")["calls"]
    assert (call["callee"], call["line"]) == ("cart.py::countdown", 8)
