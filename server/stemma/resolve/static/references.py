"""The places where a file refers to something by name."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.parse import text_of


class Reference(NamedTuple):
    scope: Scope
    node: Node
    """A bare name, an attribute, or the dotted name of an import."""
    binding: Binding | None = None
    """The import, if it is one."""

    @property
    def name_node(self) -> Node:
        return self.node.named_children[-1] if self.node.named_children else self.node

    @property
    def name(self) -> str:
        return text_of(self.name_node)

    @property
    def text(self) -> str:
        """Tells the same reference in another version."""
        imported = self.binding and self.binding.imported
        words = "".join(text_of(self.node).split())
        return f"{imported.module} {words}" if imported else words


def references(module: Scope, names: Set[str]) -> Iterator[Reference]:
    """Those to any of the names, and imports from a module that has one of them."""
    for binding in module.all_bindings():
        if imported := binding.imported:
            words = [*imported.module.split("."), imported.name]
            if not names.isdisjoint(words):
                yield Reference(binding.owner, imported.node, binding)
    for scope in module.walk():
        for node in (*scope.names, *scope.attributes):
            if (reference := Reference(scope, node)).name in names:
                yield reference
