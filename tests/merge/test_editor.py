from tests.support.merging import MIXED, diverge


async def test_a_conflict_is_explained_and_resolved_in_the_editor(project, editor):
    texts = diverge(project, MIXED)
    project.git("merge", "topic", check=False)

    async def conflicts(count):
        def ours(found):
            return [each for each in found if each.code == "merge-conflict"]

        return ours(await editor.diagnostics("app.py", lambda found: len(ours(found)) == count))

    assert [found.message for found in await conflicts(2)] == [
        "Conflict. Ours (HEAD) added `import sys`. Theirs (topic) added `import re`. "
        "It is safe to combine them.",
        "Conflict in `rate`. Ours (HEAD) changed `19` to `20`. "
        "Theirs (topic) changed `19` to `16`.",
    ]
    hover = await editor.hover("app.py", "return 16")
    shown = "Our change", "Because of ours.", "Their change", "Because of theirs."
    assert sorted(shown, key=hover.index) == list(shown)

    editor.change("app.py", editor.buffers["app.py"].replace('"a"', '"typed"'))
    await conflicts(2)
    await editor.apply((await editor.actions("app.py", "<<<"))["Resolve all that are safe"])
    await conflicts(1)
    actions = await editor.actions("app.py", "return 16")
    assert [title for title in actions if title.startswith(("Take", "Resolve all"))] == [
        "Take ours (HEAD)",
        "Take theirs (topic)",
        "Take both, ours first",
    ]
    await editor.apply(actions["Take theirs (topic)"])
    expected = texts["theirs"].replace("re\n", "re\nimport sys\n", 1).replace('"a"', '"typed"')
    assert editor.buffers["app.py"] == expected
