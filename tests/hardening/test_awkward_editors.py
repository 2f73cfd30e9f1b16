"""Editors as they really behave get the answers of the clean case."""

import json
import subprocess
import sys
import time

import psutil
import pytest
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from tests.support.project import Project

SHOP = "#- é x/tax.py\ndef rate(): return 1\ndef price(): return rate()\n"


def open_as(editor, uri, text):
    item = lsp.TextDocumentItem(uri, "python", 1, text)
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))


async def callers(editor, uri):
    """The name and the URI of each caller of the first definition in a file."""
    place = lsp.CallHierarchyPrepareParams(lsp.TextDocumentIdentifier(uri), lsp.Position(0, 5))
    items = await editor.client.text_document_prepare_call_hierarchy_async(place)
    if not items:
        return None
    params = lsp.CallHierarchyIncomingCallsParams(items[0])
    calls = await editor.client.call_hierarchy_incoming_calls_async(params)
    return [(call.from_.name, call.from_.uri) for call in calls]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_an_edit_lands_after_emoji_and_odd_line_breaks(project, editor, encoding):
    text = "def {}(): return 1\r\n\f#\r\nA = '\u2028'\r\nB = '😀é'  # See `old_rate`, 😀.\r\n"
    project.commit("Start", "#- a.py\n" + text.format("old_rate"))
    project.commit("Rename", "#- a.py\n" + text.format("new_rate"))
    await editor.start(encoding=encoding)
    (stale,) = await editor.diagnostics("a.py")
    assert editor.text_in("a.py", stale.range).strip("`") == "old_rate"
    await editor.apply((await editor.actions("a.py", "old_rate"))["Update to `new_rate`"])
    assert editor.buffers["a.py"] == text.format("new_rate").replace("old_rate", "new_rate")


async def test_one_file_under_several_spellings(project, editor, tmp_path):
    project.commit("Start", SHOP)
    (tmp_path / "link").symlink_to(project.root)
    plain = project.uri("é x/tax.py")
    opened = (tmp_path / "link/é x/tax.py").as_uri().replace("%C3%A9", "%c3%a9")
    await editor.start()
    open_as(editor, opened, "def rate(): return 1\ndef unsaved(): return rate()\n")
    for spelling in opened, plain, plain.replace("%C3%A9", "é"), plain.replace(":///", ":/"):
        assert await callers(editor, spelling) == [("unsaved", opened)]


def test_the_spellings_of_a_windows_drive_are_one_path():
    spellings = "file:///C:/src/a.py", "file:///c%3A/src/a.py", "file:///c:/src/a.py"
    assert len({to_fs_path(uri) for uri in spellings}) == 1


async def test_buffers_that_are_no_files_see_the_project_and_disturb_nothing(project, editor):
    project.commit("Add the rate", SHOP)
    project.commit("Add the top", "#- top.py\ndef top(): return 1\n")
    await editor.start()
    book = project.uri("é x/book.ipynb").replace("file://", "vscode-notebook-cell:")
    open_as(editor, f"{book}#W0", "%matplotlib inline\nfrom tax import (\n    rate,\n)")
    texts = {f"{book}#W1": "x =  rate()", "untitled:Untitled-1": "x =  top()\nfrom top import top"}

    async def hover(uri):
        params = lsp.HoverParams(lsp.TextDocumentIdentifier(uri), lsp.Position(0, 5))
        found = await editor.client.text_document_hover_async(params)
        return found.contents.value if found else ""

    for (uri, text), origin in zip(texts.items(), ["Add the rate", "Add the top"], strict=True):
        open_as(editor, uri, text)

        async def tells_the_origin(uri=uri, origin=origin):
            return origin in await hover(uri)

        await editor.until(tells_the_origin)
    assert await callers(editor, f"{book}#W1") == [("price", project.uri("é x/tax.py"))]
    open_as(editor, elsewhere := "file:///c%3A/elsewhere/a.py", "def rate(): ...\n")
    assert await hover(elsewhere) == ""
    assert await callers(editor, project.uri("top.py")) == []
    assert editor.messages == []

    place = {"textDocument": {"uri": "untitled:Untitled-1"}}
    await editor.client.workspace_execute_command_async(
        lsp.ExecuteCommandParams("stemma.decide", [place])
    )
    await editor.until(lambda: any("needs a file" in message for message in editor.messages))


@pytest.mark.parametrize("is_a_repository", [False, True])
async def test_nested_roots_count_each_call_once(project, editor, is_a_repository):
    project.commit("Start", "#- outer.py\n")
    inner = Project(project.root / "inner") if is_a_repository else project
    inner.commit("Add tax", SHOP if is_a_repository else SHOP.replace("#- ", "#- inner/"))
    roots = [lsp.WorkspaceFolder(project.uri(name), name) for name in ("", "inner")]
    await editor.start(workspace_folders=roots)
    uri = project.uri("inner/é x/tax.py")
    assert await callers(editor, uri) == [("price", uri)]


async def test_a_branch_switch_that_changes_thousands_of_files(project, editor):
    project.commit("Start", "#- tax.py\ndef rate(): return 1\n")
    project.git("switch", "-qc", "large")
    files = (f"#- p{n % 40}/m{n}.py\nimport tax\ntax.rate()\n" for n in range(2000))
    project.commit("Grow", "".join(files))
    project.git("switch", "-q", "main")
    await editor.start()
    for branch, expected in ("main", 0), ("large", 2000), ("main", 0):
        project.git("switch", "-q", branch)

        async def has_followed(expected=expected):
            return len(await callers(editor, project.uri("tax.py"))) == expected

        await editor.until(has_followed)


def send(server, method, params, **id):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def start(project, *python, editor=None):
    server = subprocess.Popen(
        [sys.executable, *python, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    params = {"rootUri": project.root.as_uri(), "capabilities": {}, "processId": editor}
    send(server, "initialize", params, id=1)
    return server


def test_a_stray_print_stays_out_of_the_protocol(project):
    noisy = (
        "import os, stemma.cli.main, stemma.lsp.handlers.session as session\n"
        "quiet = session.initialize\n"
        "def noisy(*args): print('stray', flush=True); os.system('echo stray'); quiet(*args)\n"
        "session.initialize = noisy\n"
        "stemma.cli.main.main()"
    )
    with start(project, "-c", noisy) as server:
        assert server.stdout.readline().startswith(b"Content-Length")
        assert b"stray" not in server.communicate()[0]


@pytest.mark.parametrize("dies", ["editor", "server"])
def test_no_process_is_left_behind(project, dies):
    calls = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(100))
    project.write("".join(f"#- m{n}.py\n{calls}" for n in range(500)))
    with start(project, "-m", "stemma") as server:
        send(server, "initialized", {})
        process = psutil.Process(server.pid)
        while len(family := process.children(recursive=True)) < 2:
            assert server.poll() is None
            time.sleep(0.01)
        if dies == "server":
            server.kill()
        server.communicate(timeout=60)
    _, alive = psutil.wait_procs(family, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_the_server_follows_an_editor_whose_pipe_stays_open(project):
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with editor, start(project, "-m", "stemma", editor=editor.pid) as server:
        assert server.stdout.readline().startswith(b"Content-Length")
        editor.kill()
        assert server.wait(timeout=60) == 1
