"""What the global names of a module surely mean."""

import ast
import builtins
import warnings
from collections import Counter
from collections.abc import Iterator

from stemma.syntax.source import Source
from stemma.verify.provers.symbolic.paths import GaveUp
from stemma.verify.provers.symbolic.values import outside

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Module:
    def __init__(self, path: str, source: Source) -> None:
        self.path = path
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source.text)
        except (SyntaxError, ValueError, RecursionError):
            raise GaveUp("Stemma's own Python cannot parse the file") from None
        rebound = [name for n in ast.walk(tree) if isinstance(n, ast.Global) for name in n.names]
        self._bindings = Counter([*_bound_names(tree), *rebound])
        self._meanings: dict[str, ast.expr | ast.FunctionDef] = {}
        for statement in tree.body:
            match statement:
                case ast.FunctionDef(name=name, decorator_list=[]):
                    self._meanings[name] = statement
                case ast.Assign([ast.Name(name)], value):
                    self._meanings[name] = value
                case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    self._meanings[name] = value

    def meaning(self, name: str) -> ast.expr | ast.FunctionDef | None:
        """A constant's expression or a plain function, if bound only once. None for a builtin."""
        if self._bindings["*"]:
            raise outside("a module with `import *`")
        if self._bindings[name] == 1 and name in self._meanings:
            return self._meanings[name]
        if not self._bindings[name] and hasattr(builtins, name):
            return None
        raise outside(f"`{name}`, being no plain function or constant of this module,")


def _bound_names(node: ast.AST) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            yield child.id
        elif isinstance(child, ast.alias):
            yield (child.asname or child.name).partition(".")[0]
        elif isinstance(name := getattr(child, "name", getattr(child, "rest", None)), str):
            yield name
        if not isinstance(child, _SCOPES):
            yield from _bound_names(child)
