"""Weighing the targets of a site that has several, of which each call takes one."""

from msgspec import Struct

from stemma.graph.inference import classes
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Class
from stemma.graph.model import ALTERNATIVES

_MOST_ALTERNATIVES = 8


class Target(Struct, frozen=True, gc=False):
    path: str
    qualname: str
    kind: str
    is_one_of_many: bool = False


def weighed(program: Program, targets: list[Target]) -> list[Target]:
    """For a site whose object is not `self`."""
    targets = _abstract_marked(program, targets)
    if len(targets) <= _MOST_ALTERNATIVES:
        return targets
    return [Target(t.path, t.qualname, t.kind, t.kind in ALTERNATIVES) for t in targets]


def weighed_on_self(
    program: Program, targets: list[Target], home: Class, method: str
) -> list[Target]:
    """Each subclass runs its own override, unless it has replaced the calling method as well."""
    return [
        target
        for target in _abstract_marked(program, targets)
        if target.kind != "override" or _runs_with(program, home, method, target)
    ]


def extends_key(path: str, qualname: str, method: str) -> str:
    """Under it flows a class that uses its bases' version of a method, as by `super()`."""
    return f"extends {path}:{qualname}.{method}"


def _abstract_marked(program: Program, targets: list[Target]) -> list[Target]:
    """The method that a site names does not run, if it is only there to be overridden."""
    marked = set()
    for target in targets:
        path, qualname = target.path, target.qualname
        is_abstract = _is_abstract(program, path, qualname)
        marked.add(Target(path, qualname, "abstract") if is_abstract else target)
    return list(marked)


@lookup
def _is_abstract(program: Program, path: str, qualname: str) -> bool:
    facts = program.about(path, qualname).functions.get(qualname)
    if facts is None or facts.body != "empty":
        return facts is not None and facts.body == "abstract"
    return classes.lineage(program, path, qualname.rpartition(".")[0]).is_protocol


def _runs_with(program: Program, home: Class, method: str, override: Target) -> bool:
    owner = override.qualname.rpartition(".")[0]
    if owner not in program.about(override.path, owner).classes:
        return True
    # An attribute may hold a method of any other class, and then we don't know whose it is.
    other = Class(override.path, owner)
    if other not in classes.kin(program, "below", home.path, home.qualname):
        return True
    return _runs_on_any(program, home, method, other)


@lookup
def _runs_on_any(program: Program, home: Class, method: str, other: Class) -> bool:
    """Whether a method of `home` runs on any object that is also an `other`."""

    def runs_on(cls: Class) -> bool:
        for body in classes.lineage(program, cls.path, cls.qualname).bodies:
            if body.cls == home:
                return True
            key = extends_key(body.cls.path, body.cls.qualname, method)
            if method in body.members and not program.contributed(key):
                return False
        return False

    if runs_on(other):
        return True
    below = classes.kin(program, "below", other.path, other.qualname)
    return any(map(runs_on, below & classes.kin(program, "below", home.path, home.qualname)))
