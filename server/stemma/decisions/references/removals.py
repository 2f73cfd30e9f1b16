"""Every name that a Python file once defined and then lost.

Asking history about each name in each comment would take minutes, and almost none of them was
ever defined here. One pass over the main line's diffs says which few to ask about.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from stemma.core.job import Job
from stemma.core.workers import Workers, batched
from stemma.git.grep import python_lines
from stemma.git.patches import Step, mainline, python_patches
from stemma.git.repository import Repository
from stemma.store.cache import Cache
from stemma.syntax.outline import definitions_in
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_BATCH = 400
_NAME = rb"([A-Za-z_\x80-\xff][\w\x80-\xff]*)"
_DEFINES = rb"(?:[ \t]*(?:async )?(?:def|class) +%b|(?: {4}|\t)?%b(?: *: [^=\n]+)? += )" % (
    _NAME,
    _NAME,
)
_MAY_DEFINE = (
    r"^[[:space:]]*(async def|def|class) |^(    |[[:cntrl:]])?[A-Za-z_][A-Za-z0-9_]*(:.*)? = "
)
_DEFINITION = re.compile(_DEFINES)

_Lost = list[tuple[bytes, list[str]]]
"""For each file, its path and the names that it lost."""


class Removal(NamedTuple):
    path: str
    before: str
    """The last commit in which the file had the name."""
    after: str | None
    """The next commit on the main line. None for HEAD's names, which the work tree may lack."""


Removals = Mapping[str, Sequence[Removal]]
"""By name, newest first."""


def read_removals(
    repository: Repository, head: str, cache: Cache, workers: Workers, job: Job
) -> Removals:
    found: dict[str, list[Removal]] = defaultdict(list)
    lines = python_lines(repository, head, _MAY_DEFINE)
    for name, path in dict.fromkeys((n, p) for p, line in lines if (n := _name_on(line))):
        found[name].append(Removal(path, head, None))
    steps = mainline(repository, head)
    stored = cache.get_many("removals", map(_key, steps))
    missing = [step for step in steps if _key(step) not in stored]
    batches = [(repository, batch) for batch in batched(missing, _BATCH)]
    for lost in (workers if len(batches) > 2 else Workers()).map(_lost_in, batches, job):
        cache.put_many("removals", lost)
        stored |= lost
        job.report("Reading history", len(stored), len(steps))
    for step in steps:
        for raw_path, names in msgspec.msgpack.decode(stored[_key(step)], type=_Lost):
            removal = Removal(raw_path.decode("utf-8", "surrogateescape"), *step)
            for name in names:
                found[name].append(removal)
    return dict(found)


def public_names(source: Source) -> dict[str, str]:
    """The kind of each qualname that text could refer to: nothing local to a function."""
    root = parse_tolerantly(source)
    kinds, bodies = {"": "module"}, [("", root)]
    for definition, node in definitions_in(root):
        if kinds.get(definition.qualname.rpartition(".")[0]) in ("module", "class"):
            kinds[definition.qualname] = definition.kind
            inner = node.child_by_field_name("definition") or node
            if definition.kind == "class" and (body := inner.child_by_field_name("body")):
                bodies.append((f"{definition.qualname}.", body))
    for owner, body in bodies:
        statements = (s.named_children[0] for s in body.named_children if s.named_child_count)
        for statement in statements:
            target = statement.child_by_field_name("left")
            if statement.type == "assignment" and target and target.type == "identifier":
                kinds.setdefault(owner + text_of(target), "variable")
    return kinds


def _lost_in(batch: tuple[Repository, Sequence[Step]]) -> dict[str, bytes]:
    repository, steps = batch
    lost: dict[str, _Lost] = {step.after: [] for step in steps}
    for patch in python_patches(repository, steps):
        if (names := _names(patch.removed)) and (names := names - _names(patch.added)):
            lost[patch.after].append((patch.path.encode("utf-8", "surrogateescape"), sorted(names)))
    return {_key(step): msgspec.msgpack.encode(lost[step.after]) for step in steps}


def _names(text: bytes) -> set[str]:
    return set(filter(None, map(_name_on, text.splitlines())))


def _name_on(line: bytes) -> str:
    found = _DEFINITION.match(line)
    return (found[1] or found[2]).decode(errors="replace") if found else ""


def _key(step: Step) -> str:
    return f"{step.before}..{step.after}"
