import textwrap

import pytest

from stemma.syntax.outline import outline
from stemma.syntax.pieces import Pieces
from stemma.syntax.shapes import fingerprints
from stemma.syntax.source import Source


def shape(code, qualname="f"):
    return fingerprints(Source(textwrap.dedent(code)))[qualname]


def body(code):
    return shape("def f(self, a, b):\n" + textwrap.indent(code, "    ")).behaviour


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return g(a,b)", "# Why.\nreturn g(\n    a,\n    b,\n)"),
        ("return a", '"""Documented."""\nreturn (a)'),
        ("x = a; return x", "total: int = a\nreturn total"),
        ("for i, j in a: g(i)", "for (key, value) in a:\n    g(key)"),
        ("with a as x: g(x)", "with a as file:\n    g(file)"),
        ("return [x for x in a]", "return [item for item in a]"),
        ("return a", "return t.cast(int, a)"),
        ("return u'it\\'s'", 'return "it\'s"'),
        ("return 'one two'", "return ('one '\n    'two')"),
        ("return 'a %s, %r%%' % (a, b)", "return f'a {a}, {b!r}%'"),
        ("return '{} {x:>3}'.format(a, x=b)", "return f'{a} {b:>3}'"),
        ("return '\\\\d'", "return r'\\d'"),
        ("return super(A, self).f()", "return super().f()"),
        ("return set([a, b])", "return {a, b}"),
        ("try: g()\nexcept IOError, e: h(e)", "try: g()\nexcept OSError as error: h(error)"),
        ("return zip(a, b)", "return zip(a, b, strict=False)"),
        ("return 10L, 0XFF", "return (10, 0xff)"),
        ("print a, b", "print(a, b)"),
        ("raise KeyError, 'no'", "raise KeyError('no')"),
        ("raise KeyError() from a", "raise KeyError from a"),
        ("if a: return None\ng()\nreturn None", "if a: return\ng()"),
        ("a = str(a)\nreturn g(a)", "text = str(a)\nreturn g(text)"),
        ("x = g()\nx = h(x)\nk(x)", "x = g()\ny = h(x)\nk(y)"),
        ("return imap(a, izip(b))", "return map(a, zip(b))"),
        ("x = g(a)\nreturn x", "return g(a)"),
        ("if a: return 1\nelif b: raise E\nelse: g()", "if a: return 1\nif b: raise E\ng()"),
        ("if a: return 1\nelif b: g()\nelse: h()", "if a: return 1\nif b: g()\nelse: h()"),
        ("for x in a:\n    yield x", "yield from a"),
        ("for x in a:\n    yield x  # Why.", "for x in a:\n    yield x"),
        ("return '%s %s' % (a, \\\n b)", "return ('%s %s'  # Why.\n % (a, b))"),
        ("return (not a  # Why.\n in b)", "return a not in b"),
        ("raise E('no', a) from b", "text = 'no'\nraise E(text, a) from b"),
        ("if a: g()\nelse:\n  if b: h()\n  else: k()", "if a: g()\nelif b: h()\nelse: k()"),
        ("return a[(1, b)]", "return a[1, b]"),
        ("return any((x for x in a))", "return any(x for x in a)"),
        ("return 0755, 0xff, 1e3, .5", "return 0o755, 255, 1000.0, 0.50"),
        ("return not a in b, not a is b", "return a not in b, a is not b"),
        ("return a in [1, 2]", "return a in {1, 2}"),
        ("return dict(), list(), tuple(), dict(x=a)", "return {}, [], (), {'x': a}"),
        ("return list(x for x in a), set([x for x in a])", "return [x for x in a], {x for x in a}"),
        ("return dict((x, 1) for x in a)", "return {x: 1 for x in a}"),
        ("return open(a, 'r'), b.encode('utf-8')", "return open(a), b.encode()"),
        ("@functools.lru_cache(maxsize=None)\ndef g(): h()", "@functools.cache\ndef g(): h()"),
        ("return six.iteritems(a), b.itervalues()", "return a.items(), b.values()"),
        ("return xrange(a), six.text_type(b), unicode", "return range(a), str(b), str"),
    ],
)
def test_cosmetic_changes_keep_the_fingerprint(old, new):
    assert body(old) == body(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return a > b", "return a >= b"),
        ("return (a + b) * 2", "return a + b * 2"),
        ("return a[1:]", "return a[:1]"),
        ("return (a,)", "return (a)"),
        ("return [a]", "return {a}"),
        ("return a", "return b"),
        ("x = a; y = b; return x", "x = a; y = b; return y"),
        ("x = 1; return a.x", "y = 1; return a.y"),
        ("x = 1; return g(x=x)", "y = 1; return g(y=y)"),
        ("x = 1; return 'x'", "y = 1; return 'y'"),
        ("global x; x = 1", "global y; y = 1"),
        ("if a:\n    g()\n    h()", "if a:\n    g()\nh()"),
        ("return 'a'", "return b'a'"),
        ("return '%s' % a", "return '%r' % a"),
        ("return '{a}'", "return f'{a}'"),
        ("return g(*a)", "return g(**a)"),
        ("if a: g()\nelse: h()", "if a: g()\nh()"),
        ("if a: g()\nelif b: return\nelse: h()", "if a: g()\nelif b: return\nh()"),
        ("for x in a: return\ng()", "for x in a: pass\ng()"),
        ("a = str(a)\nreturn g(a)", "text = str(a)\nreturn g(a)"),
        ("if b: a = 1\ng(a)", "if b: x = 1\ng(x)"),
        (
            "x = 1\ndef g():\n    nonlocal x\n    x = 2",
            "x = 1\ndef g():\n    nonlocal x\n    y = 2",
        ),
        ("a.x = g()\nreturn a.x", "return g()"),
        ("global x\nx = g()\nreturn x", "global x\nreturn g()"),
        ("for x in a:\n    yield b", "yield from a"),
        ("return not a in b in c", "return a not in b in c"),
        ("return a == [1]", "return a == (1,)"),
        ("return open(a, 'w')", "return open(a)"),
        ("return a.encode('ascii')", "return a.encode()"),
        ("text = g()\nraise E(text, text)", "raise E(g(), text)"),
        ("text = 'no'\nraise E(text)", "text = 'never'\nraise E(text)"),
        ("if a: g()\nelse:\n  if b: h()\n  k()", "if a: g()\nelif b: h()\nk()"),
        ("return 1", "return 1.0"),
        ("return a[b]", "return a[b,]"),
        ("return 010", "return 10"),
        ("return a.b.c", "return a.b, c"),
        ("return g(a)(b)", "return g(a(b))"),
        ("import json\nreturn json", "import simplejson as json\nreturn json"),
    ],
)
def test_changes_of_behaviour_change_the_fingerprint(old, new):
    assert body(old) != body(new)


