"""A parsed file, with the byte range of each node."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from stemma.syntax.outline import outline
from stemma.syntax.source import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt | ast.keyword | ast.ExceptHandler
N = TypeVar("N", bound=ast.AST)


class Module:
    def __init__(self, path: str, source: Source) -> None:
        self.path, self.source = path, source
        self.tree = _parse(source)
        self._qualnames: dict[ast.AST, str] = {}
        self._functions_around: dict[ast.AST, Function | None] = {}
        self._parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def function_around(self, node: ast.AST) -> Function | None:
        if node not in self._functions_around:
            around = (outer for outer in self.ancestors(node) if isinstance(outer, Function))
            self._functions_around[node] = next(around, None)
        return self._functions_around[node]

    def nodes_of(self, kind: type[N]) -> list[N]:
        return [node for node in self._parents if isinstance(node, kind)]

    def qualname(self, node: ast.AST) -> str:
        if node not in self._qualnames:
            chain = [
                n for n in (node, *self.ancestors(node)) if isinstance(n, Function | ast.ClassDef)
            ]
            self._qualnames[node] = ".".join(n.name for n in reversed(chain))
        return self._qualnames[node]

    def start(self, node: Located) -> int:
        return self.source.line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: Located) -> int:
        return self.source.line_starts[last_line(node) - 1] + (node.end_col_offset or 0)

    def line_start(self, line: int) -> int:
        starts = self.source.line_starts
        return starts[line - 1] if line <= len(starts) else len(self.source.data)

    def between(self, start: int, end: int) -> str:
        return self.source.data[start:end].decode(errors="replace")

    def text(self, node: Located) -> str:
        return self.between(self.start(node), self.end(node))

    def indent(self, node: ast.stmt) -> str | None:
        """None if something else comes first on its line."""
        before = self.between(self.line_start(node.lineno), self.start(node))
        return None if before.strip() else before

    def block_of(self, node: ast.stmt) -> list[ast.stmt]:
        return next(block for block in blocks_in(self.parent(node)) if node in block)

    def literal(self, value: object) -> str:
        """As the file's author would write it."""
        text = repr(value) if self.source.encoding == "utf-8" else ascii(value)
        is_plain = isinstance(value, str) and not re.search("['\"]", value)
        return f'"{text[1:-1]}"' if is_plain and self._prefers_double_quotes else text

    @cached_property
    def indent_unit(self) -> str:
        first = re.search(r":\r?\n([ \t]+)\S", self.source.text)
        return (
            "\t" if first and "\t" in first[1] else "  " if first and first[1] == "  " else " " * 4
        )

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return [n for n in self._parents if isinstance(n, ast.stmt) and not is_docstring(n)]

    @cached_property
    def functions(self) -> list[Function]:
        return [node for node in self.statements if isinstance(node, Function)]

    @cached_property
    def global_names(self) -> list[str]:
        names = []
        for node in self.tree.body:
            if isinstance(node, Function | ast.ClassDef):
                names.append(node.name)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names += [(a.asname or a.name).partition(".")[0] for a in node.names]
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                names += stored_names(node)
        return [name for name in dict.fromkeys(names) if name != "*"]

    @cached_property
    def attribute_names(self) -> frozenset[str]:
        return frozenset(n.attr for n in self._parents if isinstance(n, ast.Attribute))

    @cached_property
    def _prefers_double_quotes(self) -> bool:
        code = self.source.text.replace('"""', "")
        return len(re.findall(r'[(\[ ]"', code)) >= len(re.findall(r"[(\[ ]'", code))


def nodes(root: ast.AST, kind: type[N]) -> list[N]:
    return [node for node in _walk(root) if isinstance(node, kind)]


@lru_cache(maxsize=512)
def _walk(root: ast.AST) -> list[ast.AST]:
    return list(ast.walk(root))


def blocks_in(node: ast.AST) -> list[list[ast.stmt]]:
    found = (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
    return [block for block in found if isinstance(block, list) and block]


def last_line(node: Located) -> int:
    return node.end_lineno or node.lineno


def header_lines(node: ast.stmt) -> range:
    """A statement's lines, without those of the blocks in it."""
    inner = [c for c in ast.iter_child_nodes(node) if isinstance(c, ast.stmt | ast.match_case)]
    if not inner:
        return range(node.lineno, last_line(node) + 1)
    first = inner[0] if isinstance(inner[0], ast.stmt) else inner[0].pattern
    return range(node.lineno, max(first.lineno, node.lineno + 1))


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def stored_names(root: ast.AST) -> list[str]:
    return [name.id for name in nodes(root, ast.Name) if isinstance(name.ctx, ast.Store)]


def parameters(function: Function | ast.Lambda) -> list[str]:
    return [argument.arg for argument in nodes(function.args, ast.arg)]


def _parse(source: Source) -> ast.Module:
    """Definitions in a syntax newer than ours are blanked, so that the others can be repaired."""
    lines = source.data.splitlines(keepends=True)
    blanked = set()
    while True:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(b"".join(lines).decode(errors="replace"))
        except (SyntaxError, ValueError, RecursionError) as error:
            line = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
        around = [d.span for d in outline(source) if d.span.line <= line <= d.span.end_line]
        first, last = (around[-1].line, around[-1].end_line) if around else (line, line)
        if (first, last) in blanked:
            return ast.Module([], [])
        blanked.add((first, last))
        with contextlib.suppress(IndexError):
            indent = lines[first][: len(lines[first]) - len(lines[first].lstrip())]
            lines[first : last + 1] = [indent + b"0\n", *[b"\n"] * (last - first)]
