import pytest


@pytest.fixture(autouse=True)
def shop(project):
    project.write("""
        #- tax.py
        class Tax:
            def rate(self): ...
        class Reduced(Tax):
            def rate(self): ...
        #- cart.py
        from tax import Tax
        def total(tax: Tax):
            tax.rate()
            return tax.rate()
        total(Tax())
    """)


def test_callers_are_shown_where_they_call(project):
    assert project.stemma("callers", "Reduced.rate").stdout == (
        "cart.py:3  total  (override 70%, 2 sites)\n"
    )
    assert project.stemma("callers", "total").stdout == "cart.py:5  (module)  (call 100%)\n"


def test_callees_as_json_come_surest_first(project):
    answer = project.stemma_json("callees", "cart.py:3")
    assert answer["target"] == "cart.py::total"
    assert [callee["target"] for callee in answer["callees"]] == [
        "tax.py::Tax.rate",
        "tax.py::Reduced.rate",
    ]
    assert answer["callees"][1] == {
        "target": "tax.py::Reduced.rate",
        "path": "tax.py",
        "line": 4,
        "kind": "override",
        "confidence": 0.7,
        "sites": [{"path": "cart.py", "line": 3}, {"path": "cart.py", "line": 4}],
    }


def test_nothing_to_list_is_said(project):
    result = project.stemma("callees", "Tax.rate")
    assert result.exit_code == 0
    assert result.stdout == "tax.py::Tax.rate has no callees in this workspace.\n"


def test_an_ambiguous_target_lists_the_choices(project):
    result = project.stemma("callers", "rate")
    assert result.exit_code == 2
    assert "tax.py::Reduced.rate" in result.stderr


def test_places_run_from_the_working_folder(project):
    project.commit("Start", "#- docs/index.md\nText\n")
    assert project.stemma("callers", "total", cwd="docs").stdout.startswith("../cart.py:5 ")


def test_the_callers_of_a_module_lead_on_to_its_impact(project):
    assert "`stemma impact tax.py`" in project.stemma("callers", "tax.py").stdout


def test_a_mistyped_command_gets_the_nearest(project):
    result = project.stemma("calers", "total")
    assert result.exit_code == 2
    assert "Did you mean 'callers'?" in result.stderr
