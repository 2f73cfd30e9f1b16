from lsprotocol import types as lsp

SHOP = """
    #- tax.py
    def rate(): ...
    #- cart.py
    from tax import rate as vat
    def total():
        return "😀", vat()
"""


async def prepare(editor, path, at):
    params = lsp.CallHierarchyPrepareParams(*await editor.place(path, at))
    return await editor.client.text_document_prepare_call_hierarchy_async(params)


async def incoming(editor, item):
    params = lsp.CallHierarchyIncomingCallsParams(item)
    return await editor.client.call_hierarchy_incoming_calls_async(params)


async def outgoing(editor, item):
    params = lsp.CallHierarchyOutgoingCallsParams(item)
    return await editor.client.call_hierarchy_outgoing_calls_async(params)


async def test_callers_follow_buffers_and_the_disk(project, editor):
    project.write(SHOP)
    (rate,) = await prepare(editor, "tax.py", "rate")

    async def callers():
        return [call.from_.name for call in await incoming(editor, rate)]

    (call,) = await incoming(editor, rate)
    assert (call.from_.name, call.from_.detail) == ("total", "call 100% · cart.py")
    assert editor.text_in("cart.py", call.from_.selection_range) == "total"
    assert [editor.text_in("cart.py", site) for site in call.from_ranges] == ["vat"]

    editor.change("tax.py", "def first(): rate()\nhalf_typed(\ndef rate(): ...\n")
    assert await callers() == ["total", "first"]

    async def has_the_new_file():
        return await callers() == ["total", "late.py", "first"]

    project.write("#- late.py\nimport tax\ntax.rate()\n")
    await editor.until(has_the_new_file)

    (at_call,) = await prepare(editor, "cart.py", "vat()")
    assert (at_call.name, at_call.uri) == ("rate", project.uri("tax.py"))
    assert at_call.selection_range.start == lsp.Position(2, 4)


async def test_unlikely_callees_are_one_step_away(project, editor):
    kinds = "".join(f"class N{n}(Node):\n def run(self): ...\n" for n in range(10))
    walk = "def walk(node: Node): node.run()\ndef again(node: Node): node.run()\n"
    project.write(f"#- tree.py\nclass Node:\n def run(self): ...\n{kinds}{walk}")
    (item,) = await prepare(editor, "tree.py", "walk")
    likely, folded = await outgoing(editor, item)
    assert (likely.to.name, folded.to.name) == ("Node.run", "10 less likely")
    rest = await outgoing(editor, folded.to)
    assert [call.to.name for call in rest] == [f"N{n}.run" for n in range(10)]
    assert rest[0].to.detail == "override 30% · tree.py"
