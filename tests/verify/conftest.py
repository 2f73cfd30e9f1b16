import contextlib
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest

from stemma.core.job import Job
from stemma.syntax.outline import Symbol
from stemma.verify.differential import Versions
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import Sandbox
from stemma.verify.trust import Trust


@cache
def _our_interpreter():
    return find_interpreter(Trust(Path(__file__).parent), sys.executable)


@pytest.fixture
def sandbox(project):
    return Sandbox(Trust(project.root), _our_interpreter())


@pytest.fixture
def versions_of(sandbox):
    """Takes the text of `shop.py` in each version, and returns a way to get its functions."""
    with contextlib.ExitStack() as stack:

        def start(sandbox=sandbox, **texts):
            overlays = {n: {"shop.py": textwrap.dedent(t).encode()} for n, t in texts.items()}
            versions = stack.enter_context(Versions(sandbox, overlays, Job()))
            return lambda name, **how: versions.function(Symbol("shop.py", name), seconds=60, **how)

        yield start
