"""One spelling for the code that linters and upgrade tools rewrite.

A function that may give None does so where the node has the usual spelling already.
"""

import re
from contextlib import suppress
from itertools import zip_longest

from tree_sitter import Node

from stemma.syntax.parse import code_in, parts_of, text_of

OPEN, CLOSE = "\x01", "\x02"
"""A token that starts with one of these marks where a node starts or ends."""

Item = Node | str

SAME_NAMES = {
    "<>": "!=",
    "EnvironmentError": "OSError",
    "IOError": "OSError",
    "basestring": "str",
    "binary_type": "bytes",
    "ifilter": "filter",
    "imap": "map",
    "integer_types": "int",
    "izip": "zip",
    "string_types": "str",
    "text_type": "str",
    "unicode": "str",
    "xrange": "range",
}
_CASTS = frozenset({"cast", "t.cast", "typing.cast"})
_LEAVING = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_EMPTY = {"dict": "dictionary", "list": "list", "tuple": "tuple"}
_COMPREHENSIONS = ("generator_expression", "list_comprehension")
_ITERATES = re.compile(r"(?:six\.)?iter(items|keys|values)")
_DEFAULT_ARGUMENTS = {
    ("zip", 3): re.compile(r"strict=False"),
    ("open", 2): re.compile(r"['\"]rt?['\"]"),
    ("encode", 1): re.compile(r"['\"]utf-?8['\"]", re.IGNORECASE),
    ("decode", 1): re.compile(r"['\"]utf-?8['\"]", re.IGNORECASE),
}


def node_of(kind: str, *children: Item) -> list[Item]:
    return [OPEN + kind, *children, CLOSE]


def call_of(function: list[Item], *arguments: Item) -> list[Item]:
    return node_of("call", *function, *node_of("argument_list", *arguments))


def usual_call(node: Node) -> list[Item] | None:
    function, arguments = node.children[0], node.children[-1]
    name = text_of(function)
    values = [arguments] if arguments.type == "generator_expression" else code_in(arguments)
    last = name.rpartition(".")[2]
    if name in _CASTS and len(values) == 2:
        return [values[1]]
    if name == "super" and (not values or text_of(values[-1]) in ("self", "cls")):
        return ["super"]
    if name in ("dict", "list", "set", "tuple") and (literal := _as_literal(name, values)):
        return literal
    if len(values) == 1 and values[0].type == "generator_expression":
        return node_of("call", function, values[0])  # With one pair of brackets, or two.
    if last == "lru_cache" and [text_of(value) for value in values] == ["maxsize=None"]:
        return [function.children[0], ".cache"] if function.type == "attribute" else ["cache"]
    if len(values) == 1 and (iterates := _ITERATES.fullmatch(name)):
        return call_of([values[0], f".{iterates[1]}"])
    default = _DEFAULT_ARGUMENTS.get((last, min(len(values), 3)))
    if default and default.fullmatch(text_of(values[-1])):
        return call_of([function], *values[:-1])
    return None


def usual_attribute(node: Node) -> list[Item]:
    owner, name = node.children[0], text_of(node.children[-1])
    if name in SAME_NAMES and text_of(owner) in ("six", "compat", "_compat"):
        return [SAME_NAMES[name]]
    iterates = _ITERATES.fullmatch(name)
    return [owner, f".{iterates[1] if iterates else name}"]


def usual_comparison(node: Node) -> list[Item] | None:
    """Of a comparison, or of `not` and what follows it."""
    is_negated = node.type == "not_operator"
    inner = node.children[-1] if is_negated else node
    if inner.type != "comparison_operator" or len(parts := parts_of(inner)) != 3:
        return None
    left, operator, right = parts
    kind = operator.type
    if is_negated and kind not in ("in", "is"):
        return None
    if is_negated:
        kind = "not in" if kind == "in" else "is not"
    words = node_of(kind, *kind.split()) if " " in kind else [operator]
    is_choice = kind in ("in", "not in") and right.type in ("list", "set")
    among = node_of("tuple", *right.children) if is_choice else [right]
    return node_of("comparison_operator", left, *words, *among)


