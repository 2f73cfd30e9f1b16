import pytest

SHOP = """
    #- shop/__init__.py
    from shop.tax import RATE
    #- shop/tax.py
    import math
    RATE = 20
    DOUBLE = RATE * 2
    def vat(net): return net * RATE
    def luxury(net): return net * DOUBLE
    def rounded(price): return math.floor(price)
    class Receipt:
        width = 40
        def render(self): return " " * self.width
        def number(self): return 1
    #- shop/cart.py
    import shop
    from shop.tax import rounded
    def label(): return shop.RATE
    def total(): return rounded(1)
    #- test_shop.py
    from shop import cart, tax
    def test_vat(): tax.vat(1)
    def test_luxury(): tax.luxury(1)
    def test_label(): cart.label()
    def test_total(): cart.total()
    def test_receipt(): tax.Receipt().render()
"""


@pytest.fixture
def shop(project):
    project.commit("Open the shop", SHOP)
    return project


def edit(project, old, new, path="shop/tax.py"):
    assert old in project.read(path)
    (project.root / path).write_bytes(project.read(path).replace(old, new).encode())


def to_run(project, *args):
    return {
        line.partition("::test_")[2]
        for line in project.stemma("impact", "--tests", *args).stdout.split()
    }


@pytest.mark.parametrize(
    ("old", "new", "tests"),
    [
        ("math.floor", "math.ceil", {"total"}),
        ("RATE = 20", "RATE = 19", {"vat", "luxury", "label"}),
        ("RATE * 2", "RATE * 3", {"luxury"}),
        ("width = 40", "width = 80", {"receipt"}),
        ("class Receipt:", "class Receipt(dict):", {"receipt"}),
        ("def vat(net)", "def vat(net: int)", {"vat"}),
        ("import math", "import cmath as math", {"total"}),
        ("def rounded", "def floored", {"total"}),
        ("import math", "import math, os", set()),
        ("return net * RATE", "\n    'Gross.'\n    return (net*RATE)  # Why not.", set()),
        ("math.floor(price)", "math.floor(\n    price,\n)", set()),
        ("\n", "\r\n", set()),
    ],
)
def test_an_edit_selects_the_tests_that_can_notice_it(shop, old, new, tests):
    edit(shop, old, new)
    assert to_run(shop) == tests


def test_a_change_of_indentation_is_a_change(project):
    project.commit("Start", "#- test_a.py\ndef test_a():\n    if a:\n        b\n    c\n")
    edit(project, "    c", "        c", "test_a.py")
    assert to_run(project) == {"a"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def pytest_configure(): a", "def pytest_configure(): b"),
        ("pytestmark = a", "pytestmark = b"),
        ("first()\nsecond()", "second()\nfirst()"),
    ],
)
def test_what_pytest_runs_by_itself_counts_for_the_tests_below(project, before, after):
    project.write("#- a/test_a.py\ndef test_a(): ...\n#- test_b.py\ndef test_b(): ...\n")
    project.commit("Start", f"#- a/conftest.py\n{before}\n")
    edit(project, before, after, "a/conftest.py")
    assert to_run(project) == {"a"}


def test_new_and_deleted_files_count(shop):
    (shop.root / "shop/cart.py").unlink()
    shop.write("#- test_new.py\ndef test_new(): ...\n")
    assert to_run(shop) >= {"new", "label", "total"}


def test_a_branch_is_compared_with_where_it_began(shop):
    shop.git("branch", "topic")
    edit(shop, "RATE * 2", "RATE * 3")
    shop.commit("Tax luxury more")
    shop.git("checkout", "-q", "topic")
    edit(shop, "math.floor", "math.ceil")
    shop.commit("Round up")
    assert "No Python code has changed" in shop.stemma("impact").stdout
    assert to_run(shop, "--since", "main") == to_run(shop, "--since", "main...topic") == {"total"}
    assert to_run(shop, "--since", "main..topic") == {"total", "luxury"}


def test_it_says_which_files_it_cannot_follow(shop):
    shop.write("#- rates.json\n{}\n")
    [notice] = shop.stemma_json("impact")["notices"]
    assert "rates.json" in notice


def test_the_filters_of_the_repository_do_not_run(shop):
    shop.commit("Filter", "#- .gitattributes\n*.py filter=mark\n")
    shop.git("config", "filter.mark.clean", "touch ran; cat")
    edit(shop, "math.floor", "math.ceil")
    assert to_run(shop) == {"total"}
    assert not (shop.root / "ran").exists()


def test_bad_input_gets_a_remedy(shop):
    unknown = shop.stemma("impact", "--since", "--output=x")
    assert (unknown.exit_code, "no revision `--output=x`" in unknown.stderr) == (2, True)
    assert "not both" in shop.stemma("impact", "vat", "--since", "main").stderr


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(project):
    project.commit("Start", "#- kept/a.py\ndef a(): ...\n#- other/b.py\ndef b(): ...\n")
    project.git("sparse-checkout", "set", "kept")
    assert not (project.root / "other").exists()
    assert project.stemma_json("impact")["targets"] == []
