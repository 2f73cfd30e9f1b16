import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types as lsp

from stemma.lsp.plain_text import plain_text
from stemma.lsp.positions import Units
from stemma.lsp.text_edits import text_edits
from stemma.syntax.source import Position, Source, Span

texts = st.lists(st.sampled_from(["a", "😀", "\x0c", "\n", "\r\n", "\r"]), max_size=12).map("".join)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_columns_after_an_emoji(encoding, column):
    source, units = Source("\x0c\n😀éx\n"), Units(encoding)
    assert units.position(source, lsp.Position(1, column)) == Position(1, 6)
    assert units.range(source, Span(1, 6, 1, 7)).start == lsp.Position(1, column)
    assert units.position(source, lsp.Position(1, 99)) == Position(1, 7)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(texts, texts, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_text_edits_make_the_new_text(old, new, encoding):
    before, units, data = Source(old), Units(encoding), old.encode()
    for edit in reversed(text_edits(before, Source(new), units)):
        start, end = (
            before.offset(units.position(before, at)) for at in (edit.range.start, edit.range.end)
        )
        data = data[:start] + edit.new_text.encode() + data[end:]
    assert data.decode() == new


def test_text_edits_leave_the_lines_between_alone():
    edits = text_edits(Source("a\nb\nc\nd\n"), Source("x\nb\nc\ny\n"), Units("utf-16"))
    assert [(e.range.start.line, e.new_text) for e in edits] == [(0, "x\n"), (3, "y\n")]


def test_plain_text_drops_the_markup_and_keeps_the_words():
    markdown = "**Why** `f`  \n[#1](https://example.invalid) \\*a\\* \\<b\\>\n\n- one\n- two\n\nend"
    assert plain_text(markdown) == "Why f\n#1 *a* <b>\n\n- one\n- two\n\nend"
