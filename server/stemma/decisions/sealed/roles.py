"""Who is in which role, from the journal's events."""

from collections import defaultdict
from typing import NamedTuple

import msgspec
from msgspec import Struct

from stemma.decisions.journal import Journal, Kind

JOINED: Kind = "member-joined"
LEFT: Kind = "member-left"


class Member(NamedTuple):
    role: str
    name: str
    key: str
    """An age public key."""


class Membership(Struct, frozen=True):
    """The fields of both kinds of event."""

    role: str
    name: str
    key: str
    by: str
    at: str
    after: tuple[str, ...] = ()
    """The ids of the events of the other kind that its writer saw."""


class Roles:
    """A removal beats any addition that was made without knowing of it."""

    def __init__(self, journal: Journal) -> None:
        self._events: dict[tuple[str, str, str], dict[str, Membership]] = defaultdict(dict)
        self.problems = []
        for event in journal.events:
            try:
                if event.kind in (JOINED, LEFT):
                    fields = msgspec.convert(event.fields, Membership)
                    self._events[event.kind, fields.role, fields.key][event.id] = fields
            except msgspec.ValidationError as error:
                self.problems.append(
                    f"{event.path} is no membership, so it is passed over: {error}."
                )
        present = {
            (joined.role, joined.key): Member(joined.role, joined.name, joined.key)
            for (kind, role, key), events in self._events.items()
            for joined in events.values()
            if kind == JOINED and set(self.events(LEFT, role, key)) <= set(joined.after)
        }
        self.members = sorted(present.values())

    def of(self, *roles: str) -> list[Member]:
        return [member for member in self.members if member.role in roles]

    def events(self, kind: str, role: str, key: str) -> tuple[str, ...]:
        return tuple(self._events.get((kind, role, key), ()))
