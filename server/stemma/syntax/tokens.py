"""Code as a list of tokens that leaves out whatever cannot change what it does.

Gone are layout, comments, docstrings, annotations and casts, and the differences between old and
new spellings that upgrade tools rewrite.

Confirmations store digests of these tokens, so read tests/contract/test_pins.py before a change.
"""

import re
from collections.abc import Callable, Sequence
from itertools import count

from tree_sitter import Node

from stemma.syntax.parse import code_in, parts_of, text_of
from stemma.syntax.spellings import (
    CLOSE,
    OPEN,
    SAME_NAMES,
    Item,
    call_of,
    node_of,
    usual_attribute,
    usual_branches,
    usual_call,
    usual_comparison,
    usual_number,
    usual_statements,
    value_named_for,
)
from stemma.syntax.strings import string_parts

_SILENT = frozenset(
    {"(", ")", "[", "]", "{", "}", ",", ":", ";", "->", "as"}
    | {"comment", "line_continuation", "pass_statement", "type", "type_parameter"}
    | {"future_import_statement", "type_alias_statement"}
)
_TRANSPARENT = frozenset(
    {"parenthesized_expression", "typed_parameter", "as_pattern", "as_pattern_target"}
    | {"with_clause", "module", "decorated_definition"}
)
_SAME_NODES = {
    "expression_list": "tuple",
    "pattern_list": "tuple",
    "tuple_pattern": "tuple",
    "typed_default_parameter": "default_parameter",
}
_TYPING_MODULE = re.compile(r"typing(_extensions)?|collections\.abc|_typeshed.*")
_TYPING_DECORATOR = re.compile(r"@(\w+\.)?(final|override|no_type_check)\s*(#.*)?")
_TYPING_VALUE = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple)\(")
_OVERLOAD = re.compile(r"@(\w+\.)?overload\b")


class Tokens:
    """Of a function with its overloads and accessors, or of a class or module."""

    def __init__(self, root: Node, is_function: bool) -> None:
        self.words: list[str] = []
        self.docstrings: list[str] = []
        self.raises: list[str] = []
        self.imports: set[str] = set()
        """The names that a module imports. Their order and their source are left out."""
        self._locals: set[str] = set()
        self._parameter_names: set[str] = set()
        self._shared: set[str] = set()
        self._fresh: set[int] = set()
        """Where a name gets a value that replaces its old one for all the code below."""
        self._is_function = is_function
        stack: list[Item] = [root]
        while stack:
            item = stack.pop()
            if isinstance(item, str):
                self.words.append(item)
            elif (kind := item.type) not in _SILENT:
                stack += reversed(_RULES.get(kind, Tokens._plain)(self, item))

    def with_locals_numbered(self) -> list[str]:
        names = self._locals - self._parameter_names - self._shared if self._is_function else set()
        numbers: dict[str, str] = {}
        unused, words = (f"${number}" for number in count()), list(self.words)
        assigned, depth = ("", ""), 0
        for index, word in enumerate(words):
            if index in self._fresh:
                # The right side still means the old value.
                words[index] = next(unused)
                assigned, depth = (word, words[index]), 1
            elif word in numbers or word in names:
                words[index] = numbers[word] = numbers.get(word) or next(unused)
            elif depth and not (depth := depth + word.startswith(OPEN) - (word == CLOSE)):
                numbers.update([assigned])
        return words

    def _plain(self, node: Node, children: Sequence[Item] | None = None) -> Sequence[Item]:
        kind = node.type
        if children is None and not (children := node.children):
            word = text_of(node)
            return [SAME_NAMES.get(word, word)] if word or kind == "block" else []
        if kind in _TRANSPARENT:
            return children
        return node_of(_SAME_NODES.get(kind, kind), *children)

    def _block(self, node: Node) -> Sequence[Item]:
        return node_of("block", *usual_statements(node))

    def _return(self, node: Node) -> Sequence[Item]:
        if any(value.type != "none" for value in code_in(node)):
            return self._plain(node)
        is_last = node.parent and code_in(node.parent)[-1] == node
        return [] if is_last and _function_of(node) else node_of(node.type, "return")

    def _for(self, node: Node) -> Sequence[Item]:
        """A loop that only passes its items on is `yield from`."""
        match code_in(node):
            case [target, items, body] if node.children[0].type == "for":
                if list(map(text_of, code_in(body))) == [f"yield {text_of(target)}"]:
                    return node_of("yield", "yield", "from", items)
        return self._binding(node)

    def _comparison(self, node: Node) -> Sequence[Item]:
        return usual_comparison(node) or self._plain(node)

    def _statement(self, node: Node) -> Sequence[Item]:
        first = node.children[0]
        if node.child_count > 1:
            return node_of("tuple", *node.children)
        if first.type in ("string", "concatenated_string"):
            before = node.prev_named_sibling
            while before and before.type == "comment":
                before = before.prev_named_sibling
            if before is None:
                self.docstrings.append(re.sub(r"^[rRuU]+", "", text_of(first)))
            return []
        return [] if first.type == "ellipsis" else [first]

    def _definition(self, node: Node) -> Sequence[Item]:
        """Without its name, unless it is nested, so that a rename is no change of behaviour."""
        name, bases = node.child_by_field_name("name"), node.child_by_field_name("superclasses")
        children: list[Item] = [child for child in node.children if child not in (name, bases)]
        if bases:
            children += [base for base in map(_base, bases.named_children) if base]
        if name and _is_nested(node):
            self._locals.add(text_of(name))
            children.append(name)
        return self._plain(node, children)

    def _decorated(self, node: Node) -> Sequence[Item]:
        decorators = [text_of(child) for child in node.children[:-1]]
        if any(map(_OVERLOAD.match, decorators)):
            return []
        pairs = zip(node.children, decorators, strict=False)
        return [
            *(c for c, text in pairs if not _TYPING_DECORATOR.fullmatch(text)),
            node.children[-1],
        ]

    def _parameters(self, node: Node) -> Sequence[Item]:
        for parameter in node.named_children:
            if name := re.match(r"(\**)(\w+)", text_of(parameter)):
                # Callers cannot name `*args` or `**options`.
                (self._locals if name[1] else self._parameter_names).add(name[2])
        return self._plain(node)

    def _assignment(self, node: Node) -> Sequence[Item]:
        value = node.child_by_field_name("right")
        if value is None and self._is_function:
            return []
        if value and not self._is_function and _TYPING_VALUE.match(text_of(value)):
            return []
        name, statement = node.children[0], node.parent
        is_plain = name.type == "identifier" and text_of(name) not in self._shared
        if is_plain and self._is_function and statement and _is_unconditional(statement):
            self._fresh.add(len(self.words) + 1)
        return self._binding(node)

    def _binding(self, node: Node) -> Sequence[Item]:
        targets = [node.child_by_field_name("left") or node.named_child(0)]
        while targets:
            if (target := targets.pop()) and target.type == "identifier":
                self._locals.add(text_of(target))
            elif target and target.type not in ("attribute", "subscript"):
                targets += target.named_children
        return self._plain(node)

    def _shared_names(self, node: Node) -> Sequence[Item]:
        self._shared.update(map(text_of, node.named_children))
        return self._plain(node)

    def _attribute(self, node: Node) -> Sequence[Item]:
        return usual_attribute(node)

    def _keyword(self, node: Node) -> Sequence[Item]:
        return [text_of(node.children[0]) + "=", *node.children[2:]]

    def _slice(self, node: Node) -> Sequence[Item]:
        return self._plain(node, [":" if child.type == ":" else child for child in node.children])

    def _subscript(self, node: Node) -> Sequence[Item]:
        value, *index = node.children
        is_tuple = any(part.type == "," for part in index)
        return self._plain(node, [value, *(node_of("tuple", *index) if is_tuple else index)])

    def _number(self, node: Node) -> Sequence[Item]:
        return [usual_number(node)]

    def _string(self, node: Node) -> Sequence[Item]:
        parts = string_parts(node)
        return self._plain(node) if parts is None else node_of("string", *parts)

    def _call(self, node: Node) -> Sequence[Item]:
        is_format = text_of(node.children[0]).endswith("format")
        return self._string(node) if is_format else usual_call(node) or self._plain(node)

    def _raise(self, node: Node) -> Sequence[Item]:
        if name := re.match(r"raise\s+(?:\w+\.)*([A-Z]\w*)", text_of(node)):
            self.raises.append(SAME_NAMES.get(name[1], name[1]))
        keyword, *rest = parts_of(node)
        if rest and rest[0].type == "expression_list":  # Python 2.
            error, *arguments = code_in(rest[0])
            return self._plain(node, [keyword, *call_of([error], *arguments)])
        if message := value_named_for(node):
            error, *cause = rest
            _, *arguments = code_in(error.children[-1])
            call = call_of([error.children[0]], message, *arguments)
            return self._plain(node, [keyword, *call, *cause])
        if rest and rest[0].type == "call" and not code_in(rest[0].children[-1]):
            rest[0] = rest[0].children[0]
        return self._plain(node, [keyword, *rest])

    def _except(self, node: Node) -> Sequence[Item]:
        """Python 2 wrote a comma for `as`."""
        children = node.children
        if len(children) > 3 and children[2].type == "," and text_of(children[3]).islower():
            self._locals.add(text_of(children[3]))
        return self._plain(node)

    def _print(self, node: Node) -> Sequence[Item]:
        """Python 2's statement, as the call that replaced it."""
        return call_of(["print"], *node.children[1:])

    def _if(self, node: Node) -> Sequence[Item]:
        if re.fullmatch(r"(\w+\.)?TYPE_CHECKING", text_of(node.children[1])):
            otherwise = node.child_by_field_name("alternative")
            return otherwise.children[-1].children if otherwise else []
        return usual_branches([node, *node.children_by_field_name("alternative")])

    def _import(self, node: Node) -> Sequence[Item]:
        module = node.child_by_field_name("module_name")
        if module and _TYPING_MODULE.fullmatch(text_of(module)):
            return []
        names = [text_of(name).split() for name in node.children_by_field_name("name")]
        self.imports.update(name[-1] for name in names if not _TYPING_MODULE.fullmatch(name[0]))
        # Imports move about freely, but an alias can put one thing in the place of another.
        return [" ".join(name) for name in names if len(name) > 1 and self._is_function]


_RULES: dict[str, Callable[[Tokens, Node], Sequence[Item]]] = {
    "as_pattern_target": Tokens._binding,
    "assignment": Tokens._assignment,
    "attribute": Tokens._attribute,
    "binary_operator": Tokens._string,
    "block": Tokens._block,
    "call": Tokens._call,
    "class_definition": Tokens._definition,
    "comparison_operator": Tokens._comparison,
    "concatenated_string": Tokens._string,
    "decorated_definition": Tokens._decorated,
    "except_clause": Tokens._except,
    "expression_statement": Tokens._statement,
    "float": Tokens._number,
    "for_in_clause": Tokens._binding,
    "for_statement": Tokens._for,
    "function_definition": Tokens._definition,
    "global_statement": Tokens._shared_names,
    "if_statement": Tokens._if,
    "import_from_statement": Tokens._import,
    "import_statement": Tokens._import,
    "integer": Tokens._number,
    "keyword_argument": Tokens._keyword,
    "named_expression": Tokens._binding,
    "not_operator": Tokens._comparison,
    "parameters": Tokens._parameters,
    "print_statement": Tokens._print,
    "raise_statement": Tokens._raise,
    "return_statement": Tokens._return,
    "slice": Tokens._slice,
    "string": Tokens._string,
    "subscript": Tokens._subscript,
}


def _base(node: Node) -> Node | None:
    if node.type == "subscript":
        node = node.children[0]
    return None if text_of(node).rpartition(".")[2] in ("object", "Generic") else node


def _function_of(statement: Node) -> Node | None:
    """The function in whose body it stands directly."""
    around = statement.parent and statement.parent.parent
    return around if around and around.type == "function_definition" else None


def _is_unconditional(statement: Node) -> bool:
    function = _function_of(statement)
    return function is not None and not _is_nested(function)


def _is_nested(node: Node) -> bool:
    parent = node.parent
    if parent and parent.type == "decorated_definition":
        parent = parent.parent
    return parent is not None and parent.type == "block"
