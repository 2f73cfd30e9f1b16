"""What one commit did to one definition."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stemma.decisions.versions import Change
from stemma.syntax.outline import Symbol
from stemma.syntax.shapes import Shape

_NAMES_LISTED = 3
_LONGEST_DEFAULT = 24


class Step(NamedTuple):
    commit_id: str
    change: Change
    symbol: Symbol
    former: Symbol | None
    behaviour: str
    former_behaviour: str
    docstring: str
    edits_docstring: bool
    only_members: bool
    details: tuple[str, ...]
    """What callers can see. Empty if only the inside changed."""
    names: frozenset[str]
    """The names that came into the code or left it."""
    share: float = 0
    """How much of today's code it brought."""
    digest: str = ""


class Trace(NamedTuple):
    steps: tuple[Step, ...]
    """Newest first."""
    cut: str | None = None


def step_between(
    commit_id: str, former: Symbol | None, old: Shape | None, symbol: Symbol, new: Shape
) -> Step:
    former = former if former != symbol else None
    change: Change = "created"
    if old:
        change = (
            "behaviour" if old.behaviour != new.behaviour else "moved" if former else "cosmetic"
        )
    members = {name for name, _ in new.members.items() ^ old.members.items()} if old else set()
    return Step(
        commit_id=commit_id,
        change=change,
        symbol=symbol,
        former=former,
        behaviour=new.behaviour,
        former_behaviour=old.behaviour if old else "",
        docstring=new.docstring,
        edits_docstring=new.docstring != (old.docstring if old else ""),
        only_members=bool(old and members and old.own_behaviour == new.own_behaviour),
        details=tuple(_details(old, new)) if old and change == "behaviour" else (),
        names=(new.names ^ old.names) | members if old else frozenset(),
    )


def _details(old: Shape, new: Shape) -> Iterator[str]:
    before = [name for name in (*old.parameters, *old.members) if _is_public(name)]
    after = [name for name in (*new.parameters, *new.members) if _is_public(name)]
    added = [name for name in after if name not in before]
    removed = [name for name in before if name not in after]
    if len(added) == len(removed) == 1:  # The hover shows one detail, and half of this misleads.
        yield f"adds `{added[0]}` and removes `{removed[0]}`"
    else:
        yield from (*_listed("adds", added), *_listed("removes", removed))
    for name, default in new.parameters.items():
        if old.parameters.get(name, default) != default:
            if not default:
                yield f"requires `{name}`"
            elif len(default) <= _LONGEST_DEFAULT and "`" not in default:
                yield f"`{name}` defaults to `{default}`"
            else:
                yield f"changes the default of `{name}`"
    yield from _listed("raises", sorted(new.raises - old.raises))
    yield from _listed("no longer raises", sorted(old.raises - new.raises))


def _is_public(name: str) -> bool:
    return name not in ("self", "cls") and (not name.startswith("_") or name.endswith("__"))


def _listed(verb: str, names: Iterable[str]) -> Iterator[str]:
    if quoted := [f"`{name}`" for name in names]:
        rest = len(quoted) - _NAMES_LISTED
        yield f"{verb} {', '.join(quoted[:_NAMES_LISTED])}" + (
            f" and {rest} more" if rest > 0 else ""
        )
