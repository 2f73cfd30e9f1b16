import subprocess
import sys

import pytest

from stemma.core.job import Job
from stemma.features.suite.collect import collect


def collected(project):
    return sorted(case.id for case in collect(project.snapshot(), Job()))


def test_it_lists_what_pytest_lists(project):
    project.write("""
        #- bases.py
        import unittest
        class Shared:
            def test_inherited(self): ...
            def test_hidden(self): ...
        class Base(unittest.TestCase): ...
        #- test_all.py
        import abc, pytest
        import bases
        from bases import Shared
        def test_plain():
            def test_inner(): ...
        @pytest.mark.parametrize("n", [1, 2])
        async def test_with_parameters(n): ...
        @pytest.fixture
        def test_data(): ...
        def helper(): ...
        class TestChild(Shared):
            test_hidden = None
            class TestNested:
                def test_deep(self): ...
        class Legacy(Shared, bases.Base):
            def testCamel(self): ...
        class TestWithInit:
            def __init__(self): ...
            def test_never(self): ...
        class TestOff:
            __test__ = False
            def test_never(self): ...
        class TestAbstract(abc.ABC):
            @abc.abstractmethod
            def make(self): ...
            def test_never(self): ...
        #- other_test.py
        def test_suffix(): ...
        #- checks.py
        def test_never(): ...
    """)
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-plugin-autoload"]
    listing = subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout
    ids = {line.partition("[")[0] for line in listing.splitlines() if line.count("::")}
    assert collected(project) == sorted(ids)
    assert len(ids) == 8


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\npython_files = check_*.py\npython_functions = should"),
        ("setup.cfg", "[tool:pytest]\r\npython_files =\r\n  check_*\r\npython_functions = sh*"),
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\npython_files = ['check_*']\npython_functions = 'should'",
        ),
    ],
)
def test_it_follows_the_configuration(project, name, text):
    project.write("#- check_a.py\ndef should_add(): ...\n#- test_b.py\ndef test_add(): ...\n")
    (project.root / name).write_bytes(text.encode())
    assert collected(project) == ["check_a.py::should_add"]


def test_a_broken_configuration_or_a_circle_of_bases_does_no_harm(project):
    project.write("""
        #- pyproject.toml
        [tool.pytest]
        testpaths = 7
        #- tox.ini
        no section
        #- test_a.py
        class TestA(TestB):
            def test_a(self): ...
        class TestB(TestA): ...
    """)
    assert "test_a.py::TestA::test_a" in collected(project)
