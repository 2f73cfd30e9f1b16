"""Both sides added the same name, key, case or value, in different places."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.sides import SIDES
from stemma.resolve.static.meeting import Interference, Meeting, Repair, Splice
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope, tokens_of
from stemma.syntax.parse import span_of, text_of

_SHARE_A_NAME = frozenset({"deleter", "getter", "overload", "register", "setter"})
_NAMES = ("identifier", "attribute", "string")
_LEAVES = ("return_statement", "raise_statement", "continue_statement", "break_statement")


class _Twins(NamedTuple):
    what: str
    """As in "the key 'a'". It also tells the same twins in another version."""
    earlier: Node
    later: Node
    """The whole entry or statement."""


def duplicates(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    parents = meeting.parents
    if not all(module.path in parents.sides.changed_by(side) for side in SIDES):
        return
    known = {
        twins.what
        for side in SIDES
        for version in parents.versions_of(side, module.path)
        for _, twins in _all_twins(parents.names[side], version)
    }
    for rule, (what, earlier, later) in _all_twins(meeting.merged, module):
        if what in known:
            continue
        is_copy = tokens_of(earlier) == tokens_of(later)
        message = f"Both sides added {what}, {'alike' if is_copy else 'and they differ'}."
        repair = Repair("Remove this copy", (_removing(later),)) if is_copy else None
        cause = module.path, span_of(_first_line(earlier))
        yield Interference(rule, module.path, span_of(_first_line(later)), message, repair, cause)


def _all_twins(names: Names, module: Scope) -> Iterator[tuple[str, _Twins]]:
    for scope in module.walk():
        found = {
            "merge-duplicate-definition": _definitions(names, scope),
            "merge-duplicate-key": (*_keys(scope), *_stored_keys(scope), *_cases(scope)),
            "merge-duplicate-value": (*_enum_values(scope), *_entries(scope)),
        }
        yield from ((rule, twins) for rule, each in found.items() for twins in each)


def _repeated(described: Iterable[tuple[str, Node]]) -> Iterator[_Twins]:
    nodes = defaultdict(list)
    for what, node in described:
        nodes[what].append(node)
    return (_Twins(what, *each[-2:]) for what, each in nodes.items() if len(each) > 1)


def _said(node: Node) -> str:
    return " ".join(text_of(node).replace("'", '"').split())


def _definitions(names: Names, scope: Scope) -> Iterator[_Twins]:
    for name, bindings in scope.bindings.items() if scope.kind != "function" else ():
        plain = [binding for binding in bindings if _is_unconditional(binding) and name != "_"]
        if len(plain) > 1 and not _import_the_same(names, *plain[-2:]):
            yield _Twins(f"`{plain[0].qualname}`", *map(_whole, plain[-2:]))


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


def _keys(scope: Scope) -> Iterator[_Twins]:
    for dictionary in scope.dictionaries:
        pairs = (node for node in dictionary.named_children if node.type == "pair")
        fixed = (pair for pair in pairs if pair.children[0].type != "call")
        yield from _repeated((f"the key {_said(pair.children[0])}", pair) for pair in fixed)


def _stored_keys(scope: Scope) -> Iterator[_Twins]:
    """As in `HANDLERS["csv"] = read_csv`, at the top of a file."""
    statements = scope.node.named_children if scope.kind == "module" else []
    assignments = (s for s in statements if s.children and s.children[0].type == "assignment")
    targets = ((statement.children[0].children[0], statement) for statement in assignments)
    return _repeated((f"`{_said(t)}`", whole) for t, whole in targets if t.type == "subscript")


def _cases(scope: Scope) -> Iterator[_Twins]:
    """Branches for one condition, of which the later can never be taken."""
    for choice in scope.choices:
        if choice.type == "match_statement":
            branches = choice.children[-1].children_by_field_name("alternative")
        else:
            others = choice.children_by_field_name("alternative")
            branches = [*_exits_before(choice), choice, *others]
        heads = ((_condition(branch), branch) for branch in branches)
        for twins in _repeated((f"a branch for `{head}`", b) for head, b in heads if head):
            is_own = choice.start_byte <= twins.later.start_byte
            if is_own and tokens_of(twins.earlier) != tokens_of(twins.later):
                yield twins


def _exits_before(choice: Node) -> list[Node]:
    """The `if` statements above it that leave, as long as nothing in its test is assigned."""
    test = choice.child_by_field_name("condition")
    words = {word for word in tokens_of(test) if word.isidentifier()} if test else set()
    exits, node = [], choice.prev_named_sibling
    while test and test.type == "comparison_operator" and node:
        body = node.child_by_field_name("consequence")
        if body and body.named_children and body.named_children[-1].type in _LEAVES:
            exits.append(node)
        elif not words.isdisjoint(tokens_of(node)):
            break
        node = node.prev_named_sibling
    return exits[::-1]


def _condition(branch: Node) -> str:
    """Empty for `else`."""
    colon = next((n for n, child in enumerate(branch.children) if child.type == ":"), 0)
    return " ".join(map(_said, branch.children[1:colon]))


def _enum_values(scope: Scope) -> Iterator[_Twins]:
    bases = scope.node.child_by_field_name("superclasses")
    if bases and text_of(bases).endswith(("Enum)", "Flag)", "Choices)")):
        yield from _repeated(
            (f"a member of `{scope.qualname}` that is {_said(value)}", _whole(member))
            for member, value in _values(scope)
            if value.type in ("integer", "string")
        )


def _entries(scope: Scope) -> Iterator[_Twins]:
    """Of a list of names, such as the steps of a pipeline, outside any function."""
    for variable, value in _values(scope) if scope.kind != "function" else ():
        if value.type in ("list", "tuple"):
            yield from _repeated(
                (f"{_said(entry)} to `{variable.qualname}`", entry)
                for entry in value.named_children
                if re.fullmatch(r'"?[^\W\d][\w.]*"?', _said(entry)) and entry.type in _NAMES
            )


def _values(scope: Scope) -> Iterator[tuple[Binding, Node]]:
    for first, *_ in scope.bindings.values():
        if first.kind == "variable" and (value := first.statement.child_by_field_name("right")):
            yield first, value


def _first_line(node: Node) -> Node:
    node = node.child_by_field_name("definition") or node
    return node.child_by_field_name("name") or node.child_by_field_name("condition") or node


def _removing(node: Node) -> Splice:
    """With the space and the comma that lead up to it."""
    before = node.prev_sibling
    if before and before.type == ",":
        return Splice(before.start_byte, node.end_byte, "")
    after = node.next_sibling
    end = after.end_byte if after and after.type == "," else node.end_byte
    return Splice(before.end_byte if before else node.start_byte, end, "")
