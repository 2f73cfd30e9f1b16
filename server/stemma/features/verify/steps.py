"""The statements of a function, to tell which of them changed and whether they ran."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from stemma.syntax.outline import definitions_in
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_CLAUSES = "elif_clause", "else_clause", "except_clause", "except_group_clause", "finally_clause"
_NESTED = frozenset({"block", "function_definition", "class_definition", *_CLAUSES})
_LEAVE_NO_TRACE = frozenset({"else", "try", "finally", "pass", "...", "global", "nonlocal", "@"})


class Step(NamedTuple):
    """A simple statement, or the header of a compound one."""

    words: tuple[str, ...]
    depth: int
    lines: range
    """Counted from 1."""
    function: range
    is_traceable: bool

    @property
    def is_assertion(self) -> bool:
        return self.words[0] == "assert" or self.words[:2] == ("raise", "AssertionError")


@lru_cache(maxsize=64)
def steps_by_function(source: Source) -> dict[str, list[Step]]:
    """With all accessors and overloads of each, and without comments and docstrings."""
    steps: dict[str, list[Step]] = {}
    for definition, node in definitions_in(parse_tolerantly(source)):
        if definition.kind != "class":
            steps.setdefault(definition.qualname, []).extend(_steps(node, _lines(node, node), 0))
    return steps


def steps_of_module(source: Source) -> list[Step]:
    root = parse_tolerantly(source)
    return [step for node in root.named_children for step in _steps(node, range(0), 0)]


def changed_steps(before: list[Step], after: list[Step]) -> tuple[list[Step], list[Step]]:
    """Those that went, and those that came."""
    old, new = ([(step.words, step.depth) for step in steps] for steps in (before, after))
    edits = [e for e in SequenceMatcher(None, old, new, False).get_opcodes() if e[0] != "equal"]
    gone = [step for _, first, end, _, _ in edits for step in before[first:end]]
    return gone, [step for _, _, _, first, end in edits for step in after[first:end]]


def assigned_values(source: Source) -> set[tuple[str, tuple[str, ...]]]:
    """Each name that the module or a class in it assigns, with the words of the value."""
    found, nodes = set(), [parse_tolerantly(source)]
    for node in nodes:
        name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if node.type == "assignment" and name and value:
            found.add((text_of(name), _words([value])))
        elif node.type != "function_definition":
            nodes += node.named_children
    return found


def _steps(node: Node, function: range, depth: int) -> Iterator[Step]:
    parts = [child for child in node.children if child.type != "comment"]
    nested = [child for child in parts if child.type in _NESTED]
    header = [child for child in parts if child not in nested]
    if header and [child.type for child in header] != ["string"]:
        words = _words(header)
        is_declaration = header[0].type == "assignment" and "=" not in words
        is_silent = words[0] in _LEAVE_NO_TRACE or node.type == "function_definition"
        lines = _lines(header[0], header[-1])
        yield Step(words, depth, lines, function, not (is_silent or is_declaration))
    for child in nested:
        is_block = child.type == "block"
        for statement in child.named_children if is_block else [child]:
            yield from _steps(statement, function, depth + is_block)


def _words(nodes: list[Node]) -> tuple[str, ...]:
    words, waiting = [], nodes[::-1]
    while waiting:
        if (node := waiting.pop()).children and node.type != "string":
            waiting += reversed(node.children)
        elif not node.is_extra:
            words.append(text_of(node))
    return tuple(words) or ("",)


def _lines(first: Node, last: Node) -> range:
    return range(first.start_point[0] + 1, last.end_point[0] + 2)
