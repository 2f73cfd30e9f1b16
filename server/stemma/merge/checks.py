"""Checking a merged text against what the three versions achieve."""

import builtins
import re
import symtable
import warnings
from collections.abc import Callable, Sequence
from functools import cache

from stemma.merge.names import words_of
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

_IMPORT = re.compile(r"^[ \t]*(?:from \S+ )?import (\([^)]*\)|(?:.*\\\n)*.*)", re.MULTILINE)
_BINDING = re.compile(r"^(?:async )?(?:def|class|type) (\w+)|^(\w+) *[:=]", re.MULTILINE)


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
    if (names := _undefined(merged)) is None:
        # Our interpreter cannot read this syntax, so only the imports are followed.
        lost = (_imported(ours) | _imported(theirs)) - _imported(merged)
        bound = {"".join(groups) for groups in _BINDING.findall(merged)} if lost else set()
        return lost and (lost - bound) & words_of(_IMPORT.sub("", merged)).keys()
    for side in (ours, theirs):
        names = names and names - (_undefined(side) or set())
    return names


def _imported(text: str) -> set[str]:
    entries = (e for names in _IMPORT.findall(text) for e in re.sub("#.*", "", names).split(","))
    return {name[1] for entry in entries if (name := re.search(r"(\w+)[\w.]*[\s)]*$", entry))}


def _undefined(text: str) -> set[str] | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            module = symtable.symtable(text, "<merged>", "exec")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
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
