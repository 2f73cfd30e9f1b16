"""An interpreter for the subset. It refuses whatever it does not model exactly."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from stemma.verify.differential.outcomes import Frame
from stemma.verify.provers.symbolic.module import Module
from stemma.verify.provers.symbolic.values import Formatted, Operations, Raised, Value, outside

_DEEPEST = 40
# These change the meaning of a function even where no path reaches them.
_REFUSED = (
    *(ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal, ast.Delete, ast.Match),
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom),
)


class BoundReached(Exception):
    """This path needs more loop rounds and calls than it was allowed."""


class _Return(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class _Break(Exception):
    pass


class _Continue(Exception):
    pass


@dataclass
class _Scope:
    function: str = ""
    names: frozenset[str] = frozenset()
    values: dict[str, Value] = field(default_factory=dict)
    line: int = 0


class Machine:
    """For one call on one path. Raises Raised for an exception of the program."""

    def __init__(self, module: Module, operations: Operations, steps: int) -> None:
        self._module = module
        self._ops = operations
        self._steps = steps
        self._stack = [_Scope()]

    def call(self, name: str, positional: Sequence[Value], named: Mapping[str, Value]) -> Value:
        function = self._module.meaning(name)
        if function is None and not named:
            return self._ops.builtin(name, list(positional))
        if not isinstance(function, ast.FunctionDef):
            raise outside(f"this call of `{name}`")
        values = self._bind(function, positional, named)
        if len(self._stack) > 1:
            self._step()
        self._stack.append(_Scope(name, _local_names(function).union(values), values))
        try:
            self._run(function.body)
        except _Return as returned:
            return returned.value
        finally:
            self._stack.pop()
        return None

    def _bind(
        self, function: ast.FunctionDef, positional: Sequence[Value], named: Mapping[str, Value]
    ) -> dict[str, Value]:
        a = function.args
        ordered = [parameter.arg for parameter in (*a.posonlyargs, *a.args)]
        keywords = [parameter.arg for parameter in a.kwonlyargs]
        defaults = dict(zip(ordered[::-1], a.defaults[::-1], strict=False))
        defaults |= {
            k: default for k, default in zip(keywords, a.kw_defaults, strict=True) if default
        }
        nameable = {*ordered[max(len(positional), len(a.posonlyargs)) :], *keywords}
        values = {**dict(zip(ordered, positional, strict=False)), **named}
        omitted = [name for name in (*ordered, *keywords) if name not in values]
        fits = len(positional) <= len(ordered) and nameable >= named.keys()
        if a.vararg or a.kwarg or not fits or not defaults.keys() >= set(omitted):
            raise outside(f"this way of passing arguments to `{function.name}`")
        return values | {name: self._global_value(defaults[name]) for name in omitted}

    def _step(self) -> None:
        self._steps -= 1
        if self._steps < 0 or len(self._stack) > _DEEPEST:
            raise BoundReached

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._stack[-1].line = statement.lineno
            self._execute(statement)

    def _execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.AnnAssign(ast.Name(), value=None):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Return(value):
                raise _Return(value and self._value(value))
            case ast.Assign(targets, value):
                assigned = self._value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.AugAssign(ast.Name(name) as target, op, value):
                self._assign(target, self._ops.binary(op, self._read(name), self._value(value)))
            case ast.If(test, body, otherwise):
                self._run(body if self._holds(test) else otherwise)
            case ast.While(test, body, otherwise):
                self._loop(iter(lambda: self._holds(test), False), None, body, otherwise)
            case ast.For(target, source, body, otherwise):
                self._loop(self._items(source), target, body, otherwise)
            case ast.Break():
                raise _Break
            case ast.Continue():
                raise _Continue
            case ast.Assert(test, message):
                if not self._holds(test):
                    self._value(message or ast.Constant(None))
                    raise self._raised(AssertionError, [])
            case ast.Raise(ast.Call(kind, arguments, []), None | ast.Constant(None)):
                raise self._raised(self._exception(kind), list(map(self._value, arguments)))
            case ast.Raise(ast.Name() as kind, None | ast.Constant(None)):
                raise self._raised(self._exception(kind), [])
            case ast.Try(finalbody=[]):
                self._try(statement)
            case _:
                raise _unsupported(statement)

    def _loop(
        self,
        items: Iterator[Value],
        target: ast.expr | None,
        body: list[ast.stmt],
        otherwise: list[ast.stmt],
    ) -> None:
        for item in items:
            self._step()
            if target:
                self._assign(target, item)
            try:
                self._run(body)
            except _Break:
                return
            except _Continue:
                pass
        self._run(otherwise)

    def _items(self, source: ast.expr) -> Iterator[Value]:
        match source:
            case ast.Call(ast.Name("range"), [_, *more] as given, []) if len(more) < 3:
                if self._is_builtin("range"):
                    return self._range(self._ops.numbers(*map(self._value, given)))
        if isinstance(items := self._collection(source), tuple):
            return iter(items)
        raise _unsupported(source)

    def _range(self, numbers: list[Value]) -> Iterator[Value]:
        zero, one = self._ops.constant(0), self._ops.constant(1)
        at, stop, step = [zero, *numbers, one] if len(numbers) == 1 else [*numbers, one][:3]
        if self._ops.holds(step == 0):
            raise Raised(ValueError)
        is_rising = self._ops.holds(step > 0)
        while self._ops.holds(at < stop if is_rising else at > stop):
            yield at
            at = at + step

    def _try(self, statement: ast.Try) -> None:
        try:
            self._run(statement.body)
        except Raised as raised:
            for handler in statement.handlers:
                caught = handler.type or ast.Name("BaseException")
                kinds = caught.elts if isinstance(caught, ast.Tuple) else [caught]
                if issubclass(raised.kind, tuple(map(self._exception, kinds))):
                    return self._run(handler.body)
            raise
        return self._run(statement.orelse)

    def _exception(self, node: ast.expr) -> type[BaseException]:
        if isinstance(node, ast.Name) and self._is_builtin(node.id):
            kind = getattr(builtins, node.id)
            # The others have constructors that look at their arguments.
            picky = OSError, SyntaxError, UnicodeError, BaseExceptionGroup
            is_plain = isinstance(kind, type) and not issubclass(kind, picky)
            if is_plain and issubclass(kind, BaseException):
                return cast(type[BaseException], kind)
        raise _unsupported(node)

    def _raised(self, kind: type[BaseException], arguments: list[Value]) -> Raised:
        raised = Raised(kind, None if kind is AssertionError else tuple(arguments))
        path = self._module.path
        raised.trace = tuple(Frame(path, scope.line, scope.function) for scope in self._stack[1:])
        return raised

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._stack[-1].values[name] = value
            case ast.Tuple(targets) if isinstance(value, tuple) and len(value) == len(targets):
                for inner, item in zip(targets, value, strict=True):
                    self._assign(inner, item)
            case _:
                raise _unsupported(target)

    def _holds(self, test: ast.expr) -> bool:
        return self._ops.holds(self._value(test))

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return self._ops.constant(value)
            case ast.Name(name):
                return self._read(name)
            case ast.Tuple(items):
                return tuple(map(self._value, items))
            case ast.UnaryOp(op, operand):
                return self._ops.unary(op, self._value(operand))
            case ast.BinOp(left, op, right):
                return self._ops.binary(op, self._value(left), self._value(right))
            case ast.BoolOp(op, [*first, last]):
                for value in map(self._value, first):
                    if self._ops.holds(value) == isinstance(op, ast.Or):
                        return value
                return self._value(last)
            case ast.IfExp(test, body, otherwise):
                return self._value(body if self._holds(test) else otherwise)
            case ast.Compare():
                return self._comparison(node)
            case ast.NamedExpr(target, value):
                self._assign(target, assigned := self._value(value))
                return assigned
            case ast.JoinedStr(parts):
                return Formatted(tuple(map(self._value, parts)))
            case ast.FormattedValue(value, conversion, None):
                return self._value(value), str(conversion)
            case ast.Call(ast.Name(name), arguments, keywords) if not self._is_local(name):
                if all(keyword.arg for keyword in keywords):
                    positional = list(map(self._value, arguments))
                    named = {str(k.arg): self._value(k.value) for k in keywords}
                    return self.call(name, positional, named)
        raise _unsupported(node)

    def _comparison(self, node: ast.Compare) -> Value:
        left, result = self._value(node.left), None
        for op, operand in zip(node.ops, node.comparators, strict=True):
            if result is not None and not self._ops.holds(result):
                break
            is_container = isinstance(op, ast.In | ast.NotIn) and len(node.ops) == 1
            if is_container and isinstance(operand, ast.Set):
                operand = ast.Tuple(operand.elts)
            right = self._collection(operand) if is_container else self._value(operand)
            left, result = right, self._ops.compare(op, left, right)
        return result

    def _collection(self, node: ast.expr) -> Value:
        return self._value(ast.Tuple(node.elts) if isinstance(node, ast.List) else node)

    def _read(self, name: str) -> Value:
        if self._is_local(name):
            if name not in self._stack[-1].values:
                raise Raised(UnboundLocalError)
            return self._stack[-1].values[name]
        if not isinstance(meaning := self._module.meaning(name), ast.expr):
            raise outside(f"`{name}` as a value")
        return self._global_value(meaning)

    def _global_value(self, node: ast.expr) -> Value:
        if len(self._stack) > _DEEPEST:
            raise BoundReached
        self._stack.append(_Scope())
        try:
            return self._value(node)
        finally:
            self._stack.pop()

    def _is_local(self, name: str) -> bool:
        return name in self._stack[-1].names

    def _is_builtin(self, name: str) -> bool:
        return not self._is_local(name) and self._module.meaning(name) is None


@lru_cache(maxsize=64)
def _local_names(function: ast.FunctionDef) -> frozenset[str]:
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    for node in nodes:
        if isinstance(node, _REFUSED) or (isinstance(node, ast.ExceptHandler) and node.name):
            raise _unsupported(node)
        if isinstance(node, ast.comprehension):
            raise outside("a comprehension")
    return frozenset(
        n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    )


def _unsupported(node: ast.AST) -> Exception:
    return outside(f"`{ast.unparse(node).partition(chr(10))[0][:50]}`")
