import pytest


def module(name, first_line="", first_call="0"):
    """Eight functions, each of which calls the two before it."""
    lines = [f"#- shop/{name}.py", first_line, f"def {name}_0(): return {first_call}"]
    lines += [f"def {name}_{n}(): {name}_{n - 1}(), {name}_{max(n - 2, 0)}()" for n in range(1, 8)]
    return "\n".join(lines) + "\n"


@pytest.fixture
def shop(project):
    """Three parts, of which `views` calls `cart`, and `cart` calls `tax`."""
    project.write(module("views", "from shop import cart", "cart.cart_7()"))
    project.write(module("cart", "from shop import tax", "tax.tax_7()"))
    project.write(module("tax"))
    return project.write("#- tests/test_shop.py\ndef test_shop(): ...\n")
