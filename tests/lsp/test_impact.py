SHOP = """
    #- tax.py
    def rate():
        return 20
    #- test_tax.py
    import tax
    def test_rate(): tax.rate()
"""
TITLE = "Show what a change to `rate` touches"


async def test_the_action_is_on_a_definition_and_shows_a_page_of_links(project, editor):
    project.write(SHOP)
    assert TITLE not in await editor.actions("tax.py", "return")
    page = await editor.page((await editor.actions("tax.py", "rate"))[TITLE])
    assert f"[`test_tax.py::test_rate`](<{project.uri('test_tax.py')}#L2>)" in page


async def test_on_a_call_it_is_about_the_callee(project, editor):
    project.write(SHOP)
    impact = await editor.execute("stemma.impact", "test_tax.py", "rate()\n")
    assert impact["targets"] == ["tax.py::rate"]


async def test_the_queries_see_unsaved_text(project, editor):
    await editor.open("tax.py", project.write(SHOP).read("tax.py") + "def total(): rate()\n")
    impact = await editor.execute("stemma.impact", "tax.py", "return")
    assert [(c["path"], c["line"]) for c in impact["callers"]] == [("tax.py", 3)]
    found = await editor.execute("stemma.map", "tax.py", "return")
    assert [symbol["target"] for symbol in found["symbols"]] == ["tax.py::rate", "tax.py::total"]
    assert found["calls"] == [[1, 0, 1]]
