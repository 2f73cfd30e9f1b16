"""One side uses a method that the other made a property, or the reverse."""

from collections.abc import Iterator

from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static.calls import only_method
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.meeting import Interference, Meeting, Repair, Splice, place_of, replacing
from stemma.resolve.static.names import Names
from stemma.resolve.static.references import Reference, references
from stemma.resolve.static.scopes import Binding, Scope, tokens_of
from stemma.syntax.parse import span_of


def broken_accesses(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    for use in references(module, meeting.redeclared):
        if not (member := _member(meeting, use)) or member.is_property != _is_called(use):
            continue
        for side in SIDES:
            old = _first_binding(meeting.parents.names[side], member)
            if old and old.is_property != member.is_property and _wrote(meeting, side, use):
                yield _finding(use, side, old, member)


def _member(meeting: Meeting, use: Reference) -> Binding | None:
    if use.node.type != "attribute":
        return None
    if holder := meeting.merged.value(use.scope, use.node.children[0]):
        found = meeting.merged.member(holder.scope, use.name) if holder.is_instance else None
    else:
        found = only_method(meeting, meeting.merged, use.scope, use.node)
    return found if isinstance(found, Binding) and found.kind == "function" else None


def _first_binding(names: Names, member: Binding) -> Binding | None:
    """Of a property, the getter."""
    last = names.binding(*symbol_of(member))
    first = last and last.owner.bindings[last.name][0]
    return first if first and first.kind == "function" else None


def _wrote(meeting: Meeting, side: Side, use: Reference) -> bool:
    """Whether only this side has such a use in that definition."""

    def has(side: Side) -> bool:
        return any(
            (twin.scope.qualname, twin.text, _is_called(twin))
            == (use.scope.qualname, use.text, _is_called(use))
            for module in meeting.parents.versions_of(side, use.scope.path)
            for twin in references(module, {use.name})
        )

    return has(side) and not has(other_side(side))


def _is_called(use: Reference) -> bool:
    return use.node.parent is not None and use.node.parent.type == "call"


def _finding(use: Reference, author: Side, old: Binding, new: Binding) -> Interference:
    became, does = ("property", "calls") if new.is_property else ("method", "does not call")
    changer = other_side(author).title()
    message = f"{changer} made `{new.qualname}` a {became}, but {author} {does} it here."
    assert old.body and new.body
    is_same = tokens_of(old.body.node) == tokens_of(new.body.node)
    repair = _repair(use) if is_same else None
    span = span_of(use.name_node)
    return Interference(
        "merge-changed-signature", use.scope.path, span, message, repair, place_of(new)
    )


def _repair(use: Reference) -> Repair | None:
    end, arguments = use.node.end_byte, use.node.next_sibling
    if not _is_called(use):
        is_assigned = arguments is not None and arguments.type in ("=", "+=", "-=")
        return None if is_assigned else Repair(f"Call `{use.name}`", (Splice(end, end, "()"),))
    if arguments is None or arguments.named_child_count:
        return None
    return Repair(f"Read `{use.name}` without a call", (replacing(arguments, ""),))
