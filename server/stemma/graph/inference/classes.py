"""A class among its relatives: which of them has an attribute."""

from msgspec import Struct

from stemma.graph.inference.bases import bases_of, search_order
from stemma.graph.inference.library import is_third_party
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Class, Text

_ADD_NO_METHODS = ("object", "ABC", "Generic", "Protocol")
_FEW_RELATIVES = 16
_NO_NAMES: frozenset[str] = frozenset()


class Body(Struct, frozen=True, gc=False):
    """The names of one class, without those that it inherits."""

    cls: Class
    members: frozenset[str]
    fields: frozenset[str]
    """Those that its methods store on `self`."""
    given: frozenset[str]
    """Those that other code stores in it."""


class Lineage(Struct, frozen=True, gc=False):
    bodies: tuple[Body, ...]
    """In method resolution order, as far as that lies in the workspace."""
    outside: tuple[str, ...]
    """The other ancestors, if they may add methods."""
    is_parameterised: bool
    """Whether any of the classes has a base such as `Registry[Item]`."""
    is_protocol: bool = False

    @property
    def order(self) -> list[Class]:
        return [body.cls for body in self.bodies]

    @property
    def has_third_party_base(self) -> bool:
        return any(map(is_third_party, self.outside))

    def definer(self, name: str, start: int = 0) -> Class | None:
        """The first of the classes whose body binds a name."""
        for body in self.bodies[start:]:
            if name in body.members:
                return body.cls
        return None


@lookup
def lineage(program: Program, path: str, qualname: str) -> Lineage:
    own, bases = body_of(program, Class(path, qualname)), bases_of(program, path, qualname)
    inherited = _inherited(program, bases.inside)
    bodies, outside = (own, *inherited.bodies), inherited.outside
    is_parameterised = bases.is_parameterised or inherited.is_parameterised
    if not bases.outside:
        return Lineage(bodies, outside, is_parameterised)
    is_protocol = any(name.endswith(".Protocol") for name in bases.outside)
    return Lineage(
        bodies, (*_adding_methods(bases.outside), *outside), is_parameterised, is_protocol
    )


@lookup
def body_of(program: Program, cls: Class) -> Body:
    facts = program.about(cls.path, cls.qualname).classes[cls.qualname]
    texts = program.contributed(given_key(cls.path, cls.qualname))
    given = frozenset([text.prefix for text in texts if type(text) is Text]) if texts else _NO_NAMES
    fields = frozenset(facts.fields) if facts.fields else _NO_NAMES
    return Body(cls, frozenset(facts.members), fields, given)


def member_key(name: str) -> str:
    """Under it flow the classes that have such an attribute."""
    return f".{name}"


def given_key(path: str, qualname: str) -> str:
    """Under it flow the names that code outside a class stores in it."""
    return f"given {path}:{qualname}"


def kin_key(relation: str, path: str, qualname: str) -> str:
    """Under `below` flow the classes that some subclass searches before this one.

    Under `beside` flow those that it searches after, other than this one's own bases.
    """
    return f"{relation} {path}:{qualname}"


@lookup
def flowing_classes(program: Program, key: str) -> frozenset[Class]:
    return frozenset([cls for cls in program.contributed(key) if type(cls) is Class])


def kin(program: Program, relation: str, path: str, qualname: str) -> frozenset[Class]:
    return flowing_classes(program, kin_key(relation, path, qualname))


def owners_of(program: Program, name: str) -> frozenset[Class]:
    return flowing_classes(program, member_key(name))


def bodies_with(program: Program, classes: frozenset[Class], name: str) -> list[Body]:
    """At least those of the classes that have an attribute. Many are sifted without opening."""
    if len(classes) > _FEW_RELATIVES:
        classes &= owners_of(program, name)
    return [body_of(program, cls) for cls in classes]


@lookup
def implementers(program: Program, path: str, qualname: str, name: str) -> list[Class]:
    """The classes that define one method of a protocol, and have all of its others."""
    wanted = []
    for body in lineage(program, path, qualname).bodies:
        for member in body.members:
            method = f"{body.cls.qualname}.{member}"
            if method in program.about(body.cls.path, method).functions:
                wanted.append(member)
    if name not in wanted or all(member.startswith("__") for member in wanted):
        return []
    found = []
    for cls in owners_of(program, name):
        other = lineage(program, cls.path, cls.qualname)
        if not other.is_protocol and other.definer(name) == cls and all(map(other.definer, wanted)):
            found.append(cls)
    return found


@lookup
def _inherited(program: Program, bases: tuple[Class, ...]) -> Lineage:
    """Many classes have the same bases."""
    order = search_order(program, bases)
    further = [bases_of(program, cls.path, cls.qualname) for cls in order]
    return Lineage(
        bodies=tuple([body_of(program, cls) for cls in order]),
        outside=tuple([name for some in further for name in _adding_methods(some.outside)]),
        is_parameterised=any(some.is_parameterised for some in further),
    )


def _adding_methods(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name.rpartition(".")[2] not in _ADD_NO_METHODS]
