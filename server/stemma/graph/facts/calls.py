"""Reading calls and attributes, which are most of any file. So this avoids making nodes."""

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.expressions import Expressions
from stemma.graph.facts.model import LITERAL, Ref
from stemma.graph.facts.reader import IDENTIFIER, kind_id, parts_of

_ADDS_ONE = frozenset({"append", "appendleft", "add", "insert", "put"})
_ADDS_MANY = frozenset({"extend", "update"})
_SPECIAL = _ADDS_ONE | _ADDS_MANY | {"setdefault", "format", "join", "super", "getattr", "hasattr"}
_ATTRIBUTE, _STRING, _ARGUMENT_LIST = map(kind_id, ["attribute", "string", "argument_list"])
_KEYWORD, _SPLAT, _DOUBLE_SPLAT = map(
    kind_id, ["keyword_argument", "list_splat", "dictionary_splat"]
)
_EXTRAS = frozenset(map(kind_id, ["comment", "line_continuation", "ERROR"]))


class Calls(Expressions):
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
            return self.pattern(self.text(owner))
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
