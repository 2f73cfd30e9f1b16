import pytest

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.records import find_record, linked_records
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source

SHOP = """
    #- shop/cart.py
    # Kept simple on purpose: ADR 1.
    def total(): ...

    def round_total(): ...

    class Cart:
        def add(self): ...

    class Wishes:
        def add(self): ...
    #- shop/tax.py
    def rate(): ...
    #- docs/adr/0001-simple.md
    # Keep totals simple
    #- docs/adr/0002-rounding.md
    # Rounding

    Status: accepted

    `round_total` rounds once, and `Cart.add` never does. See shop/tax.py.
"""


def links(project, path, qualname):
    found = linked_records(project.snapshot(), Symbol(path, qualname), Job())
    return [(link.record.id, link.kind) for link in found]


def test_links_by_citation_name_and_path(project):
    project.write(SHOP)
    assert links(project, "shop/cart.py", "total") == [("ADR-0001", "cites")]
    assert links(project, "shop/cart.py", "round_total") == [("ADR-0002", "names")]
    assert links(project, "shop/cart.py", "Cart.add") == [("ADR-0002", "names")]
    assert links(project, "shop/cart.py", "Wishes.add") == []
    assert links(project, "shop/tax.py", "rate") == [("ADR-0002", "path")]


def test_links_follow_unsaved_edits(project):
    project.write(SHOP)
    assert links(project, "shop/cart.py", "Wishes.add") == []
    project.workspace.set_buffer("docs/adr/0001-simple.md", Source("# Wishes\n\n`Wishes.add()`"))
    assert links(project, "shop/cart.py", "Wishes.add") == [("ADR-0001", "names")]


def test_the_command_lists_records_but_not_ignored_ones(project):
    project.commit("Start", SHOP + "#- .gitignore\n    *-draft.md\n".replace("#-", "    #-"))
    project.write("#- docs/adr/0003-draft.md\n# Draft\n")
    listed = project.stemma_json("records")["records"]
    assert [(r["id"], r["title"], r["status"]) for r in listed] == [
        ("ADR-0001", "Keep totals simple", "unknown"),
        ("ADR-0002", "Rounding", "accepted"),
    ]
    assert "ADR-0002  accepted    Rounding" in project.stemma("records").stdout


def test_a_number_that_was_given_twice_needs_a_path(project):
    snapshot = project.write(SHOP).write("#- docs/adr/0002-tax.md\n# Tax\n").snapshot()
    with pytest.raises(StemmaError, match="names 2 records"):
        find_record(snapshot, "ADR 2", Job())
    assert find_record(snapshot, "docs/adr/0002-tax.md", Job()).title == "Tax"
    assert find_record(snapshot, "ADR-9", Job()) is None


def test_history_links_by_former_name_and_by_commit(project):
    def code(name, rate):
        return (
            f"#- tax.py\ndef {name}(amount):\n    total = amount * {rate}\n    return total + 1\n"
        )

    project.commit("Plan", "#- adr/0001-a.md\n# A\n\n`flat_tax` adds.\n#- adr/0002-b.md\n# B\n")
    project.commit("Start, as in ADR 2", code("flat_tax", 1))
    project.commit("Raise", code("flat_tax", 2) + "#- DECISIONS.md\n# Log\n## D-1: Raise\nYes.\n")
    project.commit("Other", "#- DECISIONS.md\n# Log\n## D-1: Raise\nYes.\n## D-2: Other\nNo.\n")
    project.commit("Rename", code("tax_on", 2))
    snapshot, symbol = project.snapshot(), Symbol("tax.py", "tax_on")
    found = linked_records(snapshot, symbol, Job(), snapshot.history.lineage(symbol, Job()))
    assert [(link.record.id, link.kind) for link in found] == [
        ("ADR-0001", "names"),
        ("D-1", "commit"),
        ("ADR-0002", "commit"),
    ]


def test_a_record_that_cannot_be_read_is_named(project):
    project.write("#- docs/adr/0001-cents.md\n# Cents\n")
    (project.root / "docs/adr/0002-tax.md").write_bytes("# Tax\n".encode("utf-16-le"))
    assert "docs/adr/0002-tax.md holds a NUL byte" in project.stemma("records").stderr


def test_a_record_that_lists_many_files_is_about_none_of_their_functions(project):
    names = [f"shop/part_{n}.py" for n in range(9)]
    project.write("".join(f"#- {name}\nclass A:\n    def __init__(self): ...\n" for name in names))
    project.write(f"#- docs/adr/0001-layout.md\n# Layout\n\n{' '.join(names)}\n")
    project.write(f"#- docs/adr/0002-first.md\n# First\n\nEvery `__init__` in {names[0]}.\n")
    found = linked_records(project.snapshot(), Symbol(names[0], "A.__init__"), Job())
    assert [(link.record.title, link.kind) for link in found] == [("First", "path")]
