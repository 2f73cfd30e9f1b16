"""Writing import statements into a file."""

from tree_sitter import Node

from stemma.resolve.static.meeting import Splice, replacing
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.parse import text_of

_IMPORTS = ("future_import_statement", "import_from_statement", "import_statement")


def import_of(binding: Binding) -> str:
    """A statement that makes just this import."""
    assert binding.imported
    module, name, dotted = binding.imported
    alias = "" if binding.node.parent == dotted else f" as {binding.name}"
    return f"from {module} import {name}{alias}" if name else f"import {module}{alias}"


def module_seen_from(names: Names, path: str, importer: str, *, relative: bool) -> str:
    name, package = names.module_name(path).split("."), names.module_name(importer).split(".")
    package = package if importer.endswith("__init__.py") else package[:-1]
    shared = next((n for n in range(len(package), 0, -1) if name[:n] == package[:n]), 0)
    if not (relative and shared):
        return ".".join(name)
    return "." * (len(package) - shared + 1) + ".".join(name[shared:])


def adding_import(module: Scope, statement: str) -> Splice:
    """After the imports at the top of the file, or where they would be."""
    last: Node | None = None
    for node in module.node.named_children:
        is_docstring = last is None and text_of(node).lstrip("rRuU").startswith(('"', "'"))
        if node.type in _IMPORTS or is_docstring:
            last = node
        elif node.type != "comment":
            if last is None:
                start = _with_comments_above(node).start_byte
                gap = "\n\n\n" if node.type.endswith("_definition") else "\n\n"
                return Splice(start, start, statement + gap)
            break
    if last is None:
        return Splice(module.node.end_byte, module.node.end_byte, statement + "\n")
    gap = "\n" if last.type in _IMPORTS else "\n\n"
    following = last.next_sibling
    if following and following.start_point.row == last.end_point.row:
        last = following if following.type == "comment" else last
    end = last.end_byte - text_of(last).endswith("\r")
    return Splice(end, end, gap + statement)


def replacing_import(binding: Binding, statement: str) -> tuple[Splice, ...]:
    """Make one import by another statement, and leave the names that stood beside it."""
    items, whole = binding.statement.children_by_field_name("name"), binding.statement
    if len(items) == 1:
        return (replacing(whole, statement),)
    index = next(n for n, item in enumerate(items) if item.end_byte >= binding.node.end_byte)
    if index:
        removal = Splice(items[index - 1].end_byte, items[index].end_byte, "")
    else:
        removal = Splice(items[0].start_byte, items[1].start_byte, "")
    separator = "; " if whole.start_point.column else "\n"
    return removal, Splice(whole.start_byte, whole.start_byte, statement + separator)


def _with_comments_above(node: Node) -> Node:
    """Not those of the first two lines, which may name the interpreter and the encoding."""
    while (above := node.prev_sibling) and 2 <= above.end_point.row == node.start_point.row - 1:
        node = above
    return node
