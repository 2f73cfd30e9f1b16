"""Base classes, the order in which they are searched, and subclasses."""

from typing import NamedTuple

from stemma.graph.facts import model
from stemma.graph.facts.model import Ref
from stemma.graph.inference import names
from stemma.graph.inference.layout import parent_of
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Class, Module, Outside

_MOST_STEPS = 200
_MOST_ANCESTORS = 60
_ADD_NO_METHODS = ("object", "ABC", "Generic", "Protocol")
_FEW_RELATIVES = 16

Static = Class | Module | Outside


class Lineage(NamedTuple):
    order: tuple[Class, ...]
    """The method resolution order, as far as it lies in the workspace."""
    has_outside_base: bool
    is_protocol: bool


@lookup
def lineage(program: Program, path: str, qualname: str) -> Lineage:
    own = Class(path, qualname)

    def outside_bases(cls: Class) -> list[str]:
        bases = _bases(program, cls)
        return [base.name.rpartition(".")[2] for base in bases if isinstance(base, Outside)]

    order = tuple(_linearise(program, own, {}))
    is_open = any(name not in _ADD_NO_METHODS for cls in order for name in outside_bases(cls))
    return Lineage(order, is_open, "Protocol" in outside_bases(own))


def definer(program: Program, order: tuple[Class, ...], name: str) -> Class | None:
    """The first of the classes whose body binds a name."""
    return next((cls for cls in order if binds(program, cls, name)), None)


def binds(program: Program, cls: Class, name: str) -> bool:
    qualname = f"{cls.qualname}.{name}"
    return qualname in program.about(cls.path, qualname).bindings


def member_key(name: str) -> str:
    """Under it flow the classes that have such an attribute."""
    return f".{name}"


def owners_of(program: Program, name: str) -> list[Class]:
    return [cls for cls in program.contributed(member_key(name)) if isinstance(cls, Class)]


def kin_key(relation: str, path: str, qualname: str) -> str:
    """Under `below` flow the classes that some subclass searches before this one.

    Under `beside` flow those that it searches after, other than this one's own bases.
    """
    return f"{relation} {path}:{qualname}"


@lookup
def kin(program: Program, relation: str, path: str, qualname: str) -> frozenset[Class]:
    found = program.contributed(kin_key(relation, path, qualname))
    return frozenset(cls for cls in found if isinstance(cls, Class))


def having(program: Program, classes: frozenset[Class], name: str) -> frozenset[Class]:
    """At least those of the classes that have an attribute. Many are sifted without opening."""
    if len(classes) <= _FEW_RELATIVES:
        return classes
    return classes & program.contributed(member_key(name), {cls.path for cls in classes})


@lookup
def implementers(program: Program, path: str, qualname: str, name: str) -> frozenset[Class]:
    """The classes that define one method of a protocol, and have all of its others."""
    wanted = []
    for cls in lineage(program, path, qualname).order:
        for member in program.about(cls.path, cls.qualname).classes[cls.qualname].members:
            method = f"{cls.qualname}.{member}"
            if method in program.about(cls.path, method).functions:
                wanted.append(member)
    if name not in wanted or all(member.startswith("__") for member in wanted):
        return frozenset()
    found = set()
    for cls in owners_of(program, name):
        order, _, is_protocol = lineage(program, cls.path, cls.qualname)
        if not is_protocol and all(definer(program, order, member) for member in wanted):
            found.add(cls)
    return frozenset(found)


@lookup
def _bases(program: Program, cls: Class) -> tuple[Static, ...]:
    reader = _StaticReader(program)
    refs = program.about(cls.path, cls.qualname).classes[cls.qualname].bases
    return tuple(dict.fromkeys(base for ref in refs for base in reader.read(cls.path, ref)))


def _linearise(program: Program, cls: Class, orders: dict[Class, list[Class]]) -> list[Class]:
    if cls not in orders:
        orders[cls] = [cls]  # What a class that inherits from itself gets.
        if len(orders) <= _MOST_ANCESTORS:
            parents = [base for base in _bases(program, cls) if isinstance(base, Class)]
            merged = _merge([*[_linearise(program, base, orders) for base in parents], parents])
            orders[cls] = [cls, *(other for other in merged if other != cls)]
    return orders[cls]


def _merge(orders: list[list[Class]]) -> list[Class]:
    """C3 linearisation. Where Python would refuse the bases, the leftmost wins."""
    if len(orders) <= 2:
        return orders[0]
    merged = []
    while orders := [order for order in orders if order]:
        free = (order[0] for order in orders if all(order[0] not in rest[1:] for rest in orders))
        merged.append(head := next(free, orders[0][0]))
        orders = [[cls for cls in order if cls != head] for order in orders]
    return merged


class _StaticReader:
    """Evaluates just enough for a base class, which must not depend on any class's bases."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._steps = 0

    def read(self, path: str, ref: Ref) -> list[Static]:
        program = self._program
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return []
        match program.nodes(path)[ref]:
            case model.Defined(qualname):
                is_class = qualname in program.about(path, qualname).classes
                return [Class(path, qualname)] if is_class else []
            case model.Global(name):
                return self._follow(names.global_origin(program, path, name))
            case model.Import() as node:
                return self._follow(names.import_origin(program, parent_of(path), node))
            case model.Attribute(owner, name):
                return [found for o in self.read(path, owner) for found in self._member(o, name)]
            case model.Decorate(_, inner) | model.Index(inner) | model.Declared(_, inner):
                return self.read(path, inner)
            case model.Either(options):
                return [found for option in options for found in self.read(path, option)]
            case model.Call(callee, arguments):
                # A factory of classes most likely derives from the classes that it is given.
                maker = program.nodes(path)[callee]
                parts = (maker.owner, *arguments) if type(maker) is model.Attribute else arguments
                given = [found for part in parts for found in self.read(path, part)]
                return [*(cls for cls in given if isinstance(cls, Class)), Outside("")]
        return []

    def _member(self, owner: Static, name: str) -> list[Static]:
        if isinstance(owner, Outside):
            return [Outside(f"{owner.name}.{name}")]
        if isinstance(owner, Module):
            return self._follow(names.module_origin(self._program, owner.location, name))
        if binds(self._program, owner, name):
            return self._follow(names.Binding(owner.path, f"{owner.qualname}.{name}"))
        return []

    def _follow(self, origin: names.Origin | None) -> list[Static]:
        if isinstance(origin, names.Binding):
            facts = self._program.about(origin.path, origin.qualname)
            return self.read(origin.path, facts.bindings[origin.qualname])
        return [origin or Outside("")]
