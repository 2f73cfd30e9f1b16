"""Listing the tests, each with the code that pytest runs for it without any call."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.features.suite.declarations import Declaration, declarations_of
from stemma.syntax.conventions import collected_files, conventions_of
from stemma.syntax.outline import Symbol

_HOOK = re.compile(
    r"(?:async)?(?:set_?up|tear_?down)_?(?:class|module|method|function|testdata)?|pytest_\w+",
    re.IGNORECASE,
)
_HAS_FIXTURES = re.compile(rb"^[ \t]*@[\w.]*fixture\b", re.MULTILINE)


class Case(NamedTuple):
    id: str
    """As pytest takes it, from the workspace root. It stands for all of a test's parameters."""
    function: Symbol
    """In a base class, if the test is inherited."""
    line: int
    fixtures: tuple[Symbol, ...]
    """With the set-up and tear-down functions around it, and pytest's hooks."""
    scopes: tuple[Symbol, ...]
    """The classes, module and `conftest.py` files whose bodies run when it is collected."""


def collect(snapshot: Snapshot, job: Job) -> list[Case]:
    """Every test of the project. Ask through `snapshot.derived`."""
    collector = _Collector(snapshot, job)
    return [case for path in collector.paths for case in collector.cases_in(path)]


class _Context(NamedTuple):
    """What the tests of one class or module have in common."""

    scopes: tuple[Symbol, ...]
    """The innermost first."""
    fixtures: Mapping[str, Sequence[Symbol]]
    """By name: the one that counts, then those that it overrides."""
    always: tuple[Symbol, ...]


class _Collector:
    def __init__(self, snapshot: Snapshot, job: Job) -> None:
        files = snapshot.files
        self._snapshot, self._job = snapshot, job
        self._graph = snapshot.graph(job)
        self._conventions = conventions_of(files)
        self.paths = collected_files(files, self._conventions)
        providers = [p for p in files.python_paths if _HAS_FIXTURES.search(files.read(p).data)]
        self._files = declarations_of(snapshot, [*self.paths, *providers], job)
        self._anywhere = self._fixtures_in(map(Symbol, providers))

    def cases_in(self, path: str) -> Iterator[Case]:
        self._job.checkpoint()
        folders = [path[: slash.end()] for slash in re.finditer("/", path)]
        conftests = [f"{folder}conftest.py" for folder in [*reversed(folders), ""]]
        scopes = [Symbol(p) for p in [path, *conftests] if p in self._snapshot.files]
        return self._cases(path, [Symbol(path)], scopes[1:], is_unittest=False)

    def _cases(
        self, prefix: str, owners: Sequence[Symbol], outer: Sequence[Symbol], is_unittest: bool
    ) -> Iterator[Case]:
        """`owners` are a module, or a class and its ancestors."""
        switches = (self._declaration(owner).assigns.get("__test__") for owner in owners)
        if next((switch for switch in switches if switch), None) == "False":
            return
        context = self._context((*owners, *outer))
        for name, symbol in self._members(owners).items():
            declaration, test_id = self._declaration(symbol), f"{prefix}::{name}"
            if not declaration.is_function:
                yield from self._class_cases(test_id, symbol, context.scopes)
            elif not declaration.fixture and (
                name.startswith("test") if is_unittest else self._conventions.is_function(name)
            ):
                asked = self._resolve(() if is_unittest else declaration.requests, context.fixtures)
                fixtures = (*asked, *context.always)
                yield Case(test_id, symbol, declaration.line, fixtures, context.scopes)

    def _class_cases(self, prefix: str, cls: Symbol, outer: Sequence[Symbol]) -> Iterable[Case]:
        if cls in outer:  # A nested class that inherits from the one around it.
            return ()
        owners = self._ancestry(cls, ())
        members = self._members(owners)
        is_unittest = any("TestCase" in base for o in owners for base in self._declaration(o).bases)
        is_plain = self._conventions.is_class(cls.name) and not {"__init__", "__new__"} & {*members}
        is_abstract = any(self._declaration(member).is_abstract for member in members.values())
        if (is_unittest or is_plain) and not is_abstract:
            return self._cases(prefix, owners, outer, is_unittest)
        return ()

    def _ancestry(self, cls: Symbol, heirs: tuple[Symbol, ...]) -> list[Symbol]:
        """The class and its ancestors in the workspace, each after all that inherit from it."""
        line, heirs = [cls], (*heirs, cls)
        for name in self._declaration(cls).bases:
            for base in self._graph.resolve(cls.path, name):
                line += self._ancestry(base, heirs) if base not in heirs else ()
        return list(dict.fromkeys(reversed(line)))[::-1]

    def _context(self, scopes: tuple[Symbol, ...]) -> _Context:
        visible = self._fixtures_in(scopes)
        names = [
            *self._conventions.usefixtures,
            *(name for scope in scopes for name in self._declaration(scope).requests),
            *(n for n, found in visible.items() if self._declaration(found[-1]).is_autouse),
            *(n for n, found in visible.items() if self._declaration(found[0]).is_autouse),
        ]
        hooks = [s for name, s in self._members(scopes).items() if _HOOK.fullmatch(name)]
        return _Context(scopes, visible, (*hooks, *self._resolve(names, visible)))

    def _resolve(
        self, names: Iterable[str], visible: Mapping[str, Sequence[Symbol]]
    ) -> list[Symbol]:
        """The fixtures of these names, and those that they ask for in turn."""
        found, waiting, seen = [], list(names), set()
        while waiting:
            if (name := waiting.pop()) in seen:
                continue
            seen.add(name)
            # One that is not in sight was imported or comes from a plugin: take all of that name.
            for fixture in visible.get(name) or self._anywhere.get(name, ()):
                found.append(fixture)
                waiting += (requests := self._declaration(fixture).requests)
                if name in visible and name not in requests:
                    break
        return found

    def _fixtures_in(self, scopes: Iterable[Symbol]) -> dict[str, list[Symbol]]:
        fixtures = defaultdict(list)
        for scope in scopes:
            for symbol in self._members([scope]).values():
                if name := self._declaration(symbol).fixture:
                    fixtures[name].append(symbol)
        return dict(fixtures)

    def _members(self, owners: Sequence[Symbol]) -> dict[str, Symbol]:
        """By name, each from the first owner that has it. `name = None` hides an inherited one."""
        members: dict[str, Symbol] = {}
        for owner in reversed(owners):
            declaration = self._declaration(owner)
            for name in declaration.assigns:
                members.pop(name, None)
            for name in declaration.members:
                members[name] = Symbol(owner.path, f"{owner.qualname}.{name}".lstrip("."))
        return members

    def _declaration(self, symbol: Symbol) -> Declaration:
        if symbol.path not in self._files:
            self._files |= declarations_of(self._snapshot, [symbol.path], self._job)
        return self._files[symbol.path].get(symbol.qualname) or Declaration()
