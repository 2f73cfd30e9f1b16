"""The project that every editor is driven through, and what must come of it.

An emoji stands before each place that matters, since the editors count columns in three ways.
"""

from pathlib import Path

EDITORS = Path(__file__).parents[2] / "editors"

PRICES = '''\
#- shop/prices.py
def total(prices{annotation}):
    """The sum to pay."""
    return {result}


def {rounding}(amount):
    return round(amount, 2)


def receipt(prices):
    return "🧾 " + str(total(prices))


CURRENCY = "💶"  # Amounts go through `round_price` first.
'''
CART = """\
#- shop/cart.py
import os
{import_}

ICON = "🛒"
"""


def build(project):
    """History, a stale comment, a failing test, and a merge that has stopped at a conflict."""
    project.write("""
        #- pyproject.toml
        [tool.pytest.ini_options]
        pythonpath = ["."]
        #- shop/__init__.py
        #- shop/shipping.py
        def label(weight):
            return "📦 free" if weight < 2 else "📦 paid"
        #- tests/test_shipping.py
        from shop.shipping import label


        def test_two_kilos_are_free():
            assert label(2) == "📦 free"


        def test_other_weights():
            assert [label(1), label(2.5), label(3)] == ["📦 free", "📦 paid", "📦 paid"]
    """)
    project.write(CART.format(import_=""))
    prices = {"annotation": "", "result": "sum(prices)", "rounding": "round_price"}
    for message, change in {
        "Add prices": {},
        "Never charge less than nothing\n\nVouchers can be worth more than the cart.": {
            "result": "max(sum(prices), 0)"
        },
        "Annotate total": {"annotation": ": list[float]"},
        "Call it to_cents": {"rounding": "to_cents"},
    }.items():
        prices |= change
        project.commit(message, PRICES.format(**prices))
    project.git("switch", "-q", "-c", "theirs")
    project.commit("Read carts with re", CART.format(import_="import re"))
    project.git("switch", "-q", "main")
    project.commit("Exit with sys", CART.format(import_="import sys"))
    project.git("merge", "theirs", check=False)
    assert "<<<<<<<" in project.read("shop/cart.py")


def check_hover(text):
    assert "Never charge less than nothing" in text
    assert "Vouchers can be worth more" in text
    assert "Annotate total" not in text


def check_saved_files(project):
    assert '"💶"  # Amounts go through `to_cents` first.\n' in project.read("shop/prices.py")
    assert project.read("shop/cart.py") == 'import os\nimport re\nimport sys\n\nICON = "🛒"\n'
    assert '"📦 free" if weight <= 2 else "📦 paid"' in project.read("shop/shipping.py")
