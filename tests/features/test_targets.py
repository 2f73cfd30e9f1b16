import pytest

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.targets import find_target, find_targets

SHOP = """
    #- src/shop/__init__.py
    from shop.cart import Cart
    #- src/shop/cart.py
    class Cart:
        def total(self):
            return 0
    class Basket(Cart): ...
    #- README.md
    #- src/shop/tax.py
    def total(): ...
    def rate(): ...
    #- src/store/__init__.py
    from shop.tax import rate as vat
    LIMIT = 3
"""


@pytest.mark.parametrize(
    ("target", "symbol"),
    [
        ("src/shop/cart.py::Cart.total", "src/shop/cart.py::Cart.total"),
        ("src/shop/cart.py::Cart::total", "src/shop/cart.py::Cart.total"),
        ("src/shop/cart.py:3", "src/shop/cart.py::Cart.total"),
        ("src/shop/cart.py", "src/shop/cart.py"),
        ("src/shop", "src/shop/__init__.py"),
        ("rate", "src/shop/tax.py::rate"),
        ("store.vat", "src/shop/tax.py::rate"),
        ("Basket.total", "src/shop/cart.py::Cart.total"),
        ("shop.tax", "src/shop/tax.py"),
        ("shop.Cart.total", "src/shop/cart.py::Cart.total"),
        ("ucxl://any:any@project:any/src/shop/tax.py#total", "src/shop/tax.py::total"),
        ("ucxl://any:any@any:any/any#rate", "src/shop/tax.py::rate"),
    ],
)
def test_each_form_of_target(project, target, symbol):
    assert str(find_target(project.write(SHOP).snapshot(), target, Job())) == symbol


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("total", r"(?s)ambiguous.*cart\.py::Cart\.total.*tax\.py::total"),
        ("src/shop/tax.py::rote", "Did you mean rate"),
        ("tax.py::rate", r"Did you mean src/shop/tax\.py"),
        ("src/shop/tax.py:9", "from 1 to 2"),
        ("Cart.rate", r"Did you mean src/shop/tax\.py::rate"),
        ("README.md", "not a Python file"),
        ("missing", "No function, class or module is named"),
        ("Cart.totl", "Did you mean total"),
        ("LIMIT", "variable of src/store/__init__.py"),
        ("ADR-7", "decisions list ADR-7"),
        ("two words", "is not a target"),
        ("ucxl://any:any@other:any/any#rate", "for the project other"),
    ],
)
def test_a_wrong_target_gets_its_remedy(project, target, words):
    with pytest.raises(StemmaError, match=words):
        find_target(project.write(SHOP).snapshot(), target, Job())


@pytest.mark.parametrize(("text", "cwd"), [("src/shop", ""), (".", "src/shop"), ("shop", "src")])
def test_a_folder_can_stand_for_its_modules(project, text, cwd):
    found = find_targets(project.write(SHOP).snapshot(), text, Job(), project.root / cwd)
    assert sorted(symbol.path for symbol in found) == [
        f"src/shop/{name}.py" for name in ("__init__", "cart", "tax")
    ]
