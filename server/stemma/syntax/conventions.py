"""Which files, classes and functions are tests. Every feature goes by this one rule."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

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
_ALWAYS_FOR_TESTS = re.compile(r"^test/|(?:^|/)(?:\w+_|unit)?test(?:s|suite)/")
_MAYBE_FOR_TESTS = re.compile(r".*(?:^|/)(?:\w+_|unit)?test(?:s|ing|suite)?/")
_SPEAKS_OF_TESTS = re.compile(r".*(?<![a-z])test[^/]*/(?=[^/]*$)")
_USES_A_FRAMEWORK = re.compile(rb"TestCase|\b(?:pytest|unittest)\b")
_KNOWN: WeakKeyDictionary[FileSet, tuple[tuple[str, ...], tuple[str, ...]]] = WeakKeyDictionary()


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
        for path in files.python_paths
        if (_has_name(path, conventions.python_files) or _is_for_unittest(path, files))
        and not any(_has_name(f, conventions.norecursedirs) for f in _folders(path))
    ]
    return [path for path in found if matches(path, conventions.testpaths)] or found


def paths_of_tests(files: FileSet) -> set[str]:
    """The Python files for which `is_test_code` holds."""
    return {path for path in files.python_paths if is_test_code(path, files)}


def is_test_code(path: str, files: FileSet) -> bool:
    """Whether a file is a test or a test's helper or data, as against the product.

    The file need not be Python, and need not exist any more.
    """
    if files not in _KNOWN:
        _KNOWN[files] = _places_of_tests(files)
    names, folders = _KNOWN[files]
    if path.startswith(folders) or _ALWAYS_FOR_TESTS.search(path):
        return True
    return _has_name(path, names) or _is_for_unittest(path, files)


def _places_of_tests(files: FileSet) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of test files, and the folders that count only because tests are in them.

    A folder named `testing` may as well hold tools for the product's users.
    """
    names = (*conventions_of(files).python_files, "conftest.py")
    others = [path for path in files.python_paths if not _ALWAYS_FOR_TESTS.search(path)]
    folders = {
        found[0]
        for path in others
        if (found := _MAYBE_FOR_TESTS.match(path) or _SPEAKS_OF_TESTS.match(path))
        and (_has_name(path, names) or _is_for_unittest(path, files))
    }
    return names, tuple(folders)


def _is_for_unittest(path: str, files: FileSet) -> bool:
    """pytest does not find a `tests.py` by itself, but runs it if asked to."""
    if path.rpartition("/")[2] != "tests.py":
        return False
    return path not in files or _USES_A_FRAMEWORK.search(files.read(path).data) is not None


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
            parser.read_file(text.splitlines())
            table = parser[name]
    except (tomllib.TOMLDecodeError, configparser.Error, KeyError, TypeError, RecursionError):
        return None
    return table if isinstance(table, Mapping) else None


def _words(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(str, value))
    try:
        return tuple(shlex.split(str(value)))
    except ValueError:  # An unclosed quote.
        return tuple(str(value).split())
