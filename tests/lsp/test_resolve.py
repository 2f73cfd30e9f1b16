from tests.support.merges import RENAME, diverge


async def test_interference_is_a_diagnostic_with_a_repair_and_needs_no_trust(project, editor):
    diverge(project, *RENAME)
    (diagnostic,) = await editor.diagnostics("labels.py")
    assert diagnostic.code == "merge-renamed-name"
    assert editor.text_in("labels.py", diagnostic.range) == "price"
    assert diagnostic.related_information[0].location.uri == project.uri("pricing.py")
    actions = await editor.actions("labels.py", "price(")
    assert "Resolve and verify" in actions
    await editor.apply(actions["Use `retail`"])
    assert "pricing.retail(cost)" in editor.buffers["labels.py"]
    await editor.diagnostics("labels.py", until=lambda found: not found)
    assert not editor.questions


async def test_the_diff_and_its_evidence_are_shown_before_anything_is_applied(project, editor):
    # A repair stands even if a busy machine leaves no time to run it; a synthesis would not.
    diverge(project, *RENAME)
    await editor.diagnostics("labels.py")
    action = (await editor.actions("labels.py", "price("))["Resolve and verify"]
    editor.answers = ["Run once", "Apply"]
    page = await editor.page(action)
    assert "# labels.py: repaired" in page
    assert "# Checked with Python" in page
    assert "+    return pricing.retail(cost)" in page
    await editor.until(lambda: "retail" in editor.buffers["labels.py"])
    assert editor.questions[-1].message.startswith("1 file resolved")
    assert "retail" not in project.read("labels.py")
