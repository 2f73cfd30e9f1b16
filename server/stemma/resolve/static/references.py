"""The places where a file refers to something by name."""

from collections import defaultdict
from collections.abc import Set
from functools import lru_cache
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


def references(module: Scope, names: Set[str]) -> list[Reference]:
    """Those to any of the names, and imports from a module that has one of them."""
    index = _by_name(module)
    return list(dict.fromkeys(one for name in sorted(index.keys() & names) for one in index[name]))


@lru_cache(maxsize=256)
def _by_name(module: Scope) -> dict[str, list[Reference]]:
    index = defaultdict(list)
    for binding in module.all_bindings():
        if imported := binding.imported:
            for word in filter(None, {*imported.module.split("."), imported.name}):
                index[word].append(Reference(binding.owner, imported.node, binding))
    for scope in module.walk():
        for node in scope.names:
            index[text_of(node)].append(Reference(scope, node))
        for node in scope.attributes:
            index[text_of(node.children[-1])].append(Reference(scope, node))
    return dict(index)
