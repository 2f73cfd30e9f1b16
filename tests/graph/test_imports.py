from stemma.syntax.outline import Symbol
from tests.support.graphs import check_calls, graph_from


def test_aliases_relative_imports_and_re_exports():
    check_calls("""
        import shop.tax as levy
        import shop.deep.stock
        from shop import vat, deep
        levy.rate()  #> rate
        vat()  #> rate
        shop.deep.stock.count()  #> count
        deep.stock.count()  #> count
        #- shop/__init__.py
        from .tax import rate as vat
        #- shop/tax.py
        def rate(): ...
        #- shop/deep/__init__.py
        from . import stock
        #- shop/deep/stock.py
        from ..tax import rate
        def count():
            from .. import tax
            rate()  #> rate
            tax.rate()  #> rate
    """)


def test_a_star_brings_what_is_exported():
    check_calls("""
        from front import *
        listed()  #> listed
        unlisted()  #>
        public()  #> public
        _private()  #>
        #- front.py
        from strict import *
        from front import *
        def public(): ...
        def _private(): ...
        #- strict.py
        __all__ = ["listed"]
        def listed(): ...
        def unlisted(): ...
    """)


def test_source_folders_and_namespace_packages():
    check_calls("""
        #- tests/test_all.py
        from shop.tax import rate
        from firm.mail import send
        from firm import bank
        from other import tool
        rate()  #> rate
        send()  #> send
        bank.pay()  #> pay
        tool()  #> tool
        #- src/shop/__init__.py
        #- src/shop/tax.py
        def rate(): ...
        #- services/a/src/firm/mail.py
        def send(): ...
        #- services/b/src/firm/bank.py
        def pay(): ...
        #- libraries/other/other/__init__.py
        def tool(): ...
    """)


def test_the_nearest_of_two_packages_with_one_name_wins():
    check_calls("""
        #- a/app/__init__.py
        def start(): ...
        #- b/app/__init__.py
        def start(): ...
        #- b/tests/test_app.py
        import app
        app.start()  #> b/app/__init__.py::start
    """)


def test_a_module_in_a_package_does_not_hide_the_standard_library():
    check_calls("""
        #- shop/__init__.py
        #- shop/json.py
        def loads(): ...
        #- shop/cart.py
        import json
        json.loads()  #>
    """)


def test_both_arms_of_a_guarded_import_count():
    check_calls("""
        try:
            from fast import parse
        except ImportError:
            from slow import parse
        def run():
            parse()  #> fast.py::parse slow.py::parse
        #- fast.py
        def parse(): ...
        #- slow.py
        def parse(): ...
    """)


def test_names_and_imports_as_seen_from_a_file():
    graph = graph_from("""
        import os
        from shop import Cart, tax
        #- shop/__init__.py
        from .cart import Cart
        #- shop/tax.py
        #- shop/cart.py
        class Base:
            def total(self): ...
        class Cart(Base): ...
    """)
    total = [Symbol("shop/cart.py", "Base.total")]
    assert graph.resolve("main.py", "Cart.total") == total
    assert graph.resolve("", "shop.Cart.total") == total
    assert graph.resolve("main.py", "tax") == [Symbol("shop/tax.py")]
    assert graph.resolve("main.py", "os.path") == graph.resolve("main.py", "Cart.gone") == []
    assert graph.imports("main.py") == ["shop/__init__.py", "shop/tax.py"]
