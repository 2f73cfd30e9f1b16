import pytest

from stemma.syntax.conventions import is_test_code, paths_of_tests


@pytest.fixture
def files(project):
    project.write("""
        #- pytest.ini
        [pytest]
        python_files = test_*.py "check_*.py"
        #- conftest.py
        #- shop/cart.py
        #- shop/check_cart.py
        #- shop/tests.py
        def is_odd(number): ...
        #- polls/tests.py
        from django.test import TestCase
        #- shop/testing/client.py
        #- shop/testing/tests/test_client.py
        #- shop/tests/helpers.py
        #- testing/unit/test_tax.py
        #- testing/tools.py
        #- slow_testcases/test_load.py
        #- slow_testcases/loader.py
        #- testtools/core.py
        #- testtools/inner/test_core.py
        #- latest/test_news.py
        #- latest/news.py
    """)
    return project.snapshot().files


def test_the_product_is_what_is_left(files):
    assert set(files.python_paths) - paths_of_tests(files) == {
        "shop/cart.py",
        "shop/tests.py",
        "shop/testing/client.py",
        "testtools/core.py",
        "latest/news.py",
    }


def test_files_that_are_gone_or_not_python_go_by_the_same_rule(files):
    tests = ["old/testsuite/basic.py", "test/x.py", "app/tests.py", "testing/page.js", "test_x.py"]
    product = ["shop/testing/gone.py", "shop/test/client.py", "contests/x.py"]
    assert [path for path in tests + product if is_test_code(path, files)] == tests
