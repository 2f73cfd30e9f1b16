import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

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


async def test_failures_and_a_patch_are_shown_then_it_is_applied_then_undone(project, editor):
    await start(project, editor)
    original = editor.buffers["shop.py"]
    editor.answers = ["Run once", "Apply 1"]
    await editor.open("test_shop.py")
    await editor.run((await editor.actions("shop.py", "ships_free"))["Synthesize a patch"])

    (failure,) = await editor.diagnostics("test_shop.py")
    assert failure.code == "failing-test"
    assert editor.text_in("test_shop.py", failure.range) == "test_at_the_limit"
    action = (await editor.actions("test_shop.py", "test_at_the_limit"))["Synthesize a patch"]
    assert action.kind == lsp.CodeActionKind.QuickFix

    await editor.until(lambda: editor.buffers["shop.py"] != original)
    assert editor.buffers["shop.py"] == original.replace(">", ">=")
    (shown,) = editor.client.shown_documents
    page = Path(to_fs_path(shown.uri)).read_text(encoding="utf-8")
    assert "+    return total >= 50  # Inclusive." in page
    assert "Passes 1 test that failed and 1 that passed" in page
    await editor.diagnostics("test_shop.py", until=lambda found: not found)

    async def undo():
        return (await editor.actions("shop.py", "ships_free")).get("Undo Stemma's last edit")

    await editor.apply(await editor.until(undo))
    assert editor.buffers["shop.py"] == original


async def test_a_search_needs_trust_reports_progress_and_can_be_cancelled(project, editor):
    await start(project, editor, SHOP + "    #- conftest.py\n    import time\n    time.sleep(60)\n")
    editor.answers = ["Cancel", "Run once"]
    action = (await editor.actions("test_shop.py", "test_at"))["Synthesize a patch"]
    await editor.run(action)
    await editor.until(lambda: editor.messages)
    await editor.run(action)

    reports = editor.client.progress_reports

    def ours():
        return next((t for t, seen in reports.items() if seen and "patch" in seen[0].title), None)

    token = await editor.until(ours)
    editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(token))
    await editor.until(lambda: reports[token][-1].kind == "end")
    assert [message[:15] for message in editor.messages] == ["Nothing was run"]
    assert not editor.client.shown_documents
    assert "Synthesize a patch" not in await editor.actions("shop.py", "return")
