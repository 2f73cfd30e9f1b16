import asyncio

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcRequestCancelled


async def test_a_mistyped_editor_setting_is_named_with_the_nearest_right_one(editor):
    await editor.start()
    editor.client.set_configuration({"exlude": ["build"]}, section="stemma")
    editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(None))
    await editor.until(lambda: any("Did you mean `exclude`?" in m for m in editor.messages))


async def test_a_command_without_a_document_says_what_to_pass(editor):
    await editor.start()
    await editor.client.workspace_execute_command_async(lsp.ExecuteCommandParams("stemma.apply"))
    await editor.until(lambda: any("got no document" in m for m in editor.messages))


async def test_nothing_is_said_about_plain_statements(project, editor):
    project.commit("Start", "#- a.py\nx = $01\n")
    assert await editor.hover() is None
    assert await editor.actions() == {}
    assert await editor.diagnostics("a.py", until=lambda found: True) == []


async def test_a_request_that_waits_for_the_index_can_be_cancelled(project, editor):
    calls = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(100))
    project.write("".join(f"#- m{n}.py\n{calls}" for n in range(200)))
    place = lsp.CallHierarchyPrepareParams(*await editor.place("m0.py", "f1"))
    protocol = editor.client.protocol
    asked = protocol.send_request(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, place, msg_id="slow")
    protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams("slow"))
    with pytest.raises(JsonRpcRequestCancelled):
        await asyncio.wrap_future(asked)