def test_a_signature_counts_without_its_annotations_and_overloads():
    plain = shape("def f(a, b=1, *args): return a, args")
    typed = shape("""
        @overload
        def f(a: int) -> int: ...
        @final
        def f(a: "int", b: int = 1, *rest: str) -> int: return a, rest
    """)
    assert plain.behaviour == typed.behaviour
    assert plain.parameters == {"a": "", "b": "1", "*args": ""}
    for other in ("def f(a, b=2, *args)", "async def f(a, b=1, *args)", "def f(a, c=1, *args)"):
        assert shape(f"{other}: return a, args").behaviour != plain.behaviour


def test_a_class_has_its_own_behaviour_apart_from_its_members():
    old = shape("class A(object):\n    x = 1\n    def m(self): return 1", "A")
    new = shape("class A:\n    x: int = 1\n    def m(self): return 2", "A")
    assert old.own_behaviour == new.own_behaviour
    assert old.behaviour != new.behaviour


def test_a_docstring_counts_by_its_words():
    one, rewrapped = shape('def f():\n  "One two."'), shape("def f():\n  '''One\n  two.\n  '''")
    assert one.docstring == rewrapped.docstring != shape('def f():\n  "One three."').docstring
    assert shape("def f(): pass").docstring == ""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_cutting_by_indentation_agrees_with_the_parser(newline):
    source = Source(
        textwrap.dedent('''
            class A:
                """
            def not_code(): pass
                """
                table = [
            1, ")",
                ]
            # A comment at the margin.
                @property
                @other(
                    "def x(): pass",
                )
                def größe(self): return "\\"" + \\
            "x"
                if True:
                    async def b(
                        self,
                ):
                        def inner(): pass
            def c():
            \treturn 1
            x = 1
        ''').replace("\n", newline)
    )
    texts = Pieces(source).texts
    assert list(texts) == ["", *(definition.qualname for definition in outline(source))]
    assert texts["A.größe"].strip().startswith(b"@property")
    assert texts["c"].endswith(b"return 1")


@pytest.mark.parametrize("text", ["", "def", "def f(:\n  'a", "class A:\n def f(\n@", "x = f'{'"])
def test_half_typed_code_has_fingerprints(text):
    assert fingerprints(Source(text))[""].behaviour
