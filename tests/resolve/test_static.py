"""Each case is a base and each side's replacements. The merge makes both sides' replacements."""

import re
import textwrap
from pathlib import Path

import pytest

from stemma.core.job import Job
from stemma.resolve.sides import Sides, with_sources
from stemma.resolve.static import Parents, interference, repaired
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source


def files_in(archive):
    _, *parts = re.split(r"^#- (.+)\n", archive, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def edited(archive, replacements):
    for old, new in replacements.items():
        assert old in archive
        archive = archive.replace(old, new)
    return archive


def meet(base, ours, theirs):
    """The findings as `path:line rule`, and the files that repairs changed."""
    base = textwrap.dedent(base)
    versions = {"base": base, "ours": edited(base, ours), "theirs": edited(base, theirs)}
    trees = {name: files_in(archive) for name, archive in versions.items()}
    paths = {path for tree in trees.values() for path in tree}
    contents = {
        name: {path: tree[path].encode() if path in tree else None for path in paths}
        for name, tree in trees.items()
    }
    merged = files_in(edited(versions["ours"], theirs))
    files = with_sources(FileSet(Path(), {}), {path: Source(t) for path, t in merged.items()})
    parents = Parents(Sides(files, contents))
    found = interference(parents, files, sorted(paths), Job())
    result = repaired(parents, files, Job())
    assert not (result.sources and result.left)
    texts = {path: source.text for path, source in result.sources.items()}
    return [f"{one.path}:{one.span.line + 1} {one.rule}" for one in found], texts


SHOP = """
    #- shop/__init__.py
    #- shop/tax.py
    import math
    RATE = 20
    def vat(amount, rate=RATE):
        return math.floor(amount * rate / 100)
    # tax
    #- shop/model.py
    class Order:
        def __init__(self, total):
            self.total = total
        def due(self, discount):
            return self.total - discount
        # model
    #- shop/use.py
    # use
"""
VAT = "def vat(amount, rate=RATE):\n    return math.floor(amount * rate / 100)\n"
RENAME = {"def vat": "def tax_on"}
MOVE = {VAT: "", "#- shop/model": f"#- shop/rules.py\nimport math\nRATE = 20\n{VAT}#- shop/model"}
MOVE_MODULE = {"#- shop/tax.py": "#- shop/rules/__init__.py\n#- shop/rules/tax.py"}


@pytest.mark.parametrize(
    ("ours", "use", "rule", "repair"),
    [
        (
            RENAME,
            "from .tax import vat\nvat(1)",
            "renamed-name",
            "from .tax import tax_on\ntax_on(1)",
        ),
        (RENAME, "from .tax import vat as v", "renamed-name", "from .tax import tax_on as v"),
        (
            RENAME,
            "import shop.tax; shop.tax.vat",
            "renamed-name",
            "import shop.tax; shop.tax.tax_on",
        ),
        (RENAME, "from .tax import *; vat(1)", "renamed-name", "from .tax import *; tax_on(1)"),
        (RENAME, "from .tax import vat\ntax_on = 1", "renamed-name", None),
        (
            {"RATE": "PERCENT"},
            "from . import tax; tax.RATE",
            "renamed-name",
            "from . import tax; tax.PERCENT",
        ),
        (
            MOVE,
            "from .tax import RATE, vat",
            "moved-name",
            "from .rules import vat\nfrom .tax import RATE",
        ),
        (MOVE_MODULE, "from shop.tax import vat", "moved-name", "from shop.rules.tax import vat"),
        (MOVE_MODULE, "from shop import tax", "moved-name", "from shop.rules import tax"),
        ({VAT: ""}, "from shop.tax import vat", "removed-name", None),
        (
            {"due": "owed"},
            "def f(order): order.due(1)",
            "renamed-name",
            "def f(order): order.owed(1)",
        ),
        ({"self.total": "self.sum"}, "def f(o): o.total", "renamed-name", "def f(o): o.sum"),
        ({"(amount,": "(amount, land,"}, "from .tax import vat; vat(1)", "changed-signature", None),
        (
            {"rate": "percent"},
            "from .tax import vat; vat(1, rate=2)",
            "changed-signature",
            "from .tax import vat; vat(1, percent=2)",
        ),
        (
            {"(amount,": "(amount, up=False,"},
            "from .tax import vat; vat(1, 2)",
            "changed-signature",
            "from .tax import vat; vat(1, rate=2)",
        ),
        (
            {"def due(self, discount)": "@property\n    def due(self)"},
            "def f(order): order.due(1)",
            "changed-signature",
            None,
        ),
        ({"def vat": "async def vat"}, "from .tax import vat; vat(1)", "changed-signature", None),
        (
            {"self, total": "self, id, total"},
            "from .model import Order; Order(1)",
            "changed-signature",
            None,
        ),
        (
            {"self, discount": "self, discount, day"},
            "def f(order): order.due(1)",
            "changed-signature",
            None,
        ),
    ],
)
def test_a_new_use_meets_a_change_in_another_file(ours, use, rule, repair):
    found, texts = meet(SHOP, ours, {"# use": use})
    assert found == [f"shop/use.py:1 merge-{rule}"]
    assert texts == ({"shop/use.py": f"{repair}\n"} if repair else {})


@pytest.mark.parametrize(
    ("ours", "use"),
    [
        ({**RENAME, "# tax": "vat = tax_on"}, "from .tax import vat"),
        ({**MOVE, "# tax": "from .rules import vat"}, "from .tax import vat"),
        ({VAT: "def __getattr__(name): ...\n"}, "from .tax import vat"),
        (RENAME, "def f(vat): return [vat for vat in vat]"),
        (RENAME, "from elsewhere import vat; vat(1)"),
        (RENAME, "vat(1)  # was never defined"),
        ({"rate=RATE": "rate=RATE, up=False"}, "from .tax import vat; vat(1, 2)"),
        ({"amount": "net"}, "from .tax import vat; vat(1)"),
        ({"(amount,": "(amount, land,"}, "from .tax import vat; vat(*[1, 2])"),
        ({"(amount,": "(amount, land,"}, "from .tax import vat; vat()  # was wrong already"),
        ({"def vat(amount,": "@inject\ndef vat(db, amount,"}, "from .tax import vat; vat(1)"),
    ],
)
def test_a_use_that_still_works_or_never_did_is_left_alone(ours, use):
    assert meet(SHOP, ours, {"# use": use}) == ([], {})


def test_a_removed_import_is_restored_below_the_docstring():
    base = '#- a.py\n"""Doc."""\nfrom os import sep, getcwd as cwd\nx = cwd()\n# end\n'
    ours = {"from os import sep, getcwd as cwd\nx = cwd()": "x = 1"}
    found, texts = meet(base, ours, {"# end": "y = cwd()"})
    assert found == ["a.py:3 merge-removed-import"]
    assert texts == {"a.py": '"""Doc."""\n\nfrom os import getcwd as cwd\nx = 1\ny = cwd()\n'}


def test_a_renamed_local_and_a_renamed_hook_are_followed():
    base = "#- a.py\ndef f(n):\n    m = n + 1\n    g(m)\n    # end\n"
    found, texts = meet(base, {"m = n": "more = n", "g(m)": "g(more)"}, {"# end": "return m"})
    assert found == ["a.py:4 merge-renamed-name"]
    assert texts["a.py"].endswith("return more\n")
    subclass = "from .model import Order\nclass Gift(Order):\n    def due(self, discount): ..."
    found, texts = meet(SHOP, {"due": "owed"}, {"# use": subclass})
    assert found == ["shop/use.py:3 merge-renamed-name"]
    assert "def owed(self" in texts["shop/use.py"]


@pytest.mark.parametrize(
    ("before", "after", "use", "repair"),
    [("", "@property\n ", "b.area()", "b.area"), ("@property\n ", "", "b.area", "b.area()")],
)
def test_a_use_follows_a_method_that_became_a_property_or_back(before, after, use, repair):
    base = f"#- a.py\nclass Box:\n {before}def area(self): return 1\n#- b.py\n# use\n"
    ours = {f"{before}def area": f"{after}def area"}
    found, texts = meet(base, ours, {"# use": f"def f(b): return {use}"})
    assert found == ["b.py:1 merge-changed-signature"]
    assert texts == {"b.py": f"def f(b): return {repair}\n"}
    assert meet(base, ours, {"# use": f"import other; other.{use[2:]}"}) == ([], {})


def test_a_new_subclass_lacks_a_new_abstract_method():
    ours = {"# model": "@abstractmethod\n    def ship(self): ..."}
    theirs = {"# use": "from .model import Order\nclass Gift(Order): ..."}
    assert meet(SHOP, ours, theirs) == (["shop/use.py:2 merge-abstract-method"], {})


@pytest.mark.parametrize(
    ("around", "ours", "theirs", "rule", "is_repaired"),
    [
        ("A\nx = 1\nB", "def f(): return 1", "def f(): return 2", "definition", False),
        ("A\nx = 1\nB", "def f(): return 1", "def f(): return 1", "definition", True),
        ("A\nx = 1\nB", "from datetime import time", "import time", "definition", False),
        ("A\nx = 1\nB", "import os.path", "import os", None, False),
        ("A\nx = 1\nB", "@f.register\ndef _(): 1", "@f.register\ndef _(): 2", None, False),
        ("d = {A\n0: 0,\nB}", "'k': 1,", '"k": 2,', "key", False),
        ("d = {A\n0: 0,\nB}", "'k': 1,", "'k': 1,", "key", True),
        ("class E(Enum):A\n X = 1\nB", "\n Y = 2", " Z = 2", "value", False),
        ("A\nx = 1\nB", "d['k'] = 1", "d['k'] = 2", "key", False),
        ("A\nx = 1\nB", "d['k'] = 1", "d['m'] = 1", None, False),
        ("A\nx = 1\nB", "def f(n): f'{n:.1f}'", "def f(n): f'{n:.2f}'", "definition", False),
        ("STEPS = [A\n'a',\nB]", "'k',", "'k',", "value", True),
        ("STEPS = [A\n'a',\nB]", "0,", "0,", None, False),
        ("def f(n):A\n g()\nB", " if n == 7: return 1", " if n == 7: return 2", "key", False),
        ("def f(n):A\n g()\nB", " if n == 7: h(1)", " if n == 7: return 2", None, False),
        ("def f(n):A\n n //= 2\nB", " if n == 7: return 1", " if n == 7: return 2", None, False),
        ("if n == 0: 0A\nelif m: 0\nB", "elif n == 7: 1", "elif n == 7: 2", "key", False),
        ("match n:A\n case 0: 0\nB", " case 7: 1", " case 7: 2", "key", False),
    ],
)
def test_both_sides_add_the_same_name(around, ours, theirs, rule, is_repaired):
    base = "#- a.py\n" + around.replace("A", "\n#a\n").replace("B", "#b\n")
    found, texts = meet(base, {"#a": ours}, {"#b": theirs})
    assert [one.split()[1] for one in found] == ([f"merge-duplicate-{rule}"] if rule else [])
    assert bool(texts) == is_repaired
    for text in texts.values():
        compile(text, "a.py", "exec")
        assert text.count(ours.rstrip(",")) == 1
