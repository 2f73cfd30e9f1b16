from datetime import date

import pytest

from stemma.core.job import Job
from stemma.features.records import linked_records
from stemma.syntax.outline import Symbol

CODE = "#- shop/tax.py\ndef rate(): ...\n"


def decide(project, *args):
    made = project.stemma_json("decide", "Look rates up", "shop/tax.py::rate", *args)
    return made["path"], project.read(made["path"]).replace(made["date"], "TODAY")


def statuses(project):
    return {
        record["title"]: record["status"] for record in project.stemma_json("records")["records"]
    }


def test_the_first_record_is_madr_and_linked_to_the_symbol(project):
    path, text = decide(project.write(CODE), "--why", "They change.")
    assert path == "docs/decisions/0001-look-rates-up.md"
    assert text == (
        "---\nstatus: accepted\ndate: TODAY\n---\n\n# Look rates up\n\n"
        "* Affects: `shop/tax.py::rate`\n\n## Context and Problem Statement\n\nThey change.\n\n"
        "## Decision Outcome\n\nLook rates up\n\n## Consequences\n"
    )
    (link,) = linked_records(project.snapshot(), Symbol("shop/tax.py", "rate"), Job())
    assert (link.record.id, link.kind) == ("ADR-0001", "names")


@pytest.mark.parametrize(
    ("old_path", "old", "new_path", "start"),
    [
        (
            "doc/adr/0009-fix.md",
            "# 9. Fix rates\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Context\n\nX\n",
            "doc/adr/0010-look-rates-up.md",
            "# 10. Look rates up\n\nDate: TODAY\n",
        ),
        (
            "decisions/adr-009-fix.md",
            "# ADR-009: Fix rates\r\n\r\n**Status:** Accepted\r\n",
            "decisions/adr-010-look-rates-up.md",
            "# ADR-010: Look rates up\r\n\r\n**Status:** Accepted\r\n",
        ),
        (
            "docs/decisions/0009_fix.rst",
            "0009 Fix rates\n####\n\nStatus\n******\n\n**Accepted**\n",
            "docs/decisions/0010_look_rates_up.rst",
            "0010 Look rates up\n##################\n",
        ),
        (
            "docs/adr/20200101-fix.md",
            "# Fix rates\n\n- Status: accepted\n",
            f"docs/adr/{date.today():%Y%m%d}-look-rates-up.md",
            "# Look rates up\n\n- Status: accepted\n- Date: TODAY\n",
        ),
        (
            "adr/0009-fix/README.md",
            "---\nstatus: 'accepted'\n---\n# Fix rates\n",
            "adr/0010-look-rates-up/README.md",
            "---\nstatus: accepted\n",
        ),
        (
            "adr/0009-fix.md",
            "# Fix rates\n\n| Status | By |\n|-|-|\n| Accepted | Author A |\n",
            "adr/0010-look-rates-up.md",
            "# Look rates up\n\n| Status | Date |\n",
        ),
        (
            "adr/9-fix.adoc",
            "= Fix rates\n\nText.",
            "adr/10-look-rates-up.adoc",
            "= Look rates up\n",
        ),
    ],
)
def test_a_record_follows_the_style_of_the_one_before(project, old_path, old, new_path, start):
    project.write(f"{CODE}#- {old_path}\n{old}")
    path, text = decide(project, "--supersedes", old_path)
    assert (path, text[: len(start)]) == (new_path, start)
    assert statuses(project) == {"Fix rates": "superseded", "Look rates up": "accepted"}
    assert linked_records(project.snapshot(), Symbol("shop/tax.py", "rate"), Job())


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_gains_an_entry_at_its_newest_end(project, order):
    entries = ["## D-001: Use cents\nStatus: accepted\n", "## D-002: Fix rates\nStatus: accepted\n"]
    project.write(f"{CODE}#- DECISIONS.md\n# Decisions\n\n" + "\n".join(entries[::order]))
    _, text = decide(project, "--supersedes", "D-002")
    assert "## D-003: Look rates up\n\nStatus: accepted\n" in text
    assert list(statuses(project).items())[::order] == [
        ("Use cents", "accepted"),
        ("Fix rates", "superseded"),
        ("Look rates up", "accepted"),
    ]


def test_the_nearest_folder_of_records_is_used(project):
    project.write(f"{CODE}#- docs/adr/0001-a.md\n# A\n#- docs/adr/0002-b.md\n# B\n")
    project.write("#- shop/docs/adr/0001-c.md\n# C\n")
    assert decide(project)[0] == "shop/docs/adr/0002-look-rates-up.md"
    assert project.stemma_json("decide", "Other")["path"] == "docs/adr/0003-other.md"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["?!"], "needs a title"),
        (["shop/tax.py::rate"], "not a title"),
        (["Template"], "taken for a template"),
        (["Good", "missing"], "is named `missing`"),
        (["Good", "--supersedes", "ADR-4"], "no record ADR-4"),
    ],
)
def test_bad_input_writes_nothing(project, args, message):
    result = project.write(CODE).stemma("decide", *args)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (project.root / "docs").exists()