def usual_number(node: Node) -> str:
    text = text_of(node).lower().replace("_", "").removesuffix("l")
    with suppress(ValueError):  # An imaginary number, or one too long to convert.
        if node.type == "float":
            return repr(float(text))
        return str(int(text, 8 if text.isdigit() and text[0] == "0" else 0))
    return text


def usual_statements(block: Node) -> list[Item]:
    """A value that is named only to be returned, or to be an error's message, needs no name."""
    statements = code_in(block)
    if len(statements) < 2 or not (value := value_named_for(statements[-1])):
        return [*statements]
    *others, _, last = statements
    if last.type == "return_statement":
        return [*others, *node_of(last.type, "return", value)]
    return [*others, last]


def value_named_for(statement: Node) -> Node | None:
    """Of `return name` or `raise Error(name, …)` that ends a block, right after `name = value`."""
    use = _leaves_with(statement)
    if not use or use.type != "identifier" or not (block := statement.parent):
        return None
    match code_in(block):
        case [*_, binding, last] if last == statement and binding.children:
            assignment, name = binding.children[0], text_of(use)
            left, value = map(assignment.child_by_field_name, ("left", "right"))
            is_named = assignment.type == "assignment" and left and text_of(left) == name
            is_used_once = re.findall(r"\w+", text_of(statement)).count(name) == 1
            if is_named and is_used_once and block.type == "block" and not _may_share(block, use):
                return value
    return None


def usual_branches(clauses: list[Node]) -> list[Item]:
    """`elif` is an `if` in an `else`, and what follows a branch that always leaves needs none."""
    items: list[Item] = []
    unclosed = 0
    for clause, following in zip_longest(clauses, clauses[1:]):
        if clause.type == "else_clause":
            items += usual_statements(clause.children[-1])
            break
        own = [clause.child_by_field_name(name) for name in ("condition", "consequence")]
        last = code_in(own[1])[-1:] if own[1] else []
        goes_on = following is not None and not (last and last[0].type in _LEAVING)
        items += [OPEN + "if_statement", "if", *filter(None, own), "else" if goes_on else CLOSE]
        unclosed += goes_on
    return [*items, *[CLOSE] * unclosed]


def _leaves_with(statement: Node) -> Node | None:
    """What it returns, or the first argument of what it raises."""
    match statement.type, code_in(statement):
        case "return_statement", [value]:
            return value
        case "raise_statement", [error, *_] if error.type == "call":
            arguments = error.children[-1]
            return (
                next(iter(code_in(arguments)), None) if arguments.type == "argument_list" else None
            )
    return None


def _may_share(block: Node, name: Node) -> bool:
    around = block
    while around.parent and around.type != "function_definition":
        around = around.parent
    declared = rf"\b(?:global|nonlocal)\b.*\b{re.escape(text_of(name))}\b"
    return re.search(declared, text_of(around)) is not None


def _as_literal(name: str, values: list[Node]) -> list[Item] | None:
    if not values:
        return node_of(_EMPTY[name]) if name in _EMPTY else None
    if name == "dict" and all(value.type == "keyword_argument" for value in values):
        pairs = (
            node_of("pair", *node_of("string", f'"{text_of(v.children[0])}'), v.children[-1])
            for v in values
        )
        return node_of("dictionary", *(item for pair in pairs for item in pair))
    only = values[0]
    if len(values) > 1 or name == "tuple":
        return None
    if name == "set" and only.type in ("list", "tuple"):
        return node_of("set", *only.children)
    if only.type not in _COMPREHENSIONS:
        return None
    element, *clauses = code_in(only)
    if name != "dict":
        return node_of(f"{name}_comprehension", element, *clauses)
    if element.type == "tuple" and len(pair := code_in(element)) == 2:
        return node_of("dictionary_comprehension", *node_of("pair", *pair), *clauses)
    return None
