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


def test_doubtful_chains_come_last_but_are_not_left_out(project):
    project.write(SHOP).write("#- test_a.py\nimport cart\ndef test_a(): print(cart.checkout)\n")
    assert project.stemma("impact", "rate", "--tests").stdout.split() == [
        "test_cart.py::test_checkout",
        "test_a.py::test_a",
    ]


def test_code_that_no_test_reaches_is_named_and_gets_the_tests_that_speak_of_it(project):
    project.write(SHOP).write("""
        #- filters.py
        def do_shorten(text): ...
        #- test_pages.py
        def test_title(): render("{{ title | shorten }}")
        def test_footer(): render("{{ footer }}")
    """)
    impact = project.stemma_json("impact", "do_shorten", "Cart")
    assert impact["untested"] == ["filters.py::do_shorten"]
    assert [(test["id"], test["distance"]) for test in impact["tests"]] == [
        ("test_cart.py::test_checkout", 2),
        ("test_pages.py::test_title", None),
    ]
    assert "test_title  by its words only" in project.stemma("impact", "do_shorten").stdout


def test_a_class_is_no_caller_of_its_uncalled_method(project):
    project.write("""
        #- hooks.py
        class Hook:
            def __init__(self): ...
            def fire(self): ...
        def install(): Hook()
    """)
    callers = project.stemma_json("impact", "fire")["callers"]
    assert [caller["target"] for caller in callers] == ["hooks.py::install"]


def test_of_very_many_tests_it_tells_where_the_first_are(project):
    tests = "".join(f"def test_{n}(): cart.checkout()\n" for n in range(150))
    project.write(SHOP).write(f"#- test_many.py\nimport cart\n{tests}")
    assert "first 100 of them are in\n  test_many.py  99" in project.stemma("impact", "rate").stdout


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
    lines = "#- tax.py\ndef rate():\n"
    for rate, message in enumerate([essay, "Fix a crash in the rate", "Up", "Down", "Up again"]):
        project.commit(message, lines := f"{lines}    levy_{rate}()\n")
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
