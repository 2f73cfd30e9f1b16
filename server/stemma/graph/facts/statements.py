"""Reading assignments and control flow."""

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.calls import Calls
from stemma.graph.facts.expressions import BINARY
from stemma.graph.facts.model import NOTHING, Ref
from stemma.graph.facts.reader import kind_id, parts_of, token
from stemma.graph.facts.scope import Changes

_EXPRESSION_STATEMENT = kind_id("expression_statement")
_LEAVES_THE_FUNCTION = ("return_statement", "raise_statement")


class Statements(Calls):
    def on_block(self, node: Node) -> None:
        for statement in node.named_children:
            if statement.kind_id == _EXPRESSION_STATEMENT:
                for expression in statement.named_children:
                    self.read(expression)
            else:
                self.read(statement)

    def on_assignment(self, node: Node) -> Ref:
        if len(children := node.children) == 3 and children[1].type == "=":
            self.assign(children[0], value := self.read(children[2]))
            return value
        target, value = node.child(0), self.read_field(node, "right")
        if (annotation := node.child_by_field_name("type")) is not None:
            self.scope.annotated.append(self.text(target))
            if not self.text(annotation).endswith("TypeAlias"):
                value = self.declare(self.annotation(annotation), value)
        self.assign(target, value)
        return value

    def on_augmented_assignment(self, node: Node) -> None:
        target, operator = node.child(0), node.child_by_field_name("operator")
        before, value = self.read(target), self.read_field(node, "right")
        method = f"__i{BINARY.get(self.text(operator)[:-1])}__"
        after = self.operate(method, before, operator, value)
        if target is not None and target.type == "identifier":
            self.assign(target, self.either([before, after]))
        elif type(self.table.nodes[value]) is model.Display:
            self.fill(target, value)

    def on_type_alias_statement(self, node: Node) -> None:
        name = self.text(node.child_by_field_name("left")).partition("[")[0]
        self.bind(name, self.annotation(node.child_by_field_name("right")))

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns.append(self.read_children(node))

    def on_raise_statement(self, node: Node) -> None:
        for number, part in enumerate(parts_of(node)):
            value = self.read(part)
            if number == 0 and part.type != "call":
                self.operate("raise", value, part)

    def on_assert_statement(self, node: Node) -> None:
        parts = parts_of(node)
        for condition in parts[:1]:
            self.test(condition, node.child(0))
            self.narrow(condition, True)
        for message in parts[1:]:
            self.read(message)

    def on_delete_statement(self, node: Node) -> None:
        for part in parts_of(node):
            for target in parts_of(part) if part.type == "expression_list" else [part]:
                if target.type == "subscript":
                    self.operate("__delitem__", self.read(target.child(0)), target.child(1))
                    self.read_field(target, "subscript")
                else:
                    self.read(target)

    def on_global_statement(self, node: Node) -> None:
        self.scope.globals.update(map(self.text, parts_of(node)))

    def on_if_statement(self, node: Node) -> None:
        start = self.scope.fork()
        branches: list[Changes] = []
        for clause in [node, *node.children_by_field_name("alternative")]:
            if clause.type == "else_clause":
                body = clause.child_by_field_name("body")
                self.read(body)
                break
            condition = clause.child_by_field_name("condition")
            self.test(condition, clause.child(0))
            fork = self.scope.fork()
            self.narrow(condition, True)
            branches += self._branch(clause.child_by_field_name("consequence"), fork)
            self.narrow(condition, False)
        else:
            body = None
        last = self.scope.rewind(start)
        self.scope.join(branches if _leaves(body) and branches else [*branches, last])

    def on_for_statement(self, node: Node) -> None:
        fork = self.scope.fork()
        if node.type == "for_statement":
            self.loop(node)
        else:
            self.test(condition := node.child_by_field_name("condition"), node.child(0))
            self.narrow(condition, True)
        self.read_field(node, "body")
        self.scope.join([self.scope.rewind(fork), {}])
        self._maybe(node.child_by_field_name("alternative"))

    on_while_statement = on_for_statement

    def on_except_clause(self, node: Node) -> None:
        fork, body = self.scope.fork(), None
        for part in parts_of(node):
            if part.type == "as_pattern":
                caught = self.declare(self.read(part.child(0)), NOTHING)
                self.assign(part.child_by_field_name("alias"), caught)
            elif part.type == "block":
                body = part
            else:
                self.read(part)
        self.scope.join([*self._branch(body, fork), {}])

    def on_with_statement(self, node: Node) -> None:
        keyword, is_async = token(node, "with"), token(node, "async") is not None
        for item in parts_of(token(node, "with_clause")):
            value, target = item.child_by_field_name("value"), None
            if value is not None and value.type == "parenthesized_expression":
                value = token(value, "as_pattern") or value
            if value is not None and value.type == "as_pattern":
                value, target = value.child(0), value.child_by_field_name("alias")
            manager = self.read(value)
            entered = self.add(model.Entered(manager, is_async), manager)
            self.assign(target, self.site(entered, keyword))
        self.read_field(node, "body")

    def on_match_statement(self, node: Node) -> None:
        subject = node.child_by_field_name("subject")
        value = self.read(subject)
        branches: list[Changes] = [{}]
        for clause in parts_of(node.child_by_field_name("body")):
            fork = self.scope.fork()
            if pattern := token(clause, "case_pattern"):
                narrowed = self._capture(pattern, value)
                if subject is not None and subject.type == "identifier":
                    self.scope.narrow(self.text(subject), narrowed)
            self.read_field(clause, "guard")
            branches += self._branch(clause.child_by_field_name("consequence"), fork)
        self.scope.join(branches)

    def on_dotted_name(self, node: Node) -> Ref:
        first, *rest = parts_of(node)
        ref = self.read(first)
        for name in rest:
            ref = self.attribute(ref, self.text(name))
        return ref

    def _capture(self, pattern: Node, value: Ref, depth: int = 0) -> Ref:
        """Bind the names in a pattern. Returns what the value is, once it has matched."""
        parts = parts_of(pattern)
        if depth > 20 or not parts:
            return value
        match pattern.type:
            case "dotted_name" | "splat_pattern":
                if len(parts) == 1:
                    self.assign(parts[0], value)
                return value
            case "as_pattern":
                self.assign(parts[-1], value := self._capture(parts[0], value, depth + 1))
                return value
            case "case_pattern" | "union_pattern":
                return self.either([self._capture(part, value, depth + 1) for part in parts])
            case "class_pattern":
                value = self.narrowed(self.read(parts.pop(0)), value, True)
                inner = [value if token(part, "keyword_pattern") else NOTHING for part in parts]
            case "keyword_pattern":
                inner = [self.attribute(value, self.text(parts.pop(0)))]
            case _:
                inner = [self.element(value, None)] * len(parts)
        for part, ref in zip(parts, inner, strict=False):
            self._capture(part, ref, depth + 1)
        return value

    def _branch(self, body: Node | None, fork: int) -> list[Changes]:
        """What a block changes for the code after it, unless it never gets there."""
        self.read(body)
        changes = self.scope.rewind(fork)
        return [] if _leaves(body) else [changes]

    def _maybe(self, body: Node | None) -> None:
        if body is not None:
            self.scope.join([*self._branch(body, self.scope.fork()), {}])


def _leaves(block: Node | None) -> bool:
    return any(last.type in _LEAVES_THE_FUNCTION for last in parts_of(block)[-1:])
