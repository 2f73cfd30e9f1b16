from stemma.verify.trust import is_trusted

BEFORE = "def half(n: int):\n    return n // 2\n"


async def test_an_unsaved_change_is_verified_once_trusted_and_kept_as_a_test(project, editor):
    project.commit("Start", f"#- shop.py\n{BEFORE}")
    await editor.open("shop.py", BEFORE.replace("n // 2", "-(-n // 2)"))
    title = "Verify `half` against HEAD and its assertions"
    assert title not in await editor.actions("shop.py", "return")
    action = (await editor.actions("shop.py", "half"))[title]

    editor.answers = ["Cancel", "Run once", "Insert"]
    await editor.run(action)
    await editor.until(lambda: any("Nothing was run" in message for message in editor.messages))
    page = await editor.page(action)
    assert "## Refuted: half does not behave as in HEAD" in page
    await editor.until(lambda: len(editor.client.shown_documents) == 2)
    assert project.read("tests/test_shop.py") == (
        "from shop import half\n\n\n"
        "def test_half_behaves_as_before():\n    result = half(1)\n    assert result == 0\n"
    )
    assert not is_trusted(project.root)


async def test_with_nothing_to_check_it_does_not_ask_for_trust(project, editor):
    project.commit("Start", f"#- shop.py\n{BEFORE}")
    await editor.open("shop.py", BEFORE)
    actions = await editor.actions("shop.py", "half")
    await editor.run(actions["Verify `half` against HEAD and its assertions"])
    await editor.until(lambda: any("No file has changed" in text for text in editor.messages))
