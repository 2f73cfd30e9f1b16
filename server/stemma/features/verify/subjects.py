"""What can be told of a target without running it: what changed in it, and what it holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.features.verify.earlier import BEFORE, NOW, Earlier
from stemma.features.verify.steps import (
    Step,
    assigned_values,
    changed_steps,
    steps_by_function,
    steps_of_module,
)
from stemma.syntax.conventions import paths_of_tests
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.shapes import fingerprints
from stemma.syntax.source import Source
from stemma.verify.differential import Statement
from stemma.verify.provers.claims import precondition_lines

_FOREIGN = re.compile(rb"\b(?:ctypes|cffi|ffi)\b")
_MOST_CALLEES = 100
_MOST_CALLEES_ABOVE_C = 5


class Subject(NamedTuple):
    symbol: Symbol
    earlier: Symbol | None
    """Where it was, if there is a version to compare with."""
    changes: Sequence[Statement]
    assertions: Sequence[Statement]
    may_call_c: bool


class Subjects:
    def __init__(self, snapshot: Snapshot, earlier: Earlier | None, job: Job) -> None:
        self._snapshot, self._job = snapshot, job
        self._overlay = earlier.overlay if earlier else {}
        self._revision = earlier.name if earlier else ""
        self._tests = paths_of_tests(snapshot.files)
        self._old_sources: dict[str, Source] = {}

    def of(self, target: Symbol, notes: list[str]) -> list[Subject]:
        """A function itself. Of a class or module, the functions that may have changed."""
        if not (members := self._members(target, NOW)):
            raise StemmaError(
                f"{target} holds no function that can be called from outside.",
                fix="Name a function or method, or a class or module that has some.",
            )
        gone = [symbol for symbol in self._members(target, BEFORE) if symbol not in members]
        notes += [f"{symbol.qualname} is gone since {self._revision}." for symbol in gone]
        subjects = []
        changed = members if target in members else self._changed(members)
        if self._overlay and not changed:
            notes.append(
                f"Nothing that {target.name} holds or calls has changed, so it was not compared."
            )
        for symbol in changed or members:
            subject = self._subject(symbol)
            if not changed:
                subject = subject._replace(earlier=None)
            elif self._overlay and not subject.earlier:
                notes.append(f"{symbol.qualname} is new, so it was not compared.")
            elif symbol != target and self._is_private_and_called_otherwise(subject):
                notes.append(
                    f"{symbol.qualname} takes other parameters, so only its callers count."
                )
                subject = subject._replace(earlier=None)
            subjects.append(subject)
        return subjects

    def caller_of(self, subject: Subject) -> Subject | None:
        """The likeliest way to run the changes of a function that cannot be run by itself."""
        edges = self._snapshot.graph(self._job).callers(subject.symbol)
        for edge in sorted(edges, key=lambda e: (e.caller.name.startswith("_"), -e.confidence)):
            symbol = edge.caller
            is_usable = not (
                edge.is_unlikely or symbol.path in self._tests or symbol == subject.symbol
            )
            is_callable = is_usable and symbol in self._members(Symbol(symbol.path), NOW)
            if is_callable and (was := self._earlier_place(symbol)):
                return Subject(symbol, was, subject.changes, (), may_call_c=False)
        return None

    def _subject(self, symbol: Symbol) -> Subject:
        reached, near = self._with_callees(symbol), self._with_callees(symbol, most=1)
        paths = {one.path for one in self._with_callees(symbol, _MOST_CALLEES_ABOVE_C)}
        changes = _centred([list(self._changes(one)) for one in reached])
        own = _statements(NOW, symbol.path, self._steps(symbol, NOW))
        return Subject(
            symbol,
            self._earlier_place(symbol),
            changes or [statement._replace(is_central=False) for statement in own],
            _centred([self._assertions(one, is_own=one == symbol) for one in near]),
            any(_FOREIGN.search(self._source(path, NOW).data) for path in paths),
        )

    def _members(self, target: Symbol, version: str) -> list[Symbol]:
        names = steps_by_function(self._source(target.path, version))
        inside = f"{target.qualname}." if target.qualname else ""
        outer = tuple(f"{name}." for name in names)
        return [
            Symbol(target.path, name)
            for name in names
            if f"{name}.".startswith(inside) and not name.startswith(outer)
        ]

    def _changed(self, members: list[Symbol]) -> list[Symbol]:
        """Those that changed, or else those below which something did, or else perhaps all."""
        if not self._overlay:
            return []
        path = members[0].path
        constants = self._changed_constants([path])
        if changed := [symbol for symbol in members if self._is_changed(symbol, constants)]:
            return changed
        constants = self._changed_constants(filter(is_python, self._overlay))
        is_changed = cache(partial(self._is_changed, constants=constants))
        if changed := [s for s in members if any(map(is_changed, self._with_callees(s)))]:
            return changed
        old, new = (steps_of_module(self._source(path, version)) for version in (BEFORE, NOW))
        return members if any(changed_steps(old, new)) else []

    def _changed_constants(self, paths: Iterable[str]) -> set[str]:
        pairs = ([assigned_values(self._source(p, v)) for v in (BEFORE, NOW)] for p in paths)
        return {name for old, new in pairs for name, _ in old ^ new}

    def _is_changed(self, symbol: Symbol, constants: set[str]) -> bool:
        """In its own text, or in one of the constants that it names."""
        steps = self._steps(symbol, NOW)
        is_edited = symbol.path in self._overlay and any(
            changed_steps(self._steps(symbol, BEFORE), steps)
        )
        return is_edited or any(constants.intersection(step.words) for step in steps)

    def _changes(self, symbol: Symbol) -> Iterator[Statement]:
        if symbol.path in self._overlay:
            was = self._earlier_place(symbol) or symbol
            gone, come = changed_steps(self._steps(was, BEFORE), self._steps(symbol, NOW))
            yield from _statements(NOW, symbol.path, come)
            yield from _statements(BEFORE, was.path, gone)

    def _assertions(self, symbol: Symbol, *, is_own: bool) -> list[Statement]:
        source = self._source(symbol.path, NOW)
        if b"assert" not in source.data.lower():
            return []
        steps = self._steps(symbol, NOW)
        is_recursive = sum(symbol.name in step.words for step in steps) > 1
        given = precondition_lines(source, symbol.qualname) if is_own and not is_recursive else ()
        asserting = [step for step in steps if step.is_assertion and step.lines[0] not in given]
        return _statements(NOW, symbol.path, asserting)

    def _is_private_and_called_otherwise(self, subject: Subject) -> bool:
        was, name = subject.earlier, subject.symbol.name
        if not was or not name.startswith("_") or name.endswith("__"):
            return False
        old, new = (
            fingerprints(self._source(symbol.path, version)).get(symbol.qualname)
            for symbol, version in ((was, BEFORE), (subject.symbol, NOW))
        )
        return bool(old and new and list(old.parameters) != list(new.parameters))

    def _earlier_place(self, symbol: Symbol) -> Symbol | None:
        """Its own place, or the one file that has lost a function of its name."""
        if self._overlay and self._steps(symbol, BEFORE):
            return symbol
        namesakes = [Symbol(path, symbol.qualname) for path in self._overlay if is_python(path)]
        named = [s for s in namesakes if s.name.encode() in (self._overlay[s.path] or b"")]
        lost = [s for s in named if self._steps(s, BEFORE) and not self._steps(s, NOW)]
        return lost[0] if len(lost) == 1 else None

    def _with_callees(self, symbol: Symbol, most: int = _MOST_CALLEES) -> list[Symbol]:
        """The nearest first. `most` limits the functions whose calls are followed."""
        graph, reached = self._snapshot.graph(self._job), [symbol]
        for caller in islice(reached, most):
            callees = {edge.callee for edge in graph.callees(caller) if not edge.is_unlikely}
            # A test's subclass may override a callee, and is none of the function's business.
            reached += sorted(s for s in callees.difference(reached) if s.path not in self._tests)
        return reached

    def _steps(self, symbol: Symbol, version: str) -> list[Step]:
        return steps_by_function(self._source(symbol.path, version)).get(symbol.qualname, [])

    def _source(self, path: str, version: str) -> Source:
        if version == NOW or path not in self._overlay:
            return self._snapshot.files.read(path)
        if path not in self._old_sources:
            self._old_sources[path] = Source.decode(self._overlay[path] or b"")
        return self._old_sources[path]


def _statements(version: str, path: str, steps: list[Step]) -> list[Statement]:
    return [Statement(version, path, s.lines, s.function) for s in steps if s.is_traceable]


def _centred(groups: list[list[Statement]]) -> list[Statement]:
    """The first group is the function's own. Those of callees are central only if it has none."""
    own, *others = groups
    rest = [s._replace(is_central=not own) for group in others for s in group if s not in own]
    return [*own, *rest]
