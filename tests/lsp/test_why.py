import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

CODE = """
    #- config.py
    def load(silent): return {}
    class Store:
        def flush_settings(self): pass
    #- app.py
    from config import load
    def main():
        return load(True), print(1)
    def stop(unknown):
        unknown.flush_settings()
"""


@pytest.fixture
def commits(project):
    return [
        project.commit("Add settings", CODE.format(1), author="Author A"),
        project.commit("Be quiet\n\nA missing variable is normal in tests.", CODE.format(2)),
    ]


async def hover_with(editor, path, at, words):
    """The first hover may come before history and the call graph have been read."""

    async def whole():
        return (text := await editor.hover(path, at)) and words in text and text

    return await editor.until(whole)


async def query(editor, name, path, at, /, **options):
    document, position = await editor.place(path, at)
    place = {"line": position.line, "character": position.character}
    argument = {"textDocument": {"uri": document.uri}, "position": place, **options}
    params = lsp.ExecuteCommandParams(name, [argument])
    return await editor.client.workspace_execute_command_async(params)


async def test_hover_on_a_definition_a_call_and_an_unsaved_rename(project, commits, editor):
    await hover_with(editor, "config.py", "load", "1 caller")
    text = await hover_with(editor, "config.py", "load", "Be quiet")
    assert "“A missing variable is normal in tests.”" in text
    assert "Why `load`" in await hover_with(editor, "app.py", "load(True)", "Be quiet")
    assert await editor.hover("app.py", "print") is None
    assert await editor.hover("app.py", "flush_settings") is None
    assert await editor.hover("config.py", "silent") is None

    editor.change("config.py", "def fresh(): pass\ndef load_all(silent): return 2\n")
    assert "Be quiet" in await hover_with(editor, "config.py", "load_all", "committed as")

    async def says_nothing_of_new_code():
        return await editor.hover("config.py", "fresh") is None

    await editor.until(says_nothing_of_new_code)
    project.commit("Count to three", "#- app.py\ndef main(): return 3")
    editor.change("app.py", project.read("app.py"))
    await hover_with(editor, "app.py", "main", "Count to three")


async def test_queries_answer_as_json_and_as_documents(commits, editor):
    answer = await query(editor, "stemma.why", "app.py", "load(True)", at=commits[0])
    assert (answer["target"], len(answer["versions"])) == ("config.py::load", 1)
    related = await query(editor, "stemma.related", "app.py", "main")
    assert [(d["summary"], d["path"], d["line"]) for d in related["decisions"] if d["hops"]] == [
        ("Be quiet", "config.py", 1)
    ]
    with pytest.raises(JsonRpcException, match="whole number"):
        await query(editor, "stemma.related", "app.py", "main", hops="two")

    actions = await editor.actions("config.py", "load")
    assert "normal in tests" in await editor.page(actions["Why is `load` as it is?"])
    for answers, words in [
        (["Related"], "Be quiet"),
        (["Timeline"], "Be quiet"),
        (["Ancestry"], "Add settings"),
        (["Influence"], "called by"),
        (["Reviewers"], "Author A"),
        (["Code that"], "`main`"),
        (["Patterns"], "initial creation 1"),
        (["Decision path", "app.py::main"], "called by"),
        (["As it was", "2020-01"], f"as it was at {commits[0][:8]}"),
        (["Decisions in this file by", "Author A"], "Add settings"),
    ]:
        editor.answers = answers
        assert words in await editor.page(actions["Explore its decisions…"])
    assert not any("Why is" in title for title in await editor.actions("app.py", "from"))
