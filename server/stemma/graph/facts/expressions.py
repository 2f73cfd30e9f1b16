"""Reading expressions, but for calls and attributes."""

import re

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.model import LITERAL, NOTHING, Ref
from stemma.graph.facts.reader import Reader, parts_of, token
from stemma.graph.facts.strings import attribute_pattern, read_quoted_type

BINARY = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_COMPARISONS = {
    "==": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__",
}  # fmt: skip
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
            return self.pattern(text)
        return LITERAL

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
            return self.pattern(text if sign == "%" else f"{text[:-1]}{{}}{text[-1]}")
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

    def pattern(self, template: str) -> Ref:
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
