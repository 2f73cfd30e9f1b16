"""Layout that means nothing must not change what a file says."""

import pytest

from stemma.graph.facts.extract import extract
from stemma.graph.facts.keys import changed_keys
from stemma.syntax.source import Source, Span

PLAIN = """
def pick(one, other):
    thing = one.part
    if other:
        thing = other.make(one, key=other)
        return thing
    return thing.name
"""


@pytest.mark.parametrize(
    ("plain", "odd"),
    [
        ("        return thing\n", "        return thing  # Early.\n        # Done.\n"),
        ("one.part", "(one  # Of a.b\n        .part)"),
        ("one.part", "one . \\\n        part"),
        ("(one, key=other)", "(  # First.\n one,  # Second.\n key = # Third.\n        other, )"),
        ("thing = one", "thing = \\\n        one"),
    ],
)
def test_comments_and_line_breaks_change_no_fact(plain, odd):
    before, after = (extract(Source(text))[0] for text in (PLAIN, PLAIN.replace(plain, odd)))
    assert changed_keys("a.py", before, after) == set()


def test_a_site_is_the_name_in_any_script():
    source = Source("größe.ändern('é').übrig\n")
    sites = extract(source)[0].sites_in("")
    assert [source.slice(Span(*site[1:])) for site in sites] == ["ändern", "übrig"]
