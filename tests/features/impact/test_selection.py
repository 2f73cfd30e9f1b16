from stemma.core.job import Job
from stemma.features.impact import selection
from stemma.syntax.outline import Symbol

TAX = """
    #- tax.py
    def rate(): ...
    def total(): return rate()
    def other(): ...
"""


def selected(project, archive):
    snapshot = project.write(TAX).write(archive).snapshot()
    found = selection.tests_reaching(snapshot, [Symbol("tax.py", "rate")], Job())
    return [test.id.partition("::")[2] for test in found]


def test_the_nearest_test_comes_first(project):
    archive = """
        #- test_tax.py
        import tax
        def test_far(): tax.total()
        def test_other(): tax.other()
        def test_near(): tax.rate()
    """
    assert selected(project, archive) == ["test_near", "test_far"]


def test_of_tests_with_one_way_in_those_that_speak_of_the_code_come_first(project):
    archive = """
        #- test_shop.py
        import tax
        def test_empty(): tax.total()
        def test_quoted(): tax.total("rate")
        def test_rates(): tax.total()
    """
    assert selected(project, archive) == ["test_rates", "test_quoted", "test_empty"]


def test_a_method_without_callers_counts_for_whoever_makes_an_instance_of_a_subclass(project):
    archive = """
        #- test_shop.py
        import tax
        class Base:
            def __init__(self): ...
            def hook(self): tax.rate(), self.hook()
        class Heir(Base): ...
        def test_heir(): Heir()
        def test_other(): ...
    """
    assert selected(project, archive) == ["test_heir"]


def test_what_runs_on_import_counts_for_the_users_of_that_module(project):
    archive = """
        #- prices.py
        import tax
        FACTOR = tax.rate()
        def gross(net): return net * FACTOR
        #- test_shop.py
        import prices, tax
        def test_gross(): prices.gross(1)
        def test_other(): tax.other()
    """
    assert selected(project, archive) == ["test_gross"]


def test_fixtures_count_as_pytest_resolves_them(project):
    archive = """
        #- conftest.py
        import pytest, tax
        @pytest.fixture(name="rate")
        def make_rate(): return tax.rate()
        @pytest.fixture
        def cart(rate): ...
        #- test_tax.py
        import pytest, tax
        def test_chain(cart): ...
        @pytest.mark.usefixtures("rate")
        def test_marked(): ...
        def test_default(rate=1): ...
        class TestAuto:
            @pytest.fixture(autouse=True)
            def prepare(self): tax.rate()
            def test_auto(self): ...
        #- test_own.py
        import pytest
        @pytest.fixture
        def cart(): ...
        def test_overridden(cart): ...
    """
    assert set(selected(project, archive)) == {"test_chain", "test_marked", "TestAuto::test_auto"}


def test_an_inherited_set_up_counts_for_the_heir(project):
    archive = """
        #- test_tax.py
        import unittest, tax
        class Base(unittest.TestCase):
            def setUp(self): tax.rate()
        class Heir(Base):
            def test_it(self): ...
        class Stranger(unittest.TestCase):
            def test_it(self): ...
    """
    assert selected(project, archive) == ["Heir::test_it"]


def test_a_callback_counts_for_the_test_that_defines_it(project):
    archive = """
        #- test_tax.py
        import tax, outside
        def test_handler():
            class Handler(outside.Handler):
                def handle(self): tax.rate()
        def test_other(): ...
    """
    assert selected(project, archive) == ["test_handler"]


def test_a_method_that_only_outside_code_calls_counts_for_whoever_makes_an_instance(project):
    archive = """
        #- encoder.py
        import json, tax
        class Encoder(json.JSONEncoder):
            def default(self, value): return tax.rate()
        #- test_tax.py
        from encoder import Encoder
        def test_encode(): Encoder().encode(1j)
        def test_other(): ...
    """
    assert selected(project, archive) == ["test_encode"]
