import pytest

from stemma.syntax.outline import outline
from stemma.syntax.source import Source


@pytest.mark.parametrize(
    "raw",
    [
        "é = 1\n".encode(),
        "é = 1\r\n".encode("utf-8-sig"),
        "é = 1\n".encode("utf-16"),
        "# coding: latin-1\né = 1\n".encode("latin-1"),
        "#!/bin/python\r# -*- coding: cp850 -*-\ré = 1\r".encode("cp850"),
        "# coding: nonsense\né = 1\n".encode("latin-1"),
    ],
)
def test_a_file_is_read_in_its_encoding_and_written_back_the_same(raw):
    source = Source.decode(raw)
    assert "é = 1" in source.text
    assert source.encode() == raw


def test_only_cr_and_lf_end_a_line():
    source = Source("a\x0cb\u2028c\rd\r\ne\n")
    assert [source.line(n) for n in range(4)] == ["a\x0cb\u2028c", "d", "e", ""]


@pytest.mark.parametrize(
    "trouble",
    [
        "x = 1\n",
        "x = call(1,\n",
        "print 'old'\n",
        "type Pair[T] = tuple[T, T]\n",
        "<<<<<<< ours\nx = (1,\n 2)\n=======\nx = [\n>>>>>>> theirs\n",
        "x = " + " + ".join(["1"] * 20_000) + "\n",
    ],
    ids=["clean", "unclosed", "python2", "newer", "conflict", "deep"],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_definitions_survive_trouble_between_them(trouble, newline):
    text = f"def above(): pass\n{trouble}class Below:\n    @property\n    def size(self): pass\n"
    source = Source(text.replace("\n", newline))
    found = [(d.qualname, d.kind, source.slice(d.name_span)) for d in outline(source)]
    assert found == [
        ("above", "function", "above"),
        ("Below", "class", "Below"),
        ("Below.size", "method", "size"),
    ]


@pytest.mark.parametrize(
    ("heading", "encoding"),
    [
        ("# Wire encoding: protobuf", "utf-8"),
        ("# -*- coding: utf-8-unix -*-", "utf-8"),
        ("# -*- coding: latin-1-dos -*-", "latin-1"),
    ],
)
def test_a_cookie_that_names_no_codec_does_not_garble_the_text(heading, encoding):
    text = f"{heading}\nnaïve\n"
    assert Source.decode(text.encode(encoding)).text == text
    assert Source(text).saved() == text.encode(encoding)
