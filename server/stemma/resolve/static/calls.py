"""One side calls a function whose signature the other changed."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.meeting import Interference, Meeting, Repair, Splice, place_of, replacing
from stemma.resolve.static.missing import COMMON_MEMBERS, members_named
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope
from stemma.resolve.static.signatures import (
    Arguments,
    Signature,
    arguments_of,
    misfit,
    signature_of,
)
from stemma.syntax.parse import span_of, text_of


class _Callee(NamedTuple):
    binding: Binding
    signature: Signature


def broken_calls(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    aliases = {b.name for b in module.all_bindings() if b.imported and b.imported.name != b.name}
    is_called_alike = cache(partial(_is_called_alike, meeting))
    for scope in module.walk():
        for call in scope.calls:
            name = text_of(call.children[0]).rpartition(".")[2]
            if name in meeting.redeclared or name in aliases or not name.islower():
                now = _callee(meeting, meeting.merged, scope, call)
                if now and not is_called_alike(now.binding):
                    yield from _compared(meeting, scope, call, now)


def _is_called_alike(meeting: Meeting, callee: Binding) -> bool:
    """On both sides, so that no call of it needs a closer look."""
    if callee.kind != "class":
        return callee.name not in meeting.redeclared
    versions = (meeting.parents.names[side] for side in SIDES)
    found = [(names, names.binding(*symbol_of(callee))) for names in versions]
    return len({own and signature_of(names, own, is_bound=False) for names, own in found}) == 1


def _compared(meeting: Meeting, scope: Scope, call: Node, now: _Callee) -> Iterator[Interference]:
    written = {side: _as_written(meeting, side, scope, call, now) for side in SIDES}
    authors = [side for side in SIDES if written[side]]
    if len(authors) != 1:
        return
    before, after, arguments = written[authors[0]][0], now.signature, arguments_of(call)
    if before == after or misfit(before, arguments):
        return
    trouble = misfit(after, arguments) or _shifted(before, after, arguments)
    is_awaited = call.parent is not None and call.parent.type == "await"
    if before.is_async != after.is_async and is_awaited == before.is_async:
        trouble = "awaits it" if is_awaited else "does not await it"
    if trouble:
        changer, name = other_side(authors[0]).title(), now.binding.name
        message = (
            f"{changer} changed the signature of `{name}`; this call by {authors[0]} {trouble}."
        )
        repair = (
            _by_keyword(before, after, arguments) if before.is_async == after.is_async else None
        )
        rule, cause = "merge-changed-signature", place_of(now.binding)
        yield Interference(rule, scope.path, span_of(call), message, repair, cause)


def _as_written(
    meeting: Meeting, side: Side, scope: Scope, call: Node, now: _Callee
) -> list[Signature]:
    """What the same call finds on a side, under whatever name the callee has there."""
    names, found = meeting.parents.names[side], []
    for module in meeting.parents.versions_of(side, scope.path):
        own = module.by_qualname.get(scope.qualname)
        for place in [own.body] if own and own.body else module.walk():
            for twin in place.calls:
                if twin.children[-1].text == call.children[-1].text:
                    callee = _callee(meeting, names, place, twin)
                    if callee and _is_same(meeting, callee.binding, now.binding):
                        found.append(callee.signature)
    return found


def _is_same(meeting: Meeting, old: Binding, new: Binding) -> bool:
    return old.name == new.name or meeting.parents.in_merge(symbol_of(old)) == symbol_of(new)


def _callee(meeting: Meeting, names: Names, scope: Scope, call: Node) -> _Callee | None:
    function = call.children[0]
    binding, is_bound = names.meaning(scope, function), False
    if function.type == "attribute":
        holder = names.value(scope, function.children[0])
        is_bound = holder is None or holder.is_instance
        if holder is None and names.meaning(scope, function.children[0]) is not None:
            binding = only_method(meeting, names, scope, function)
    if not isinstance(binding, Binding):
        return None
    signature = signature_of(names, binding, is_bound=is_bound)
    return signature and _Callee(binding, signature)


def only_method(meeting: Meeting, names: Names, scope: Scope, function: Node) -> Binding | None:
    """For a variable of unknown type: the project's one method of that name."""
    name, holder = text_of(function.children[-1]), names.meaning(scope, function.children[0])
    if name in COMMON_MEMBERS or name not in meeting.redeclared:
        return None
    if isinstance(holder, Binding) and holder.imported:
        return None
    files, header = names.files, re.compile(rf"def {name}\b")
    methods = members_named(names, meeting.parents.sides.python_paths, name)
    count = sum(len(header.findall(files.read(path).text)) for path in files.python_paths)
    return methods[0] if len(methods) == count == 1 else None


def _shifted(before: Signature, after: Signature, arguments: Arguments) -> str | None:
    places = zip(before.positional, after.positional, arguments.positional, strict=False)
    for old, new, _ in places:
        if old != new and (old in after.names or new in before.names):
            return f"passes its `{old}` where `{new}` now stands"
    return None


def _by_keyword(before: Signature, after: Signature, arguments: Arguments) -> Repair | None:
    """Name the arguments, so that each reaches the parameter that it was meant for."""
    if arguments.has_splat or len(arguments.positional) > len(before.positional):
        return None
    gone, came = before.names - after.names, after.names - before.names
    pairs = zip(before.positional, after.positional, strict=False)
    # Only a parameter that keeps its place was renamed, and then only a use by keyword breaks.
    renamed = {old: new for old, new in pairs if old in gone and new in came}
    meant = [renamed.get(name, name) for name in before.positional[: len(arguments.positional)]]
    kept = next((n for n in range(len(meant), 0, -1) if [*after.positional[:n]] == meant[:n]), 0)
    named = dict(zip(meant[kept:], arguments.positional[kept:], strict=True))
    keywords = named | {renamed.get(name, name): node for name, node in arguments.keywords.items()}
    if misfit(after, Arguments(arguments.positional[:kept], keywords, has_splat=False)):
        return None
    splices = [Splice(node.start_byte, node.start_byte, f"{name}=") for name, node in named.items()]
    splices += [
        replacing(n, renamed[old]) for old, n in arguments.keywords.items() if old in renamed
    ]
    return Repair("Pass the arguments by their names", tuple(splices)) if splices else None
