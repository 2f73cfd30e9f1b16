"""Faults that two sound sides can add up to, although the result compiles."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from stemma.merge.names import is_variable
from stemma.merge.statements import DEFINITIONS, IMPORTS, has_positional_fields
from stemma.syntax.parse import parse, text_of
from stemma.syntax.source import Source

_CONDITIONAL = ("block", "if_statement", "try_statement", "with_statement")
_NEVER_RUN = (*IMPORTS, "type", "comment", "string_content")
_LITERALS = ("integer", "string")


def new_flaws(merged: str, ours: str, theirs: str) -> set[str]:
    """What is wrong with the merge and with neither side, each as a sentence."""
    found = _flaws(merged)
    for side in (ours, theirs):
        found = found and found - _flaws(side)
    return found


def _flaws(text: str) -> set[str]:
    module = parse(Source(text))
    first: dict[str, int] = {}
    for statement in _run_on_import(module):
        for name in _bound(statement):
            first.setdefault(name.partition(".")[0], statement.start_byte)
    return {
        *_read_too_early(module, first),
        *_only_for_type_checkers(module, first),
        *_exported_in_vain(module, first),
        *_in_namespaces(module),
    }


def _read_too_early(module: Node, first: dict[str, int]) -> Iterator[str]:
    for node in _reads(module, in_functions=False):
        if node.start_byte < first.get(name := text_of(node), 0) and is_variable(node):
            yield f"`{name}` would be read before it is defined"


def _only_for_type_checkers(module: Node, first: dict[str, int]) -> Iterator[str]:
    blocks = (node.named_children[1:] for node in module.children if _is_for_type_checkers(node))
    statements = (each for nodes in blocks for node in nodes for each in _run_on_import(node))
    absent = {name for statement in statements for name in _bound(statement)} - first.keys()
    for node in _reads(module, in_functions=True) if absent else ():
        if text_of(node) in absent and is_variable(node):
            yield f"`{text_of(node)}` would be used, but defined only under `TYPE_CHECKING`"


def _exported_in_vain(module: Node, first: dict[str, int]) -> Iterator[str]:
    for statement in module.children:
        if "*" not in first and re.match(rb"__all__\b", statement.text or b""):
            for name in re.findall(r"""['"](\w+)['"]""", text_of(statement)):
                if name not in first:
                    yield f"`__all__` would list `{name}`, which is not defined"


def _in_namespaces(module: Node) -> Iterator[str]:
    todo = [("", module)]
    while todo:
        prefix, block = todo.pop()
        counts = Counter(name for statement in block.children for name in _bound(statement))
        for name, count in counts.items():
            if name not in ("*", "_"):
                yield from (_defined(prefix + name, times) for times in range(2, count + 1))
        for statement in block.children:
            if (node := _undecorated(statement)).type == "class_definition":
                body, inner = node.children[-1], f"{prefix}{_bound(statement)[0]}."
                header = text_of(statement)[: body.start_byte - statement.start_byte]
                members = list(filter(None, map(_assignment, body.children)))
                todo.append((inner, body))
                if has_positional_fields(header):
                    yield from _misplaced_fields(inner, members)
                if re.search(r"(Enum|Flag|Choices)\b[^(]*\)", header):
                    yield from _aliases(inner, members)


def _defined(name: str, times: int) -> str:
    return f"`{name}` would be defined {'twice' if times == 2 else f'{times} times'}"


def _misplaced_fields(prefix: str, members: Sequence[Node]) -> Iterator[str]:
    follows_default = False
    for field in (each for each in members if each.child_by_field_name("type")):
        if field.child_by_field_name("right"):
            follows_default = True
        elif follows_default:
            yield f"`{prefix}{text_of(field.children[0])}` would follow a field with a default"


def _aliases(prefix: str, members: Sequence[Node]) -> Iterator[str]:
    values: set[str] = set()
    for member in members:
        value = text_of(member.children[-1]).replace("'", '"')
        if value in values and (member.children[-1].type in _LITERALS or "<<" in value):
            yield f"`{prefix}{text_of(member.children[0])}` would have another member's value"
        values.add(value)


def _run_on_import(block: Node) -> Iterator[Node]:
    """The statements of a module, and those in its `if`, `try` and `with`."""
    for node in block.named_children:
        if _is_for_type_checkers(node):
            for clause in node.children_by_field_name("alternative"):
                yield from _run_on_import(clause)
        elif node.type in _CONDITIONAL or node.type.endswith("_clause"):
            yield from _run_on_import(node)
        else:
            yield node


def _is_for_type_checkers(node: Node) -> bool:
    return node.type == "if_statement" and bool(
        re.fullmatch(r"(\w+\.)?TYPE_CHECKING", text_of(node.children[1]))
    )


def _reads(module: Node, *, in_functions: bool) -> Iterator[Node]:
    """The identifiers that are evaluated. Some are attributes or keywords."""
    todo = [module]
    while todo:
        node = todo.pop()
        if node.type == "identifier":
            yield node
        elif node.type in ("function_definition", "lambda"):
            parameters = node.child_by_field_name("parameters")
            for each in parameters.named_children if parameters else ():
                todo += each.children_by_field_name("value")
            todo += node.children[-1:] if in_functions else []
        elif node.type in ("assignment", "class_definition"):
            label, *rest = node.named_children
            todo += rest if label.type == "identifier" else node.named_children
        elif _is_for_type_checkers(node):
            todo += node.children_by_field_name("alternative")
        elif node.type not in _NEVER_RUN:
            todo += node.named_children


def _bound(statement: Node) -> list[str]:
    node = _undecorated(statement)
    if node.type in DEFINITIONS:
        return [text_of(name) for name in node.children_by_field_name("name")]
    if node.type in IMPORTS:
        names = [text_of(name).split()[-1] for name in node.children_by_field_name("name")]
        return names or ["*"]
    names, assignment = [], _assignment(node)
    while assignment and assignment.type == "assignment":
        target, assignment = assignment.children[0], assignment.child_by_field_name("right")
        parts = target.named_children if "pattern" in target.type else [target]
        names += [text_of(part) for part in parts if assignment and part.type == "identifier"]
    return names


def _assignment(statement: Node) -> Node | None:
    first = statement.child(0) if statement.type == "expression_statement" else None
    return first if first and first.type == "assignment" else None


def _undecorated(statement: Node) -> Node:
    return statement.child_by_field_name("definition") or statement
