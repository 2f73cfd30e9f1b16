"""Checking a merged text against what the three versions achieve."""

import builtins
import symtable
import warnings
from collections.abc import Callable, Sequence
from functools import cache

from stemma.syntax.parse import parse
from stemma.syntax.source import Source


def syntax_check(versions: Sequence[str]) -> Callable[[str], bool]:
    """A test of merged texts: they must compile if all versions do, or else parse if those do."""
    all_compile = cache(lambda: all(map(compiles, versions)))
    all_parse = cache(lambda: all(map(_parses, versions)))
    return lambda text: (
        not versions or compiles(text) or (not all_compile() and (_parses(text) or not all_parse()))
    )


def _parses(text: str) -> bool:
    return not parse(Source(text)).has_error


def compiles(text: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(text, "<merged>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True


def newly_undefined(merged: str, ours: str, theirs: str) -> set[str]:
    """The names that the merge reads and nowhere binds, although neither side does that."""
    names = _undefined(merged)
    return names and names - _undefined(ours) - _undefined(theirs)


def _undefined(text: str) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            module = symtable.symtable(text, "<merged>", "exec")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return set()
    read: set[str] = set()
    bound, tables = set(dir(builtins)), [module]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is module or symbol.is_global():
                is_bound = symbol.is_assigned() or symbol.is_imported()
                (bound if is_bound else read).add(symbol.get_name())
    return {name for name in read - bound if not name.startswith("__")}
