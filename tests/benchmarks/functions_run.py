"""A pytest plugin that writes the functions each test runs to the JSON file at FUNCTIONS_RUN."""

import json
import os
import sys
from pathlib import Path

import pytest

functions_by_test = {}


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    codes = {}

    def note(frame, _event, _argument):
        codes[id(frame.f_code)] = frame.f_code

    sys.settrace(note)
    yield
    sys.settrace(None)
    root = f"{Path.cwd()}{os.sep}"
    functions_by_test.setdefault(item.nodeid.partition("[")[0], set()).update(
        (code.co_filename.removeprefix(root), code.co_qualname.replace(".<locals>", ""))
        for code in codes.values()
        if code.co_filename.startswith(root)
    )


def pytest_sessionfinish():
    Path(os.environ["FUNCTIONS_RUN"]).write_text(json.dumps(functions_by_test, default=sorted))
