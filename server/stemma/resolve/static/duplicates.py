"""Both sides added the same name, key or value, in different places."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.sides import SIDES
from stemma.resolve.static.meeting import Interference, Meeting, Repair, Splice
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope, tokens_of
from stemma.syntax.parse import span_of, text_of

_SHARE_A_NAME = frozenset({"deleter", "getter", "overload", "register", "setter"})


class _Twins(NamedTuple):
    what: str
    """As in "the key 'a'"; with the scope it also tells the same twins in another version."""
    scope: Scope
    earlier: Node
    later: Node
    """The whole entry or statement."""


def duplicates(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    finders: dict[str, Callable[[Names, Scope], Iterator[_Twins]]] = {
        "merge-duplicate-definition": _definitions,
        "merge-duplicate-key": _keys,
        "merge-duplicate-value": _enum_values,
    }
    parents = meeting.parents
    if not all(module.path in parents.sides.changed_by(side) for side in SIDES):
        return
    for rule, find in finders.items():
        known = {
            twins.what
            for side in SIDES
            for version in parents.versions_of(side, module.path)
            for scope in version.walk()
            for twins in find(parents.names[side], scope)
        }
        for what, _, earlier, later in (t for s in module.walk() for t in find(meeting.merged, s)):
            if what in known:
                continue
            is_copy = tokens_of(earlier) == tokens_of(later)
            effect = "the same twice" if is_copy else "and they differ"
            message = f"Both sides added {what}, here and on line {earlier.start_point.row + 1}"
            repair = Repair("Remove this copy", (_removing(later),)) if is_copy else None
            first_line = span_of(_first_line(later))
            cause = module.path, span_of(_first_line(earlier))
            yield Interference(
                rule, module.path, first_line, f"{message}, {effect}.", repair, cause
            )


def _definitions(names: Names, scope: Scope) -> Iterator[_Twins]:
    for name, bindings in scope.bindings.items() if scope.kind != "function" else ():
        plain = [binding for binding in bindings if _is_unconditional(binding) and name != "_"]
        if len(plain) > 1 and not _import_the_same(names, *plain[-2:]):
            yield _Twins(f"`{plain[0].qualname}`", scope, *map(_whole, plain[-2:]))


def _is_unconditional(binding: Binding) -> bool:
    body = binding.owner.node.child_by_field_name("body") or binding.owner.node
    return _whole(binding).parent == body and _SHARE_A_NAME.isdisjoint(binding.decorators)


def _whole(binding: Binding) -> Node:
    around = binding.statement.parent
    return around if around and around.type == "expression_statement" else binding.statement


def _import_the_same(names: Names, one: Binding, other: Binding) -> bool:
    if not (one.imported and other.imported):
        return False
    if one.imported.name is other.imported.name is None:
        return one.imported.module.split(".")[0] == other.imported.module.split(".")[0]
    modules = {one.imported.module, other.imported.module}
    is_alias = len(modules) == 1 or not modules.isdisjoint({"typing", "typing_extensions"})
    has_same_name = one.imported.name == other.imported.name
    return (is_alias and has_same_name) or names.origin(one) is names.origin(other)


def _keys(_: Names, scope: Scope) -> Iterator[_Twins]:
    for dictionary in scope.dictionaries:
        pairs = defaultdict(list)
        for pair in dictionary.named_children:
            if pair.type == "pair" and pair.children[0].type != "call":
                pairs["".join(tokens_of(pair.children[0]))].append(pair)
        yield from (_Twins(f"the key {k}", scope, *v[-2:]) for k, v in pairs.items() if len(v) > 1)


def _enum_values(_: Names, scope: Scope) -> Iterator[_Twins]:
    bases = scope.node.child_by_field_name("superclasses")
    if not (bases and text_of(bases).endswith(("Enum)", "Flag)", "Choices)"))):
        return
    members = defaultdict(list)
    for first, *_rest in scope.bindings.values():
        value = first.statement.child_by_field_name("right")
        if first.kind == "variable" and value and value.type in ("integer", "string"):
            members["".join(tokens_of(value))].append(_whole(first))
    for text, statements in members.items():
        if len(statements) > 1:
            yield _Twins(f"a member of `{scope.qualname}` that is {text}", scope, *statements[-2:])


def _first_line(node: Node) -> Node:
    node = node.child_by_field_name("definition") or node
    return node.child_by_field_name("name") or node


def _removing(node: Node) -> Splice:
    """With the space and the comma that lead up to it."""
    before = node.prev_sibling
    if before and before.type == ",":
        return Splice(before.start_byte, node.end_byte, "")
    after = node.next_sibling
    end = after.end_byte if after and after.type == "," else node.end_byte
    return Splice(before.end_byte if before else node.start_byte, end, "")
