"""Walking a syntax tree to any depth, and what expressions and statements share."""

from collections import deque
from collections.abc import Callable
from typing import Any, ClassVar

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.model import LITERAL, NOTHING, Ref
from stemma.graph.facts.scope import NodeTable, Scope
from stemma.syntax.parse import PYTHON

_MOST_DEPTH = 60
_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


def kind_id(kind: str) -> int:
    """A node's `type` makes and hashes a new string each time. Its `kind_id` does not."""
    number = PYTHON.id_for_node_kind(kind, True)
    assert number is not None, kind
    return number


IDENTIFIER = kind_id("identifier")
_CONSTANTS = {
    **dict.fromkeys(map(kind_id, ["integer", "float", "true", "false"]), LITERAL),
    **dict.fromkeys(map(kind_id, ["none", "ellipsis", "comment", "pass_statement"]), NOTHING),
}


class Reader:
    """A method `on_<type>` reads the nodes of that type. Others just have their children read."""

    _by_kind: ClassVar[dict[int, Callable[[Any, Node], Ref | None]]]

    def __init_subclass__(cls) -> None:
        names = (name for name in dir(cls) if name.startswith("on_"))
        cls._by_kind = {kind_id(name[3:]): getattr(cls, name) for name in names}

    def __init__(self, data: bytes) -> None:
        self.table = NodeTable()
        self.add, self.either = self.table.add, self.table.either
        self.scope = self.module = Scope(self.table, "module", "", None)
        self.fields: dict[str, list[Ref]] = {}
        self.global_stores: dict[str, list[Ref]] = {}
        self.in_annotation = False
        self._text = data.decode("latin-1")  # A character for each byte, so offsets fit.
        self._globals: dict[str, Ref] = {}
        self._handlers = self._by_kind
        self._depth = 0
        self._too_deep: deque[tuple[Scope, Node]] = deque()

    def read_whole(self, scope: Scope, body: Node) -> None:
        """What is nested too deeply loses its value, but not its calls."""
        self._too_deep.append((scope, body))
        while self._too_deep:
            self.scope, node = self._too_deep.popleft()
            self.read(node)
        self.scope = scope

    def read(self, node: Node | None) -> Ref:
        if node is None:
            return NOTHING
        if (kind := node.kind_id) == IDENTIFIER:
            return self.name(self.text(node))
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if self._depth > _MOST_DEPTH:
            self._too_deep.append((self.scope, node))
            return NOTHING
        self._depth += 1
        handler = self._handlers.get(kind)
        ref = handler(self, node) if handler else self.read_children(node)
        self._depth -= 1
        return ref or NOTHING

    def read_children(self, node: Node) -> Ref:
        """The value of the last child that has one."""
        last = NOTHING
        for child in node.named_children:
            last = self.read(child) or last
        return last

    def read_field(self, node: Node, name: str) -> Ref:
        return self.read(node.child_by_field_name(name))

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        text = self._text[node.start_byte : node.end_byte]
        return text if text.isascii() else text.encode("latin-1").decode("utf-8", "replace")

    def site(self, ref: Ref, where: Node | None) -> Ref:
        """Note a place that may run other code."""
        if ref and where is not None and not self.in_annotation:
            self.scope.sites += (ref, *where.start_point, *where.end_point)
        return ref

    def site_at_end(self, ref: Ref, node: Node, name: str) -> Ref:
        """As `site`, at the name in which the node ends."""
        if ref and not self.in_annotation:
            point = node.end_point
            line, end = point[0], point[1]
            self.scope.sites += (ref, line, end - len(name.encode()), line, end)
        return ref

    def operate(self, method: str, operand: Ref, where: Node | None, other: Ref = NOTHING) -> Ref:
        if operand <= LITERAL and other <= LITERAL:
            return operand
        return self.site(self.add(model.Operation(method, operand, other), operand, other), where)

    def name(self, name: str) -> Ref:
        scope = self.scope
        ref = scope.values.get(name) if scope.sees_only_globals else scope.find(name)
        if ref is None and (ref := self._globals.get(name)) is None:
            ref = self._globals[name] = self.add(model.Global(name))
        return ref

    def bind(self, name: str, value: Ref) -> None:
        if not name:  # The parser made it up, to get past an error.
            return
        self.scope.bind(name, value)
        if name in self.scope.globals:
            self.global_stores.setdefault(name, []).append(value)

    def assign(self, target: Node | None, value: Ref) -> None:
        if target is not None and target.kind_id == IDENTIFIER:
            self.bind(self.text(target), value)
            return
        pending = [] if target is None else [(target, value)]
        while pending:
            target, value = pending.pop()
            kind = target.type
            if kind == "identifier":
                self.bind(self.text(target), value)
            elif kind == "attribute":
                self.store(target, value, self.read_field(target, "object"))
            elif kind == "subscript":
                owner, key = self.read_field(target, "value"), self.read_field(target, "subscript")
                self.operate("__setitem__", owner, target.child(1))
                self.fill(target.child_by_field_name("value"), self.display(value, key))
            elif kind in _SEQUENCES:
                for number, part in enumerate(parts_of(target)):
                    index = self.add(model.Number(str(number)))
                    pending.append((part, self.add(model.Index(value, index), value)))
            elif kind in ("list_splat_pattern", "list_splat"):
                pending += [(part, self.display(value)) for part in parts_of(target)]
            else:
                pending += [(part, value) for part in parts_of(target)]

    def store(self, attribute: Node, value: Ref, owner: Ref) -> None:
        where = attribute.child_by_field_name("attribute")
        name, receiver = self.text(where), self.table.nodes[owner]
        if type(receiver) is model.Receiver:
            self.fields.setdefault(f"{receiver.owner}.{name}", []).append(value)
        self.site(self.add(model.Store(owner, name, value), owner, value), where)

    def fill(self, container: Node | None, contents: Ref) -> None:
        """Note that the variable or attribute which holds a container gains some contents."""
        while container is not None and container.type == "subscript":
            container, contents = container.child_by_field_name("value"), self.display(contents, 0)
        if container is None or not contents:
            return
        if container.type == "identifier":
            name = self.text(container)
            if self.scope.find(name) is None:
                self.global_stores.setdefault(name, []).append(contents)
            else:
                self.bind(name, self.either([self.name(name), contents]))
        elif container.type == "attribute":
            owner = container.child_by_field_name("object")
            if owner is not None and owner.type == "identifier":
                self.store(container, contents, self.name(self.text(owner)))

    def display(self, items: Ref, keys: Ref | None = None) -> Ref:
        return self.add(model.Display(items, keys), items, keys or NOTHING)

    def element(self, iterable: Ref, where: Node | None, is_async: bool = False) -> Ref:
        if iterable <= LITERAL:
            return iterable
        return self.site(self.add(model.Element(iterable, is_async), iterable), where)


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def token(node: Node, kind: str) -> Node | None:
    for child in node.children:
        if child.type == kind:
            return child
    return None
