"""Outside programs that some tests need."""

import os
import shutil

import pytest


def require(present, what):
    """Skip the test, naming what is missing. CI sets STEMMA_NO_SKIPS to fail instead."""
    if not present:
        stop = pytest.fail if os.environ.get("STEMMA_NO_SKIPS") else pytest.skip
        stop(f"needs {what}")


def program(name):
    path = shutil.which(name)
    require(path, f"the program `{name}`")
    return path
