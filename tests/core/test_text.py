from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from stemma.core.text import markdown_code, markdown_text, one_line, printable

markup = st.text("ab1 \\`*_[]()<>!#&;|~+-=.:/@\n\x1b", max_size=12)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rendered(markdown):
    opening, inline, _ = renderer.parse(markdown)
    assert opening.type == "paragraph_open"
    return [(token.type, token.content) for token in inline.children]


@seeded
@given(markup.filter(str.strip))
def test_any_text_renders_as_itself(text):
    assert rendered(markdown_text(text)) == [("text", one_line(text))]


def test_ordinary_signs_get_no_backslash():
    text = "#12 Since 3.1. a -> b, x <= 2 * y & z! Really"
    assert markdown_text(text) == text


@seeded
@given(markup.filter(str.strip))
def test_any_text_stays_in_its_code_span(text):
    assert rendered(markdown_code(text)) == [("code_inline", one_line(text))]


def test_a_terminal_obeys_nothing_that_is_printed():
    assert printable("\x1b[2Ja\u202eb\r\n\tc") == "\ufffd[2Ja\ufffdb\n\tc"
