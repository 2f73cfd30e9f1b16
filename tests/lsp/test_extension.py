import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.support.project import Project

SHOP = """
    #- tax.py
    def ra$0te(): return 0.2
    def price(net): return net * (1 + rate())
    #- tests/test_tax.py
    from tax import price
    def test_price(): assert price(10) == 12
"""


async def test_lists_of_places_and_the_hover_as_text(project, editor):
    project.commit("Charge *tax*", SHOP)
    callers = await editor.execute("stemma.places", list="callers")
    assert callers == {
        "root": project.root.as_uri(),
        "places": [{"path": "tax.py", "line": 2, "text": "price (call 100%)"}],
    }
    (test,) = (await editor.execute("stemma.places", list="tests"))["places"]
    assert test["text"] == "tests/test_tax.py::test_price"
    (callee,) = (await editor.execute("stemma.places", "tax.py", "price", list="callees"))["places"]
    assert callee["line"] == 1
    with pytest.raises(JsonRpcException, match="Give one of callers"):
        await editor.execute("stemma.places", list="friends")

    async def has_history():
        return "Charge *tax*" in (await editor.execute("stemma.hover"))["text"]

    await editor.until(has_history)


async def test_it_offers_nothing_that_a_type_checker_does(editor):
    offered = (await editor.start()).capabilities
    assert not (offered.completion_provider or offered.rename_provider)
    assert not (offered.document_symbol_provider or offered.document_formatting_provider)
    assert offered.experimental["stemma"]["version"] == 1
    assert {"stemma/why", "stemma/map"} < set(offered.experimental["stemma"]["requests"])


async def test_the_code_lens_is_switched_on_without_a_restart(project, editor):
    project.commit("Charge tax", SHOP)
    document, _ = await editor.place()

    async def lenses():
        return await editor.client.text_document_code_lens_async(lsp.CodeLensParams(document))

    assert not await lenses()
    editor.client.set_configuration({"code-lens": True}, section="stemma")
    editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(None))
    rate, _ = await editor.until(lenses)
    assert rate.command.title == "1 caller · 1 decision"
    assert "Charge tax" in await editor.page(rate)


async def test_a_client_that_asks_for_it_hears_of_a_new_commit(project, editor):
    project.commit("Charge tax", SHOP)
    await editor.start(experimental={"stemma": {"version": 1}})
    await editor.execute("stemma.why")
    heard = []
    editor.client.feature("stemma/didChangeDecisions")(lambda _: heard.append(True))
    project.commit("Raise the rate", SHOP.replace("0.2", "0.25"))

    async def knows():
        return heard and len((await editor.execute("stemma.why"))["versions"]) == 2

    await editor.until(knows)


async def test_each_root_has_its_own_history(project, editor):
    for name in "north", "south":
        Project(project.root / name).commit(f"Charge tax in the {name}", SHOP)
    north, south = (lsp.WorkspaceFolder(project.uri(name), name) for name in ("north", "south"))
    await editor.start(root_uri=None, workspace_folders=[north])
    change = lsp.WorkspaceFoldersChangeEvent(added=[south], removed=[])
    editor.client.workspace_did_change_workspace_folders(
        lsp.DidChangeWorkspaceFoldersParams(change)
    )
    for name in "north", "south":
        why = await editor.execute("stemma.why", f"{name}/tax.py", "rate")
        assert why["root"] == project.uri(name)
        assert why["decisions"][0]["summary"] == f"Charge tax in the {name}"
