import sys

import pytest
from lsprotocol import types as lsp

SHOP = """
    #- shop.py
    def ships_free(total):
        return total > 50  # Inclusive.
    #- test_shop.py
    from shop import ships_free

    def test_at_the_limit():
        assert ships_free(50)

    def test_around_the_limit():
        assert ships_free(51) and not ships_free(49)
"""


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


async def start(project, editor, archive=SHOP):
    project.write(archive)
    options = {"python": sys.executable, "fix": {"budget": 90}}
    await editor.start(initialization_options=options)
    await editor.open("shop.py")


async def test_a_patch_is_shown_then_applied_then_undone(project, editor):
    await start(project, editor)
    editor.answers = ["Run once", "Apply 1"]
    original = editor.buffers["shop.py"]

    action = (await editor.actions("test_shop.py", "test_at_the_limit"))["Synthesize a patch"]
    page = await editor.page(action)
    assert "+    return total >= 50  # Inclusive." in page
    assert "Breaks none of 1 other test." in page
    await editor.until(lambda: editor.buffers["shop.py"] != original)
    assert editor.buffers["shop.py"] == original.replace(">", ">=")
    await editor.diagnostics("test_shop.py", until=lambda found: not found)

    async def undo():
        return (await editor.actions("shop.py", "ships_free")).get("Undo Stemma's last edit")

    await editor.apply(await editor.until(undo))
    assert editor.buffers["shop.py"] == original


async def test_on_a_function_failures_become_diagnostics_and_cancel_changes_nothing(
    project, editor
):
    await start(project, editor)
    editor.answers = ["Run once", "Cancel"]
    await editor.run((await editor.actions("shop.py", "ships_free"))["Synthesize a patch"])

    (failure,) = await editor.diagnostics("test_shop.py")
    assert failure.code == "failing-test"
    assert editor.text_in("test_shop.py", failure.range) == "test_at_the_limit"
    await editor.until(lambda: len(editor.questions) == 2)
    assert editor.buffers["shop.py"] == project.read("shop.py")
    action = (await editor.actions("test_shop.py", "test_at_the_limit"))["Synthesize a patch"]
    assert action.kind == lsp.CodeActionKind.QuickFix


async def test_a_search_reports_progress_and_can_be_cancelled(project, editor):
    await start(project, editor, SHOP.replace("assert ships_free(50)", "assert not ships_free"))
    project.write("#- conftest.py\nimport time\ntime.sleep(60)\n")
    editor.answers = ["Run once"]
    await editor.run((await editor.actions("test_shop.py", "test_at"))["Synthesize a patch"])

    reports = editor.client.progress_reports

    def ours():
        return next((t for t, seen in reports.items() if seen and "patch" in seen[0].title), None)

    token = await editor.until(ours)
    editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(token))
    await editor.until(lambda: reports[token][-1].kind == "end")
    assert len(editor.questions) == 1
    assert not editor.client.shown_documents and not editor.messages


async def test_nothing_runs_without_trust(project, editor):
    await start(project, editor)
    editor.answers = ["Cancel"]
    await editor.run((await editor.actions("test_shop.py", "test_at"))["Synthesize a patch"])
    await editor.until(lambda: editor.messages)
    assert "Nothing was run" in editor.messages[0]
    assert "Synthesize a patch" not in await editor.actions("shop.py", "return")
