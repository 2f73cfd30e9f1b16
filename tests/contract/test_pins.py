"""The fingerprints that a confirmation pins stay as they are, since journals hold them for good.

`code` and `texts` must never change. If `behaviour` does, a confirmation still holds by `code`,
unless the confirmed text was never committed as it stood. So such a change costs users some
confirmations: make it rarely, announce it in the release notes, and add a `stored/N`.
"""

import json
from pathlib import Path

import msgspec
import pytest

from stemma.core.job import Job
from stemma.features.confirm import claim_of
from stemma.syntax import pieces, shapes, spellings, strings, tokens
from stemma.syntax.parse import PYTHON, parse
from stemma.syntax.shapes import fingerprints
from stemma.syntax.source import Source

SAMPLE = Path(__file__).with_name("stored") / "1" / "pins"
RULES = "046da8b0 9ec1c7a1 450c90f6 4cab03e7 aab9a0d4"


def sample(name):
    return (SAMPLE / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_confirming_the_sample_pins_what_the_first_release_pinned(project, newline):
    project.commit("Start", sample("project.txt") + sample("before.txt"))
    project.write(sample("project.txt"))
    for path in project.snapshot().files.paths:
        file = project.root / path
        file.write_bytes(file.read_bytes().replace(b"\n", newline))
    project.commit("Drop the flat rate")
    snapshot, stored = project.snapshot(), json.loads(sample("pins.json"))
    pins = {target: claim_of(snapshot, target, Job()).pins for target in stored}
    assert json.loads(msgspec.json.encode(pins)) == stored


def test_the_sample_has_all_that_the_grammar_knows():
    """So that an upgrade of the grammar cannot change a fingerprint unseen."""
    known = {
        PYTHON.node_kind_for_id(kind)
        for kind in range(PYTHON.node_kind_count)
        if PYTHON.node_kind_is_named(kind) and PYTHON.node_kind_is_visible(kind)
    }
    nodes = [parse(Source(sample("project.txt").partition("#- shop/syntax.py\n")[2]))]
    for node in nodes:
        nodes += node.children
    assert known - {node.type for node in nodes} == {"parenthesized_list_splat"}  # No valid Python.


def test_the_rules_are_those_of_the_first_release():
    """A new rule may concern only code that the sample lacks, so any change of them stops here.

    If you are sure that yours changes no fingerprint, copy the new value to `RULES`.
    """
    modules = pieces, shapes, spellings, strings, tokens
    sources = (Source.decode(Path(module.__file__).read_bytes()) for module in modules)
    assert " ".join(fingerprints(source)[""].behaviour[:8] for source in sources) == RULES
