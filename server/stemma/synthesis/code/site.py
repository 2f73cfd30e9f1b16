"""A suspect statement, with the material that an edit of it may use."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from stemma.syntax.outline import Symbol
from stemma.synthesis.code.donors import Donor
from stemma.synthesis.code.kinds import (
    COLLECTIONS,
    UNKNOWN,
    dotted,
    kind_of,
    kind_of_value,
    mismatch,
)
from stemma.synthesis.code.module import (
    Function,
    Module,
    header_lines,
    nodes,
    parameters,
    stored_names,
)
from stemma.verify.testing import Outcome, Value, Visit

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Clues:
    """What the failing tests and their failures mention."""

    failures: Sequence[Outcome] = ()
    names: frozenset[str] = frozenset()
    own_names: frozenset[str] = frozenset()
    """Those of the names that the passing tests seldom have."""
    literals: Sequence[int | float | str] = ()
    expected_errors: Sequence[str] = ()
    """The exceptions that they wait for."""
    expected_messages: Sequence[str] = ()
    signatures: Mapping[str, Function] = field(default_factory=dict)
    """The functions in the files that they run, by name."""
    donors: Callable[[Symbol], Sequence[Donor]] = lambda _: ()


@dataclass(frozen=True)
class Observations:
    """Some failing and some passing tests, traced through one function."""

    failing: Sequence[Outcome] = ()
    trace_passing: Callable[[], Sequence[Outcome]] = tuple

    @cached_property
    def passing(self) -> Sequence[Outcome]:
        return self.trace_passing()

    @cached_property
    def members(self) -> dict[str, list[str]]:
        return {name: m for outcome in self.failing for name, m in outcome.members.items()}

    @cached_property
    def values(self) -> dict[str, Value]:
        """The most telling value of each variable: not None, and not empty."""
        found: dict[str, Value] = {}
        for outcome in self.failing:
            for visit in (visit for visits in outcome.visits.values() for visit in visits):
                for name, value in visit.variables.items():
                    known = found.get(name)
                    if not known or known.kind == "none" or (value.item and not known.item):
                        found[name] = value
        return found


@dataclass(frozen=True, eq=False)
class Site:
    module: Module
    statement: ast.stmt
    clues: Clues
    seen: Observations

    @cached_property
    def function(self) -> Function | None:
        return self.module.function_around(self.statement)

    @property
    def scope(self) -> ast.AST:
        return self.function or self.statement

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those of the statement itself, not of the blocks in it."""
        return list(self._expressions_in(self.statement))

    @cached_property
    def operands(self) -> list[ast.expr]:
        """The expressions that stand for a value, which another could stand for."""
        return [node for node in self.expressions if self._is_operand(node)]

    @cached_property
    def conditions(self) -> list[ast.expr]:
        parent = self.module.parent
        return [
            node
            for node in self.expressions
            if getattr(parent(node), "test", None) is node
            or node in getattr(parent(node), "ifs", ())
        ]

    @cached_property
    def failing_visits(self) -> list[list[Visit]]:
        """For each failing test that comes here, its visits."""
        return self._visits(self.seen.failing)

    @cached_property
    def passing_visits(self) -> list[list[Visit]]:
        return self._visits(self.seen.passing) if self.failing_visits else []

    @cached_property
    def bound(self) -> list[str]:
        """The variables, and the attributes of them, that have a value here."""
        names = [name for visits in self.failing_visits for v in visits for name in v.variables]
        outer = (a for a in self.module.ancestors(self.scope) if isinstance(a, Function))
        names += [n for function in outer for n in (*parameters(function), *self._set_in(function))]
        return [name for name in dict.fromkeys(names) if name not in self._inner_names]

    def variables(self, around: ast.AST | None = None) -> dict[str, str]:
        """The kind of each variable that can be read here, or inside the expression."""
        names = [name for name in self.bound if self._is_material(name)]
        for outer in self.module.ancestors(around) if around else ():
            if isinstance(outer, _COMPREHENSIONS):
                names += [name for loop in outer.generators for name in stored_names(loop.target)]
            elif isinstance(outer, ast.Lambda):
                names += parameters(outer)
        return {name: self.kind_of_name(name) for name in names if name != "_"}

    def kind(self, node: ast.expr) -> str:
        return kind_of(node, self.seen.values)

    def kind_of_name(self, name: str) -> str:
        value = self.seen.values.get(name)
        return kind_of_value(value) if value else UNKNOWN

    def misfit(self, kind: str, other: str) -> float | None:
        """Like `mismatch`, except where the failure says that a type is wrong."""
        cost = mismatch(kind, other)
        return 0.3 if cost is None and self._has_a_wrong_type else cost

    @cached_property
    def _has_a_wrong_type(self) -> bool:
        """A test may never see the error, as when it runs a command and reads the output."""
        for node in self.expressions:
            if isinstance(node, ast.Attribute) and not node.attr.startswith("__"):
                owner = self.seen.values.get(dotted(node.value))
                if (
                    owner
                    and owner.kind in COLLECTIONS
                    and node.attr not in self.seen.members.get(owner.type, ())
                ):
                    return True
        return self.raises("TypeError", "AttributeError")

    def raises(self, *errors: str) -> bool:
        """Whether a failing test ends here, with one of these errors if any are given."""
        places = {(self.module.path, line) for line in header_lines(self.statement)}
        ending = [f.error for f in self.clues.failures if places.intersection(f.frames[-1:])]
        return any(error in errors or not errors for error in ending)

    def can_read(self, node: ast.AST, around: ast.AST | None = None) -> bool:
        """Whether code from elsewhere in the function has its variables here."""
        known = {*self.bound, *self.variables(around), *stored_names(node)}
        return all(n.id in known or n.id not in self.local_names for n in nodes(node, ast.Name))

    @cached_property
    def local_names(self) -> frozenset[str]:
        """With those of the functions around it."""
        arguments = (argument.arg for argument in nodes(self.outermost_scope, ast.arg))
        return frozenset({*stored_names(self.outermost_scope), *arguments})

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The dotted names in the function."""
        return frozenset(map(dotted, nodes(self.scope, ast.expr)))

    @property
    def is_in_loop(self) -> bool:
        for outer in self.module.ancestors(self.statement):
            if isinstance(outer, ast.For | ast.While | ast.AsyncFor | Function):
                return not isinstance(outer, Function)
        return False

    @cached_property
    def unread(self) -> frozenset[str]:
        """Variables that have a value and no use, which suggests that a use went missing."""
        names = nodes(self.outermost_scope, ast.Name)
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        return frozenset(n for n in self.bound if "." not in n and n[0] != "_" and n not in read)

    @cached_property
    def outermost_scope(self) -> ast.stmt:
        around = (a for a in self.module.ancestors(self.statement) if isinstance(a, Function))
        return [self.statement, *around][-1]

    def _set_in(self, outer: Function) -> list[str]:
        """By the time this inner function is defined."""
        stores = (name for name in nodes(outer, ast.Name) if isinstance(name.ctx, ast.Store))
        own = (name for name in stores if self.module.function_around(name) is outer)
        return [name.id for name in own if name.lineno < self.statement.lineno]

    def _is_material(self, name: str) -> bool:
        if name in ("self", "cls", "__class__") or self.kind_of_name(name) == "callable":
            return False
        return "." not in name or name in self.mentioned

    @cached_property
    def _inner_names(self) -> set[str]:
        """Those that only comprehensions bind."""
        inner = [
            n for loop in nodes(self.scope, ast.comprehension) for n in stored_names(loop.target)
        ]
        every = [*stored_names(self.scope), *(a.arg for a in nodes(self.scope, ast.arg))]
        return {name for name in inner if inner.count(name) == every.count(name)}

    def _visits(self, outcomes: Sequence[Outcome]) -> list[list[Visit]]:
        found = (outcome.visits.get(self.statement.lineno, ()) for outcome in outcomes)
        return [own for visits in found if (own := [v for v in visits if not v.is_inner])]

    def _expressions_in(self, parent: ast.AST) -> Iterator[ast.expr]:
        annotations = getattr(parent, "annotation", None), getattr(parent, "returns", None)
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
                continue
            if node in annotations:
                continue
            if isinstance(node, ast.expr) and self._has_true_position(node):
                yield node
            yield from self._expressions_in(node)

    def _has_true_position(self, node: ast.expr) -> bool:
        """Before Python 3.12, that of a part of an f-string may be wrong."""
        if isinstance(self.module.parent(node), ast.JoinedStr):
            return False
        if not any(isinstance(outer, ast.JoinedStr) for outer in self.module.ancestors(node)):
            return True
        return self.module.text(node) == ast.unparse(node)

    def _is_operand(self, node: ast.expr) -> bool:
        parent = self.module.parent(node)
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return False
        if isinstance(node, ast.Slice | ast.Starred | ast.Lambda | ast.Yield | ast.YieldFrom):
            return False
        if isinstance(parent, ast.Expr) or getattr(parent, "func", None) is node:
            return False
        return dotted(node) not in ("self", "cls") and (
            not isinstance(node, ast.Name) or node.id in self.local_names or node.id.isupper()
        )
