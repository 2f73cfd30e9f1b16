"""What a class inherits from, and the order in which that is searched."""

from msgspec import Struct

from stemma.graph.facts import model
from stemma.graph.facts.model import Ref
from stemma.graph.inference import names
from stemma.graph.inference.layout import parent_of
from stemma.graph.inference.program import Program, lookup
from stemma.graph.inference.values import Class, Module, Outside

_MOST_STEPS = 200
_MOST_ANCESTORS = 60

Static = Class | Module | Outside


class Bases(Struct, frozen=True, gc=False):
    inside: tuple[Class, ...]
    outside: tuple[str, ...]
    """Their dotted names, which are empty if we cannot tell."""
    is_parameterised: bool


@lookup
def bases_of(program: Program, path: str, qualname: str) -> Bases:
    reader = _StaticReader(program)
    refs = program.about(path, qualname).classes[qualname].bases
    found = dict.fromkeys([base for ref in refs for base in reader.read(path, ref)])
    inside = [base for base in found if type(base) is Class]
    outside = [base.name for base in found if type(base) is Outside]
    is_subscripted = model.Index in map(type, map(program.nodes(path).__getitem__, refs))
    return Bases(tuple(inside), tuple(outside), is_subscripted and bool(inside))


def search_order(program: Program, bases: tuple[Class, ...]) -> list[Class]:
    """The method resolution order of a class with these bases, after the class itself."""
    orders: dict[Class, list[Class]] = {}

    def after(parents: tuple[Class, ...]) -> list[Class]:
        return _merge([*map(order_of, parents), list(parents)])

    def order_of(cls: Class) -> list[Class]:
        if cls not in orders:
            orders[cls] = [cls]  # What a class that inherits from itself gets.
            if len(orders) <= _MOST_ANCESTORS:
                later = after(bases_of(program, cls.path, cls.qualname).inside)
                orders[cls] = [cls, *(other for other in later if other != cls)]
        return orders[cls]

    return after(bases)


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
            case (
                model.Decorate(_, inner)
                | model.Index(inner)
                | model.Declared(_, inner)
                | model.Narrowed(_, inner)
            ):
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
        qualname = f"{owner.qualname}.{name}"
        if qualname in self._program.about(owner.path, qualname).bindings:
            return self._follow(names.Binding(owner.path, qualname))
        return []

    def _follow(self, origin: names.Origin | None) -> list[Static]:
        if isinstance(origin, names.Binding):
            facts = self._program.about(origin.path, origin.qualname)
            return self.read(origin.path, facts.bindings[origin.qualname])
        return [origin or Outside("")]
