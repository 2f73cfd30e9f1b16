"""Putting edited function bodies and constants into modules that are loaded already."""

from __future__ import annotations
import __future__

import ast
import gc
import io
import os
import sys
import tokenize
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .places import Places

Splice = tuple[str, int, int, str]
"""A path, a range of its text in UTF-8 bytes, and what takes its place."""


class CannotSwap(Exception):
    """Only a fresh process can run this edit."""


class _Function(NamedTuple):
    """One that no other function holds, so it compiles by itself."""

    node: ast.FunctionDef | ast.AsyncFunctionDef
    owner: str | None
    first_line: int
    start: int
    body_start: int
    end: int


class Swapper:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._files: dict[str, _File] = {}
        self._live: dict[str, list[FunctionType]] = {}
        for found in gc.get_objects():
            if type(found) is FunctionType and (path := places.inside(found.__code__.co_filename)):
                self._live.setdefault(path, []).append(found)

    def prepare(self, splices: list[Splice]) -> None:
        """Before the fork, so that each file is parsed once."""
        for path, *_ in splices:
            if path not in self._files:
                self._files[path] = _File(os.path.join(self._places.root, path))

    def apply(self, splices: list[Splice]) -> None:
        """In place of those that were applied before."""
        for file in self._files.values():
            file.restore()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for path in {splice[0] for splice in splices}:
                self._files[path].swap([s for s in splices if s[0] == path], self._live.get(path))


class _File:
    def __init__(self, filename: str) -> None:
        self._filename = filename
        with open(filename, "rb") as file:
            raw = file.read()
        encoding, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
        self._data = raw.decode(encoding).encode()
        self._line_starts = [0]
        for line in self._data.splitlines(keepends=True):
            self._line_starts.append(self._line_starts[-1] + len(line))
        self._originals: dict[FunctionType, CodeType] = {}
        self._is_spent = False
        """Whether an edit went in that cannot be taken back."""
        self._tree = ast.parse(raw)
        self._functions = list(self._functions_in(self._tree, None))

    def restore(self) -> None:
        if self._is_spent:
            raise CannotSwap
        while self._originals:
            function, code = self._originals.popitem()
            function.__code__ = code

    def swap(self, splices: list[Splice], live: list[FunctionType] | None) -> None:
        groups: dict[_Function, list[Splice]] = {}
        for splice in splices:
            around = (f for f in self._functions if f.body_start <= splice[1] <= splice[2] <= f.end)
            if (function := next(around, None)) is not None:
                groups.setdefault(function, []).append(splice)
            elif live and len(splices) == 1:
                self._rebind(splice, live)
            else:
                raise CannotSwap
        if not live:
            self._serve_on_import(self._spliced(0, len(self._data), splices))
            return
        # All are chosen before any is swapped, since an edit moves the lines below it.
        chosen = {f: [g for g in live if _lies_in(g.__code__, f)] for f in groups}
        for function, group in groups.items():
            if not chosen[function]:
                raise CannotSwap
            codes = list(_codes_in(self._compile(function, group, chosen[function][0].__code__)))
            for target in chosen[function]:
                self._originals[target] = target.__code__
                target.__code__ = _counterpart(target.__code__, codes)

    def _rebind(self, splice: Splice, live: list[FunctionType]) -> None:
        """A constant of the module or of a class. What was made from it stays as it was."""
        classes = [node for node in self._tree.body if isinstance(node, ast.ClassDef)]
        module = sys.modules.get(live[0].__globals__.get("__name__", ""))
        scopes = [
            (module, self._tree.body),
            *((getattr(module, c.name, None), c.body) for c in classes),
        ]
        for scope, body in scopes:
            for node in (node for node in body if isinstance(node, (ast.Assign, ast.AnnAssign))):
                start = self._line_starts[node.lineno - 1] + node.col_offset
                end = self._line_starts[node.end_lineno or node.lineno]
                if scope is None or not start <= splice[1] <= splice[2] <= end:
                    continue
                code = compile(self._spliced(start, end, [splice]), self._filename, "exec")
                names: dict[str, Any] = {}
                self._is_spent = True
                try:
                    exec(code, {**vars(module), **vars(scope)}, names)
                    for name in names.keys() - {"__annotations__"}:
                        setattr(scope, name, names[name])
                except Exception as error:
                    raise CannotSwap from error
                return
        raise CannotSwap

    def _compile(self, function: _Function, splices: list[Splice], old: CodeType) -> CodeType:
        text = self._spliced(function.start, function.end, splices)
        head = "\n" * (function.first_line - 1)
        if function.node.col_offset:
            head = head[1:] + (f"class {function.owner}:\n" if function.owner else "if 1:\n")
        if "__class__" in old.co_freevars:  # The cell must stay, even if `super()` went.
            last = function.node.body[-1]
            start = self._line_starts[last.lineno - 1]
            indent = self._data[start : start + last.col_offset].decode()
            text += f"\n{indent}__class__" if indent.isspace() else ""
        flags = old.co_flags & __future__.annotations.compiler_flag
        code: CodeType = compile(head + text, old.co_filename, "exec", flags, dont_inherit=True)
        return code

    def _serve_on_import(self, text: str) -> None:
        code = compile(text, self._filename, "exec", dont_inherit=True)
        self._is_spent = True
        get_code = SourceFileLoader.get_code

        def get_edited_code(loader: Any, name: str) -> CodeType | None:
            is_edited = os.path.realpath(loader.path) == self._filename
            return code if is_edited else get_code(loader, name)

        SourceFileLoader.get_code = get_edited_code  # type: ignore[assignment]

    def _spliced(self, start: int, end: int, splices: list[Splice]) -> str:
        pieces = []
        for _, first, last, text in sorted(splices):
            pieces += [self._data[start:first].decode(), text]
            start = last
        return "".join(pieces) + self._data[start:end].decode()

    def _functions_in(self, parent: ast.AST, owner: str | None) -> Iterator[_Function]:
        starts = self._line_starts
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                first = min(part.lineno for part in [node, *node.decorator_list])
                opening = node.body[0]
                body = starts[opening.lineno - 1]
                if opening.lineno == node.lineno:
                    body += opening.col_offset
                end = starts[node.end_lineno or node.lineno]
                yield _Function(node, owner, first, starts[first - 1], body, end)
            elif not isinstance(node, ast.expr):
                inner = node.name if isinstance(node, ast.ClassDef) else owner
                yield from self._functions_in(node, inner)


def _lies_in(code: CodeType, function: _Function) -> bool:
    if code.co_firstlineno == function.first_line:
        return code.co_name == function.node.name
    return function.node.lineno <= code.co_firstlineno <= (function.node.end_lineno or 0)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_in(constant)


def _counterpart(old: CodeType, codes: list[CodeType]) -> CodeType:
    alike = [c for c in codes if (c.co_name, c.co_freevars) == (old.co_name, old.co_freevars)]
    if not alike:
        raise CannotSwap
    return min(alike, key=lambda code: abs(code.co_firstlineno - old.co_firstlineno))
