"""Adding members to the roles that decisions are sealed for, and removing them."""

import re

import msgspec

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.decisions import journal as events
from stemma.decisions.sealed import keys
from stemma.decisions.sealed.boxes import open_boxes
from stemma.decisions.sealed.roles import JOINED, LEFT, Member, Membership, Roles
from stemma.features.confirmations import journal, user_name
from stemma.features.sealed import write_box
from stemma.features.snapshot import Snapshot


def roles_of(snapshot: Snapshot, job: Job) -> Roles:
    return Roles(journal(snapshot, job))


def is_accepted(snapshot: Snapshot, member: Member) -> bool:
    return keys.is_vouched_for(snapshot.root, member) or member.key in keys.own_keys()


def add_member(snapshot: Snapshot, member: Member, job: Job) -> list[str]:
    """Also seals the role's decisions for them. Returns what came of that, in words."""
    if not re.fullmatch(r"[\w-]+", member.role):
        raise StemmaError(
            f"`{member.role}` is no name for a role.", fix="Use letters, digits and -."
        )
    member = Member(member.role, one_line(member.name), str(keys.recipient(member.key.strip())))
    roles, known = roles_of(snapshot, job), journal(snapshot, job)
    if all(other.key != member.key for other in roles.of(member.role)):
        event = _append(snapshot, JOINED, member, roles.events(LEFT, member.role, member.key))
        known = known._replace(events=(*known.events, event))
    keys.vouch_for(snapshot.root, member)
    return _catch_up(snapshot, known, {member.role})


def accept_members(snapshot: Snapshot, job: Job) -> tuple[list[Member], list[str]]:
    """Vouch for those whom others added, and seal for each member what they lack."""
    keys.age()
    members = roles_of(snapshot, job).members
    new = [member for member in members if not is_accepted(snapshot, member)]
    for member in new:
        keys.vouch_for(snapshot.root, member)
    own = {member.role for member in members if member.key in keys.own_keys()}
    return new, _catch_up(snapshot, journal(snapshot, job), own)


def remove_member(snapshot: Snapshot, role: str, name: str, job: Job) -> list[Member]:
    """By name or by key. What was sealed for them so far stays open to them."""
    roles = roles_of(snapshot, job)
    leaving = [member for member in roles.of(role) if name in (member.name, member.key)]
    if not leaving:
        raise StemmaError(f"{name} is not in {role}.", fix="`stemma roles list` shows who is.")
    if leaving == roles.of(role):
        raise StemmaError(
            f"{name} is the last member of {role}, whose decisions nobody could then change.",
            fix="Add another member first.",
        )
    for member in leaving:
        _append(snapshot, LEFT, member, roles.events(JOINED, role, member.key))
        keys.withdraw_from(snapshot.root, member)
    return leaving


def _append(
    snapshot: Snapshot, kind: events.Kind, member: Member, after: tuple[str, ...]
) -> events.Event:
    fields = Membership(*member, user_name(snapshot.repository), events.now(), after)
    return events.append(snapshot.root, snapshot.repository, kind, msgspec.to_builtins(fields))


def _catch_up(snapshot: Snapshot, known: events.Journal, wanted: set[str]) -> list[str]:
    roles, told = Roles(known), []
    for decision in open_boxes(known, keys.own_identities()).decisions:
        if wanted.isdisjoint(decision.roles):
            continue
        if not decision.boxes:
            told.append(f"You cannot open {decision.id}. A member must run `stemma roles accept`.")
        elif not all(decision.is_known_to(member.key) for member in roles.of(*decision.roles)):
            try:
                write_box(snapshot, roles, decision)
                told.append(f"Sealed {decision.id} for the new members.")
            except StemmaError as error:
                told.append(f"{decision.id}: {error.message}\n{error.fix}")
    return told
