"""Which files, classes and functions are tests."""

import configparser
import re
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from stemma.core.globs import matches
from stemma.syntax.files import FileSet

_CONFIGURATIONS = (
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:\w+_|unit)?test(?:s|ing|suite)?/")
_USES_A_FRAMEWORK = re.compile(rb"TestCase|\b(?:pytest|unittest)\b")


class Conventions(NamedTuple):
    """Named after pytest's settings, and with their defaults."""

    python_files: tuple[str, ...] = ("test_*.py", "*_test.py")
    python_classes: tuple[str, ...] = ("Test",)
    python_functions: tuple[str, ...] = ("test",)
    testpaths: tuple[str, ...] = ()
    norecursedirs: tuple[str, ...] = ()
    usefixtures: tuple[str, ...] = ()

    def is_class(self, name: str) -> bool:
        return _fits(name, self.python_classes)

    def is_function(self, name: str) -> bool:
        return _fits(name, self.python_functions)


def conventions_of(files: FileSet) -> Conventions:
    tables = (_table(files, path, name) for path, name in _CONFIGURATIONS if path in files)
    table = next((table for table in tables if table is not None), {})
    return Conventions(**{key: _words(table[key]) for key in Conventions._fields if key in table})


def collected_files(files: FileSet, conventions: Conventions) -> list[str]:
    """The files whose tests are worth naming to pytest."""
    found = [
        path
        for path in _test_files(files, conventions)
        if not any(_has_name(f, conventions.norecursedirs) for f in _folders(path))
    ]
    return [path for path in found if matches(path, conventions.testpaths)] or found


def paths_of_tests(files: FileSet) -> set[str]:
    """The tests and their helpers, as against the product."""
    paths = {
        *_test_files(files, conventions_of(files)),
        *(path for path in files.python_paths if _has_name(path, ("conftest.py",))),
    }
    # Only with tests in it: a folder named `testing` may hold tools for the product's users.
    folders = tuple({path[: found.end()] for path in paths if (found := _TEST_FOLDER.search(path))})
    return paths | {path for path in files.python_paths if path.startswith(folders)}


def _test_files(files: FileSet, conventions: Conventions) -> list[str]:
    """With unittest's `tests.py`, which pytest does not find by itself but runs if asked to."""
    return [
        path
        for path in files.python_paths
        if _has_name(path, conventions.python_files)
        or (_has_name(path, ("tests.py",)) and _USES_A_FRAMEWORK.search(files.read(path).data))
    ]


def _has_name(path: str, globs: tuple[str, ...]) -> bool:
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(name, glob)
        for glob in globs
    )


def _folders(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return name.startswith(patterns) or any(fnmatchcase(name, glob) for glob in patterns)


def _table(files: FileSet, path: str, name: str) -> Mapping[str, Any] | None:
    """None if it is absent. Or unreadable, which pytest will tell the user better than we can."""
    text = files.read(path).text
    try:
        if path.endswith(".toml"):
            table: Any = tomllib.loads(text)
            for key in name.split("."):
                table = table[key]
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            table = parser[name]
    except (tomllib.TOMLDecodeError, configparser.Error, KeyError, TypeError, RecursionError):
        return None
    return table if isinstance(table, Mapping) else None


def _words(value: object) -> tuple[str, ...]:
    return tuple(map(str, value) if isinstance(value, list) else str(value).split())
