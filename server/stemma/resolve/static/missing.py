"""One side uses a name that the other renamed, moved or removed."""

import builtins
import io
import pathlib
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.meeting import Interference, Meeting, place_of
from stemma.resolve.static.names import Meaning, Names
from stemma.resolve.static.references import Reference, references
from stemma.resolve.static.repairs import following, following_module, restoring_import
from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.parse import span_of

COMMON_MEMBERS = frozenset(
    name
    for kind in (bytes, dict, float, io.TextIOWrapper, list, pathlib.Path, re.Match, set, str)
    for name in dir(kind)
)
"""An object of unknown type may well have these."""

State = Literal["missing", "maybe missing", "unknown"]


class _Intent(NamedTuple):
    """What a reference means on the side that wrote it."""

    side: Side
    meaning: Meaning


def missing_names(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    for reference in references(module, meeting.lost_names):
        state = _resolved(meeting.merged, reference)
        if isinstance(state, str) and (intent := _intent(meeting, reference, state)):
            yield from _explained(meeting, reference, intent, is_sure=state == "missing")


def _resolved(names: Names, reference: Reference) -> Meaning | State:
    scope, node, binding = reference
    if binding and binding.imported:
        holder = names.imported_module(binding.imported.module, scope.path)
        found = names.import_target(binding) if binding.imported.name else holder
        return found or ("maybe missing" if holder and names.is_open(holder) else "missing")
    if node.type == "identifier":
        found = names.lookup(scope, reference.name)
        is_open = scope.module.star_imports and names.is_open(scope.module)
        return found or ("maybe missing" if is_open else "missing")
    if (value := names.value(scope, node.children[0])) is None:
        return "unknown"
    found = names.member(value.scope, reference.name)
    return found or ("maybe missing" if names.is_open(value.scope) else "missing")


def _intent(meeting: Meeting, reference: Reference, state: State) -> _Intent | None:
    """None unless the reference works on every side that has it."""
    intents = []
    for side in SIDES:
        names = meeting.parents.names[side]
        for twin in _twins(meeting, side, reference):
            meaning = _resolved(names, twin)
            if state == meaning == "unknown":
                meaning = _only_member(meeting, side, reference.name) or meaning
            if isinstance(meaning, str):
                return None
            intents.append(_Intent(side, meaning))
    return next(iter(intents), None)


def _twins(meeting: Meeting, side: Side, reference: Reference) -> list[Reference]:
    """The same reference on a side: in the same definition, else in one that is gone."""
    alike = [
        other
        for module in meeting.parents.versions_of(side, reference.scope.path)
        for other in references(module, {reference.name})
        if other.text == reference.text
    ]
    same_place = [other for other in alike if other.scope.qualname == reference.scope.qualname]
    return same_place or [
        other
        for other in alike
        if other.scope.qualname
        and not meeting.merged.binding(other.scope.path, other.scope.qualname)
    ]


def _only_member(meeting: Meeting, side: Side, name: str) -> Binding | None:
    """For an object of unknown type: the one member of that name, of which no trace is left."""
    parents, remover = meeting.parents, other_side(side)
    members = members_named(parents.names["base"], parents.sides.changed_by(remover), name)
    if len(members) != 1 or name in COMMON_MEMBERS:
        return None
    files, trace = parents.names[remover].files, re.compile(rf"(?:\.|def ){name}\b")
    if members_named(meeting.merged, parents.sides.python_paths, name) or any(
        trace.search(files.read(path).text) for path in files.python_paths
    ):
        return None
    return members[0]


def members_named(names: Names, paths: list[str], name: str) -> list[Binding]:
    scopes = (scope for module in filter(None, map(names.module, paths)) for scope in module.walk())
    return [s.bindings[name][0] for s in scopes if s.kind == "class" and name in s.bindings]


def _explained(
    meeting: Meeting, reference: Reference, intent: _Intent, *, is_sure: bool
) -> Iterator[Interference]:
    user, changer = intent.side, other_side(intent.side)
    origin = meeting.parents.names[user].origin(intent.meaning)
    fates, name = meeting.parents.fates[changer], reference.name
    fate = fates.of(symbol_of(origin)) if isinstance(origin, Binding) else None
    new = fate and meeting.merged.binding(*symbol_of(fate.new))
    is_import = isinstance(intent.meaning, Binding) and intent.meaning.imported is not None
    is_bare = reference.node.type == "identifier"
    if fate and new and (fate.new.name != name or fate.new.owner.path != fate.old.owner.path):
        rule, did = "merge-moved-name", f"moved `{name}` to {new.owner.path}"
        if new.name != fate.old.name:
            rule, did = "merge-renamed-name", f"renamed `{fate.old.name}` to `{new.name}`"
        repair = following(meeting.merged, reference, new) if fate.is_certain else None
    elif isinstance(origin, Scope) and (home := fates.of_module(origin.path)):
        rule, did = "merge-moved-name", f"moved {origin.path} to {home}"
        repair = following_module(meeting.merged, reference, home)
    elif not is_sure or (is_bare and not is_import and hasattr(builtins, name)):
        return
    elif is_bare and isinstance(intent.meaning, Binding) and is_import:
        rule, did = "merge-removed-import", f"removed the import of `{name}`"
        repair = restoring_import(meeting.merged, reference, intent.meaning, origin)
    else:
        rule, did, repair = "merge-removed-name", f"removed `{name}`", None
    message = f"{changer.title()} {did}, but {user} uses `{name}` here."
    span = span_of(reference.name_node)
    yield Interference(
        rule, reference.scope.path, span, message, repair, place_of(new) if new else None
    )
