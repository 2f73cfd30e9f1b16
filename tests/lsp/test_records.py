from lsprotocol import types as lsp

OLD, NEW = "docs/adr/0001-cents.md", "docs/adr/0002-decimals.md"
SHOP = """
    #- pay.py
    def round_total(total):
        # As in ADR-1.
        return round(total * 100) / 100
    #- docs/adr/0001-cents.md
    # Keep cents

    Status: superseded by ADR-2
    #- docs/adr/0002-decimals.md
    # Use <b>decimals

    Status: accepted

    ## Decision

    Only `round_total` rounds.
"""


def texts(editor, locations):
    paths = (place.uri.removeprefix(f"{editor.project.root.as_uri()}/") for place in locations)
    return [(p, editor.text_in(p, place.range)) for p, place in zip(paths, locations, strict=True)]


async def test_between_a_citation_and_its_record(project, editor):
    async def definition(path, at):
        params = lsp.DefinitionParams(*await editor.place(path, at))
        return texts(editor, await editor.client.text_document_definition_async(params) or [])

    project.commit("Start", SHOP)
    assert "**ADR-0001 Keep cents** (superseded)" in await editor.hover("pay.py", "ADR-1")
    assert "Only round_total rounds.\n\nAbout `round_total`" in await editor.hover(OLD, "ADR-2")
    assert await editor.hover(NEW, "Status") is None
    assert await definition("pay.py", "ADR-1") == [(OLD, "Keep cents")]
    assert await definition(NEW, "round_total") == [("pay.py", "round_total")]
    assert await definition("pay.py", "round(") == []
    document, position = await editor.place(OLD, "Keep")
    params = lsp.ReferenceParams(lsp.ReferenceContext(False), document, position)
    found = await editor.client.text_document_references_async(params)
    assert texts(editor, found) == [("pay.py", "ADR-1")]

    (diagnostic,) = await editor.diagnostics("pay.py")
    assert diagnostic.code == "superseded-citation"
    assert texts(editor, [note.location for note in diagnostic.related_information])[0][0] == OLD
    await editor.apply((await editor.actions("pay.py", "ADR-1"))["Cite `ADR-2`"])
    await editor.diagnostics("pay.py", until=lambda found: not found)


async def test_a_stale_record_is_mended_or_confirmed(project, editor):
    project.commit("Start", SHOP)
    project.write("#- pay.py\n" + project.read("pay.py").replace("round_total", "to_cents"))
    project.commit("Rename")
    (diagnostic,) = await editor.diagnostics(NEW)
    assert (diagnostic.code, editor.text_in(NEW, diagnostic.range)) == (
        "stale-reference",
        "round_total",
    )
    argument = {"textDocument": {"uri": project.uri(NEW)}, "paths": ["docs"]}
    params = lsp.ExecuteCommandParams("stemma.check", [argument])
    report = await editor.client.workspace_execute_command_async(params)
    assert [(finding["path"], finding["line"]) for finding in report["findings"]] == [(NEW, 7)]

    await editor.apply((await editor.actions(NEW, "round_total"))["Update to `to_cents`"])
    assert "Only `to_cents` rounds." in editor.buffers[NEW]
    await editor.diagnostics(NEW, until=lambda found: not found)
    editor.change(NEW, project.read(NEW))
    await editor.diagnostics(NEW)
    await editor.run((await editor.actions(NEW, "round_total"))["Still true"])
    await editor.diagnostics(NEW, until=lambda found: not found)
    assert len(list((project.root / ".stemma/journal").iterdir())) == 1


async def test_history_findings_and_recording_a_decision(project, editor):
    for parameters in ("a", "a, b", "a, b, c", "a, b, c, d"):
        code = f'#- pay.py\ndef pay({parameters}):\n    """Pay `a`."""\n    return a\n'
        project.commit("Fix a crash", code)
    found = await editor.diagnostics("pay.py")
    assert [diagnostic.code for diagnostic in found] == ["low-confidence", "stale-context"]
    assert "Record a decision" not in await editor.actions("pay.py", "return")
    page = await editor.page((await editor.actions("pay.py", "pay("))["Record a decision"])
    assert "# Decision about pay\n\n* Affects: `pay.py::pay`" in page
    await editor.execute("stemma.confirm", "pay.py", "Pay")
    await editor.diagnostics("pay.py", until=lambda found: not found)
