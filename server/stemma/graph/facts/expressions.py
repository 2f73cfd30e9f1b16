"""Reading expressions."""

import re

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.model import LITERAL, NOTHING, Ref
from stemma.graph.facts.reader import IDENTIFIER, Reader, kind_id, parts_of, token
from stemma.graph.facts.strings import attribute_pattern, read_quoted_type

BINARY = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_COMPARISONS = {
    "==": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__",
}  # fmt: skip
_ADDS_ONE = frozenset({"append", "appendleft", "add", "insert", "put"})
_ADDS_MANY = frozenset({"extend", "update"})
_SPECIAL = _ADDS_ONE | _ADDS_MANY | {"setdefault", "format", "join", "super", "getattr", "hasattr"}
_ATTRIBUTE, _STRING, _ARGUMENT_LIST = map(kind_id, ["attribute", "string", "argument_list"])
_KEYWORD, _SPLAT, _DOUBLE_SPLAT = map(
    kind_id, ["keyword_argument", "list_splat", "dictionary_splat"]
)
_EXTRAS = frozenset(map(kind_id, ["comment", "line_continuation", "ERROR"]))
_MOST_TUPLE_ITEMS = 8
_SMALL_NUMBER = re.compile(r"-?\d")


class Expressions(Reader):
    def on_string(self, node: Node) -> Ref:
        if self.in_annotation:
            return read_quoted_type(self, self.text(node))
        if "{" in (text := self.text(node)):
            for part in node.named_children:
                if part.type == "interpolation":
                    conversion = self.text(part.child_by_field_name("type_conversion"))
                    method = "__repr__" if conversion == "!r" else "__str__"
                    self.operate(method, self.read_field(part, "expression"), part.child(0))
                    self.read_field(part, "format_specifier")
            return self._pattern(text)
        return LITERAL

    def on_attribute(self, node: Node) -> Ref:
        ref, name = self._member(node)
        return self.site_at_end(ref, node, name)

    def on_call(self, node: Node) -> Ref:
        children = node.children
        function, given = children[0], children[-1]
        kind = function.kind_id
        if kind == _ATTRIBUTE:
            callee, name = self._member(function)
        elif kind == IDENTIFIER:
            callee = self.name(name := self.text(function))
        else:
            callee, name = self.read(function), ""
        arguments, keywords = self._arguments(given)
        if name in _SPECIAL:
            if kind == IDENTIFIER:
                value = self._built_in(name, given, arguments)
            else:
                value = self._method(function.children[0], name, arguments)
            if value is not None:
                return value
        parts = (*arguments, *[ref for _, ref in keywords]) if keywords else arguments
        call = self.add(model.Call(callee, arguments, keywords), callee, *parts)
        return self.site_at_end(call, function, name) if name else self.site(call, function)

    def on_subscript(self, node: Node) -> Ref:
        value, *indexes = parts_of(node)
        owner = self.read(value)
        if len(indexes) == 1 and indexes[0].type == "slice":
            self.read(indexes[0])
            self.operate("__getitem__", owner, node.child(1))
            return owner
        if len(indexes) != 1:
            index = self._tuple(indexes)
        elif indexes[0].end_byte - indexes[0].start_byte < 3 and _SMALL_NUMBER.fullmatch(
            text := self.text(indexes[0])
        ):
            index = self.add(model.Number(text))
        else:
            index = self.read(indexes[0])
        return self.site(self.add(model.Index(owner, index), owner, index), node.child(1))

    def on_binary_operator(self, node: Node) -> Ref:
        left, operator = node.child(0), node.child_by_field_name("operator")
        first, second = self.read(left), self.read_field(node, "right")
        sign = self.text(operator)
        if left is not None and left.type == "string" and sign in ("+", "%"):
            text = self.text(left)
            return self._pattern(text if sign == "%" else f"{text[:-1]}{{}}{text[-1]}")
        return self.operate(f"__{BINARY.get(sign)}__", first, operator, second)

    def on_unary_operator(self, node: Node) -> Ref:
        method = _UNARY.get(self.text(node.child(0)), "__neg__")
        return self.operate(method, self.read_field(node, "argument"), node.child(0))

    def on_comparison_operator(self, node: Node) -> Ref:
        operands = [self.read(part) for part in parts_of(node)]
        operators = node.children_by_field_name("operators")
        for operator, left, right in zip(operators, operands, operands[1:], strict=False):
            if method := _COMPARISONS.get(operator.type):
                self.operate(method, left, operator)
            elif operator.type in ("in", "not in"):
                self.operate("__contains__", right, operator)
        return LITERAL

    def on_not_operator(self, node: Node) -> Ref:
        self.test(node.child_by_field_name("argument"), node.child(0))
        return LITERAL

    def on_boolean_operator(self, node: Node) -> Ref:
        left, operator = node.child(0), node.child_by_field_name("operator")
        first = self.test(left, operator)
        fork = self.scope.fork()
        self.narrow(left, self.text(operator) == "and")
        second = self.read_field(node, "right")
        self.scope.join([self.scope.rewind(fork), {}])
        return self.either([first, second])

    def on_conditional_expression(self, node: Node) -> Ref:
        parts = parts_of(node)
        if len(parts) != 3:
            return self.read_children(node)
        self.test(parts[1], token(node, "if"))
        options = []
        for holds, part in ((True, parts[0]), (False, parts[2])):
            fork = self.scope.fork()
            self.narrow(parts[1], holds)
            options.append(self.read(part))
            self.scope.rewind(fork)
        return self.either(options)

    def on_named_expression(self, node: Node) -> Ref:
        self.assign(node.child(0), value := self.read_field(node, "value"))
        return value

    def on_list(self, node: Node) -> Ref:
        return self.display(self.either([self.read(part) for part in node.named_children]))

    on_set = on_list

    def on_tuple(self, node: Node) -> Ref:
        return self._tuple(parts_of(node))

    on_expression_list = on_type_parameter = on_tuple

    def on_list_splat(self, node: Node) -> Ref:
        return self.element(self.read_children(node), node.child(0))

    def on_dictionary(self, node: Node) -> Ref:
        return self._entries(parts_of(node))

    def on_list_comprehension(self, node: Node) -> Ref:
        fork = self.scope.fork()
        parts = parts_of(node)
        for clause in parts[1:]:
            if clause.type == "for_in_clause":
                self.loop(clause)
            elif conditions := parts_of(clause):
                self.test(conditions[0], clause.child(0))
                self.narrow(conditions[0], True)
        if node.type == "dictionary_comprehension":
            result = self._entries(parts[:1])
        else:
            result = self.display(self.either([self.read(part) for part in parts[:1]]))
        self.scope.rewind(fork)
        return result

    on_set_comprehension = on_generator_expression = on_list_comprehension
    on_dictionary_comprehension = on_list_comprehension

    def on_lambda(self, node: Node) -> Ref:
        fork = self.scope.fork()
        for parameter in parts_of(node.child_by_field_name("parameters")):
            name = self.text(parameter.child_by_field_name("name") or parameter).lstrip("*")
            self.scope.narrow(name, self.read_field(parameter, "value"))
        result = self.read_field(node, "body")
        self.scope.rewind(fork)
        return self.add(model.Lambda(result), result)

    def on_yield(self, node: Node) -> Ref:
        value = self.read_children(node)
        keyword = token(node, "from")
        self.scope.yields.append(self.element(value, keyword) if keyword else value)
        return NOTHING

    def on_generic_type(self, node: Node) -> Ref:
        origin, arguments = self.read(node.child(0)), self.read(node.child(1))
        return self.add(model.Index(origin, arguments), origin, arguments)

    def on_union_type(self, node: Node) -> Ref:
        return self.either([self.read(part) for part in parts_of(node)])

    def on_member_type(self, node: Node) -> Ref:
        return self.attribute(self.read(node.child(0)), self.text(node.children[-1]))

    def annotation(self, node: Node | None) -> Ref:
        before, self.in_annotation = self.in_annotation, True
        ref = self.read(node)
        self.in_annotation = before
        return ref

    def declare(self, annotation: Ref, value: Ref) -> Ref:
        if not annotation:
            return value
        return self.add(model.Declared(annotation, value), annotation, value)

    def narrowed(self, classes: Ref, value: Ref, holds: bool) -> Ref:
        """Tests in a row become one node, so that a long `elif` chain stays flat."""
        if type(before := self.table.nodes[value]) is model.Narrowed and not (
            holds or before.holds
        ):
            classes, value = self.either([before.classes, classes]), before.value
        return self.add(model.Narrowed(classes, value, holds), classes, value) or value

    def attribute(self, owner: Ref, name: str) -> Ref:
        return LITERAL if owner == LITERAL else self.add(model.Attribute(owner, name), owner)

    def loop(self, node: Node) -> None:
        """Bind the target of a `for`."""
        is_async = (first := node.child(0)) is not None and first.type == "async"
        item = self.element(self.read_field(node, "right"), token(node, "in"), is_async)
        self.assign(node.child_by_field_name("left"), item)

    def test(self, condition: Node | None, keyword: Node | None) -> Ref:
        """Read an expression whose truth is asked for."""
        value = self.read(condition)
        self.operate("__bool__", value, keyword)
        return value

    def narrow(self, condition: Node | None, holds: bool) -> None:
        """Use what `isinstance` says about variables, given how a condition came out."""
        pending = [(condition, holds)]
        for _ in range(16):
            if not pending:
                return
            node, holds = pending.pop()
            if node is None:
                continue
            if node.type in ("not_operator", "parenthesized_expression"):
                pending += [(part, holds != (node.type[0] == "n")) for part in parts_of(node)]
            elif node.type == "boolean_operator":
                if holds == (self.text(node.child_by_field_name("operator")) == "and"):
                    pending += [(part, holds) for part in parts_of(node)]
            elif node.type == "call" and self.text(node.child(0)) == "isinstance":
                match parts_of(node.child_by_field_name("arguments")):
                    case [subject, classes] if subject.type == "identifier":
                        name = self.text(subject)
                        narrowed = self.narrowed(self.annotation(classes), self.name(name), holds)
                        self.scope.narrow(name, narrowed)

    def _member(self, attribute: Node) -> tuple[Ref, str]:
        """Most are as plain as `self.name`, whose text is cheaper to split than its node."""
        left, _, name = self.text(attribute).rpartition(".")
        owner = self.name(left) if left.isidentifier() else self.read(attribute.child(0))
        if not name.isidentifier():
            name = self.text(attribute.child_by_field_name("attribute"))
        return self.attribute(owner, name), name

    def _arguments(self, given: Node) -> tuple[tuple[Ref, ...], tuple[tuple[str, Ref], ...]]:
        arguments: list[Ref] = []
        keywords: list[tuple[str, Ref]] = []
        for part in given.named_children if given.kind_id == _ARGUMENT_LIST else [given]:
            kind = part.kind_id
            if kind == _KEYWORD:
                children = part.children
                keywords.append((self.text(children[0]), self.read(children[-1])))
            elif kind == _DOUBLE_SPLAT:
                keywords.append(("**", self.read_children(part)))
            elif kind in _EXTRAS:
                continue
            elif keywords or kind == _SPLAT:
                keywords.append(("*", self.read(part)))
            elif kind == IDENTIFIER:
                arguments.append(self.name(self.text(part)))
            elif kind == _STRING:
                arguments.append(self.on_string(part))
            else:
                arguments.append(self.read(part))
        return tuple(arguments), tuple(keywords)

    def _built_in(self, name: str, given: Node, arguments: tuple[Ref, ...]) -> Ref | None:
        """None for an ordinary call."""
        if name == "super":
            return self.add(model.Super(self.scope.receiver), self.scope.receiver)
        if name in ("getattr", "hasattr") and len(arguments) > 1:
            return self._getattr(parts_of(given)[1], arguments) if name == "getattr" else LITERAL
        return None

    def _method(self, owner: Node, name: str, given: tuple[Ref, ...]) -> Ref | None:
        """Notes what it puts into a container. None for an ordinary call."""
        if name == "format" and owner.type == "string":
            return self._pattern(self.text(owner))
        if name == "join" and owner.type == "string" and given:
            self.element(given[0], owner.next_named_sibling)
        elif given and given[-1] > LITERAL:
            if name in _ADDS_ONE:
                self.fill(owner, self.display(given[-1]))
            elif name in _ADDS_MANY:
                self.fill(owner, given[-1])
            elif name == "setdefault":
                self.fill(owner, self.display(given[-1], given[0]))
        return None

    def _getattr(self, name: Node, arguments: tuple[Ref, ...]) -> Ref:
        owner, spelled = arguments[0], self.text(name)[1:-1]
        if name.type == "string" and spelled.isidentifier():
            found = self.site(self.attribute(owner, spelled), name)
        else:
            found = self.add(model.Dispatch(owner, arguments[1]), owner, arguments[1])
        return self.either([found, *arguments[2:]])

    def _pattern(self, template: str) -> Ref:
        ends = attribute_pattern(template)
        return self.add(model.Pattern(*ends)) if ends else LITERAL

    def _tuple(self, parts: list[Node]) -> Ref:
        items = tuple([self.read(part) for part in parts])
        if len(items) > _MOST_TUPLE_ITEMS or any(part.type == "list_splat" for part in parts):
            return self.display(self.either(items))
        return self.add(model.Tuple(items), *items)

    def _entries(self, parts: list[Node]) -> Ref:
        keys, values, unpacked = [], [], []
        for part in parts:
            if part.type == "pair":
                keys.append(self.read(part.child(0)))
                values.append(self.read_field(part, "value"))
            else:
                unpacked.append(self.read(part))
        return self.either([self.display(self.either(values), self.either(keys)), *unpacked])
