"""The first thing that runs in a sandbox. It makes this folder a package, and starts a script."""

import sys

sys.path.pop(0)  # This folder, whose files must hide neither the project's nor the library's.

import importlib
import os
import types

if __name__ == "__main__":
    package = sys.modules["_stemma_worker"] = types.ModuleType("_stemma_worker")
    package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
    importlib.import_module("_stemma_worker.start").start()
