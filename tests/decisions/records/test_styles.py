"""Records as people keep them."""

import codecs
import textwrap

import pytest

from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.find import place_of
from stemma.decisions.records.parse import parse_records
from stemma.syntax.source import Source

NYGARD = """\
# 7. Round half up

Date: 2021-03-04

## Status

Accepted

## Decision

Totals are rounded half up in `round_total`.
"""


def read(text, path="docs/adr/0007-round-half-up.md"):
    source = Source.decode(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    place = place_of(path)
    return parse_records(path, source, place) if place else ()


def facts(record):
    return record.id, record.title, record.status, record.date


CLEAN = "ADR-0007", "Round half up", "accepted", "2021-03-04"


@pytest.mark.parametrize(
    "text",
    [
        NYGARD,
        "---\nstatus: accepted\ndate: 2021-03-04\n---\n# Round half up\n",
        "+++\nstatus = 'accepted'\ndate = 2021-03-04\n+++\n# Round half up\n",
        "# Round half up\n\n* Status: accepted\n* Date: 2021-03-04\n",
        "# ADR-0007: Round half up\n\n**Status:** Accepted\n**Date:** 4 March 2021\n",
        "# Round half up\n\n| Status | Date |\n|---|---|\n| Accepted | March 4, 2021 |\n",
        "# Round half up\n\n| | |\n|---|---|\n| Status | Accepted |\n| Date | 04.03.2021 |\n",
        "# [Round half up]\n\nStatus: accepted\nDate: 2021-03-04\n",
        "# [short title of solved problem]\n\nStatus: accepted\nDate: 2021-03-04\n",
        "# Round half up (accepted)\n\nDate: 2021/03/04\n",
        "# Round half up\n\n## Status: Accepted\n\nDate: 20210304\n",
        "# Round half up\n\n```\nStatus: rejected\n```\n\nSTATUS: ACCEPTED\nDATE: 2021-03-04\n",
        "<!-- Status: rejected -->\n" + NYGARD,
        "\nInternal\n\n---\nstatus: accepted\ndate: 2021-3-4\n---\n#\xa0Round half up\n",
    ],
)
def test_markdown_styles(text):
    assert [facts(record) for record in read(text)] == [CLEAN]


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        ("rst", "0007 Round half up\n##################\n\nStatus\n******\nAccepted 2021-03-04\n"),
        ("rst", "=====\nRound half up\n=====\n\n:Status: Accepted\n:Date: 2021-03-04\n"),
        ("adoc", "= 7. Round half up\n\nDate: 2021-03-04\n\n== Status\n\nAccepted\n"),
    ],
)
def test_other_markups(extension, text):
    assert [facts(r) for r in read(text, f"doc/decisions/0007-round.{extension}")] == [CLEAN]


@pytest.mark.parametrize(
    "saved",
    [
        NYGARD.replace("\n", "\r\n").encode(),
        NYGARD.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + NYGARD.encode(),
        NYGARD.encode("utf-16"),
        ("Caf\xe9 project\n\n" + NYGARD).encode("cp1252"),
        NYGARD.replace("Status", "STATUS").replace("Accepted", "accepted").encode(),
    ],
)
def test_a_record_reads_the_same_however_it_was_saved(saved):
    (record,) = read(saved)
    assert facts(record) == CLEAN
    assert [Source.decode(saved).slice(m.span) for m in record.mentions] == ["round_total"]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("Superceded by ADR 9", "superseded"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("Accepted, then superseded by ADR-9", "superseded"),
        ("Accepted. Partially superseded by ADR-9", "accepted"),
        ("Accepted. Supersedes ADR-2", "accepted"),
        ("Draft", "proposed"),
        ("valid", "accepted"),
        ("No longer valid", "deprecated"),
        ("proposed | accepted | rejected", "unknown"),
        ("Not accepted", "rejected"),
        ("Ask around", "unknown"),
    ],
)
def test_status_words(words, status):
    assert read(NYGARD.replace("Accepted", words))[0].status == status


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/adr/template.md", NYGARD),
        ("docs/adr/0000-adr-template.md", NYGARD),
        ("docs/adr/0008-next.md", "# {short title}\n\nStatus: proposed | accepted | rejected\n"),
        ("docs/adr/next.md", "# Next\n\nStatus: proposed | accepted | rejected\n"),
        ("docs/adr/README.md", "# Decisions\n\n## [ADR-7](0007-round-half-up.md)\n\nRounding.\n"),
        ("docs/adr/glossary.md", "# Glossary\n\nWords.\n"),
        ("docs/guide/001-install.md", "# Install\n\nRun it.\n"),
        ("tests/fixtures/adr/0007-round-half-up.md", NYGARD),
        ("docs/adr/0009-empty.md", ""),
    ],
)
def test_what_is_no_record(path, text):
    assert read(text, path) == ()


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("24/03/2021", "2021-03-24"),
        ("3/24/2021", "2021-03-24"),
        ("Mar 2021", "2021-03"),
        ("2021-03-24T10:00:00Z", "2021-03-24"),
        ("03/04/2021", None),
    ],
)
def test_a_date_is_never_guessed(written, date):
    assert read(NYGARD.replace("2021-03-04", written))[0].date == date


def test_a_date_is_no_number():
    (record,) = read("# Round half up\n\n- Status: accepted\n", "docs/adr/20210304-round.md")
    assert (record.id, record.number, record.date) == ("20210304-round", None, "2021-03-04")


def test_a_date_after_the_word_adr_is_no_number():
    entries = (f"## ADR 2021-03-0{day}: Choice {day}\n\n### Status\n\nAccepted\n" for day in (4, 5))
    first, _ = read("\n".join(["# Decisions", *entries]), "DECISIONS.md")
    assert facts(first) == ("Choice 4", "Choice 4", "accepted", "2021-03-04")


def test_what_is_said_of_a_feature_is_no_status():
    (record,) = read("# Round half up\n\nThis feature is deprecated.\n")
    assert record.status == "unknown"


def test_each_entry_of_a_log_is_a_record():
    log = """
        # Decisions

        ## D-001: Keep prices in cents
        Status: superseded by D-002
        Affects: shop/price.py, `shop/tax/`

        ## D-002: Use decimals
        Status: accepted

        ```
        ## D-003: An example
        Status: accepted
        ```
    """
    old, new = read(log, "DECISIONS.md")
    assert (old.id, old.status, set(old.affects)) == (
        "D-001",
        "superseded",
        {"shop/price.py", "shop/tax/"},
    )
    assert Catalog([old, new]).successors(old) == [new]


def test_successors_are_followed_to_the_live_record():
    first, second, third = (
        read(f"# Choice\n\n{text}\n", f"adr/000{number}-choice.md")[0]
        for number, text in enumerate(
            ["No status.", "Status: superseded by ADR 3\n\nSupersedes ADR 1", "Status: accepted"], 1
        )
    )
    catalog = Catalog([first, second, third])
    assert catalog.records[0].status == "superseded"
    assert catalog.successors(catalog.records[0]) == [third]
