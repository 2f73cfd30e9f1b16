"""One side wrote a subclass, and the other changed what its base expects."""

from collections.abc import Iterator

from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.meeting import Interference, Meeting, Repair, place_of, replacing
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.parse import span_of


def broken_subclasses(meeting: Meeting, module: Scope) -> Iterator[Interference]:
    for binding in module.all_bindings():
        own = {side: meeting.parents.names[side].binding(*symbol_of(binding)) for side in SIDES}
        authors = [(side, twin) for side, twin in own.items() if twin]
        if binding.body and len(authors) == 1:
            check = _unimplemented if binding.kind == "class" else _orphaned
            yield from check(meeting, binding, *authors[0])


def _orphaned(
    meeting: Meeting, method: Binding, author: Side, twin: Binding
) -> Iterator[Interference]:
    if method.owner.kind != "class" or method.name not in meeting.lost_names:
        return
    overridden = _inherited(meeting.parents.names[author], twin)
    fate = overridden and meeting.parents.fates[other_side(author)].of(symbol_of(overridden))
    if fate and not _inherited(meeting.merged, method):
        new = meeting.merged.binding(*symbol_of(fate.new))
        message = (
            f"{other_side(author).title()} renamed `{fate.old.qualname}` to `{fate.new.name}`, "
            f"so this method by {author} no longer overrides it."
        )
        is_free = fate.is_certain and fate.new.name not in method.owner.bindings
        renaming = (replacing(method.node, fate.new.name),)
        repair = Repair(f"Rename to `{fate.new.name}`", renaming) if is_free else None
        path, span = place_of(method)
        yield Interference(
            "merge-renamed-name", path, span, message, repair, place_of(new) if new else None
        )


def _unimplemented(
    meeting: Meeting, subclass: Binding, author: Side, twin: Binding
) -> Iterator[Interference]:
    if not (subclass.body and twin.body) or _abstract(meeting.parents.names[author], twin.body):
        return
    for method in _abstract(meeting.merged, subclass.body)[:1]:
        message = (
            f"{other_side(author).title()} added the abstract method `{method.qualname}`, "
            f"which this class by {author} lacks."
        )
        path, span = subclass.owner.path, span_of(subclass.node)
        yield Interference("merge-abstract-method", path, span, message, None, place_of(method))


def _inherited(names: Names, method: Binding) -> Binding | None:
    bases = names.mro(method.owner)[1:]
    return next((b.bindings[method.name][0] for b in bases if method.name in b.bindings), None)


def _abstract(names: Names, start: Scope) -> list[Binding]:
    members = {name: each[0] for s in names.mro(start)[::-1] for name, each in s.bindings.items()}
    abstract = [member for member in members.values() if "abstractmethod" in member.decorators]
    return [] if names.is_open(start) else abstract
