"""One side moved a definition to another file: the other side's edit of it goes along."""

import builtins
from collections.abc import Collection, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from stemma.merge import structural
from stemma.merge.result import Merge, Texts
from stemma.resolve.sides import SIDES, Side, other_side, with_sources
from stemma.resolve.static import Parents
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.imports import adding_import, import_of, module_seen_from
from stemma.resolve.static.meeting import Repair, replacing
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope, read_scopes, tokens_of
from stemma.syntax.outline import Symbol
from stemma.syntax.parse import text_of
from stemma.syntax.source import Source


class Move(NamedTuple):
    old: Binding
    """In the base."""
    edited: Binding
    to: Symbol
    editor: Side

    def __str__(self) -> str:
        return (
            f"{other_side(self.editor).title()} moved `{self.old.name}` from {self.old.owner.path} "
            f"to {self.to.path}; the edit by {self.editor} went with it."
        )


class Carried(NamedTuple):
    merges: dict[str, Merge | None]
    """Of the file that the definitions left, None if it is gone, and of those they went to."""
    moves: list[Move]


def carried(
    parents: Parents, path: str, merges: Mapping[str, Merge | None], disabled: Collection[str]
) -> Carried | None:
    """Merge a conflicted file again, with the edits of what left it taken to their new places.

    In `merges`, None is a file that one side deleted and the other changed.
    """
    if not (moves := list(_moves(parents, path))):
        return None
    done: dict[str, Merge | None] = {}
    if merge := merges[path]:
        base, ours, theirs = (
            _without_edits(merge.source(attrgetter(v)), moves) for v in Texts._fields
        )
        if not (base and ours and theirs):
            return None
        done[path] = structural.merge(base, ours, theirs, None, disabled)
    elif _is_all_that_changed(parents, moves):
        done[path] = None
    else:
        return None
    for home in sorted({move.to.path for move in moves}):
        there = merges.get(home)
        if home in merges and (there is None or there.conflicts):
            return None
        source = there.source(lambda c: c.ours) if there else parents.sides.files.read(home)
        arriving = [move for move in moves if move.to.path == home]
        if (merge := _arrived(parents, source, arriving, disabled)) is None:
            return None
        done[home] = merge
    return Carried(done, moves)


def _moves(parents: Parents, path: str) -> Iterator[Move]:
    module = parents.names["base"].module(path)
    for old, *again in module.bindings.values() if module else ():
        for editor in SIDES:
            fate = parents.fates[other_side(editor)].of(symbol_of(old))
            edited = parents.names[editor].binding(path, old.name)
            has_left = fate and fate.new.owner.path != path and not again
            if fate and has_left and edited and _text(edited) != _text(old):
                yield Move(old, edited, symbol_of(fate.new), editor)


def _without_edits(source: Source, moves: list[Move]) -> Source | None:
    """None if the user has typed into one of the definitions."""
    module, splices = read_scopes("", source.data), []
    for move in moves:
        if (found := module.by_qualname.get(move.old.name)) and found.kind != "import":
            if _text(found) not in (_text(move.old), _text(move.edited)):
                return None
            splices.append(replacing(found.statement, _text(move.old)))
    return Repair("", tuple(splices)).applied_to(source)


def _is_all_that_changed(parents: Parents, moves: list[Move]) -> bool:
    """Or deleting the file would lose something of the side that kept it."""
    moved = {binding.statement for move in moves for binding in (move.old, move.edited)}

    def rest(module: Scope) -> list[list[str]]:
        nodes = module.node.named_children
        kept = (n for n in nodes if "import" not in n.type and n.type != "comment")
        return [tokens_of(n) for n in kept if moved.isdisjoint([n, *n.children])]

    return rest(moves[0].old.owner) == rest(moves[0].edited.owner)


def _arrived(
    parents: Parents, source: Source, moves: list[Move], disabled: Collection[str]
) -> Merge | None:
    home = moves[0].to.path
    for statement in _needed_imports(parents, source, moves):
        addition = adding_import(read_scopes(home, source.data), statement)
        source = Repair("", (addition,)).applied_to(source)
    module = read_scopes(home, source.data)
    places = [module.by_qualname.get(move.to.qualname) for move in moves]
    if not all(places):
        return None

    def holding(versions: list[Binding]) -> Source:
        pairs = zip(filter(None, places), versions, strict=True)
        splices = tuple(replacing(place.statement, _text(version)) for place, version in pairs)
        return Repair("", splices).applied_to(source)

    base, edited = holding([m.old for m in moves]), holding([m.edited for m in moves])
    ours, theirs = (edited, source) if moves[0].editor == "ours" else (source, edited)
    return structural.merge(base, ours, theirs, None, disabled)


def _needed_imports(parents: Parents, source: Source, moves: list[Move]) -> list[str]:
    """For the names that the edits brought in, and the new file does not know."""
    home, statements = moves[0].to.path, []
    merged = Names(with_sources(parents.sides.files, {home: source}))
    for move in moves:
        names, module = parents.names[move.editor], merged.module(home)
        added = set(tokens_of(move.edited.statement)) - set(tokens_of(move.old.statement))
        for name in sorted(added - set(dir(builtins))):
            meaning = names.lookup(move.edited.owner, name)
            if module and isinstance(meaning, Binding) and not merged.lookup(module, name):
                statements.append(_import_for(parents, names, meaning, home))
    return list(dict.fromkeys(statements))


def _import_for(parents: Parents, names: Names, binding: Binding, home: str) -> str:
    is_relative = binding.imported and binding.imported.module.startswith(".")
    is_nearby = binding.owner.path.rpartition("/")[0] == home.rpartition("/")[0]
    if binding.imported and (is_nearby or not is_relative):
        return import_of(binding)
    path = parents.in_merge(symbol_of(binding)).path
    return f"from {module_seen_from(names, path, home, relative=False)} import {binding.name}"


def _text(binding: Binding) -> str:
    return text_of(binding.statement).replace("\r\n", "\n")
