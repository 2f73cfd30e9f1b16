"""What an attribute may be: through bases, overrides, protocols and stores."""

from msgspec.structs import replace

from stemma.graph.inference import classes, library, names
from stemma.graph.inference.program import Program, inference
from stemma.graph.inference.values import (
    NONE,
    OPAQUE,
    UNKNOWN,
    AnyValue,
    Class,
    Function,
    Getter,
    Instance,
    Module,
    Parent,
    Text,
    Values,
    one,
    union,
)

_FALLBACKS = {"__bool__": "__len__", "__ne__": "__eq__", "__str__": "__repr__"}


def members(program: Program, owner: AnyValue, name: str) -> Values:
    """Properties are not read yet: they come as getters."""
    if isinstance(owner, Instance | Class):
        return _class_members(program, owner, name)
    if isinstance(owner, Module):
        if origin := names.module_origin(program, owner.location, name):
            return names.values_of(program, origin)
        hook = names.module_origin(program, owner.location, "__getattr__")
        return _getters(names.values_of(program, hook)) or UNKNOWN
    if isinstance(owner, Parent):
        return _inherited(program, owner.receiver, name)
    return library.member(owner, name)


def special_methods(program: Program, owners: Values, name: str) -> list[Function]:
    """The methods that syntax calls on some objects."""
    found: list[Function] = []
    for owner in owners:
        if isinstance(owner, Instance):
            methods = functions_in(_class_members(program, owner, name))
            if name in _FALLBACKS and all(method.via for method in methods):
                methods += functions_in(_class_members(program, owner, _FALLBACKS[name]))
            found += methods
    return found


def functions_in(values: Values) -> list[Function]:
    return [value for value in values if isinstance(value, Function)]


@inference
def matching(program: Program, owner: Instance | Class, pattern: Text) -> Values:
    """The methods that `getattr(owner, prefix + anything + suffix)` may give."""
    related = set(classes.lineage(program, owner.path, owner.qualname).order)
    if owner.extent != "exact":
        related |= classes.kin(program, "below", owner.path, owner.qualname)
    wanted = {
        name
        for cls in related
        for name in program.about(cls.path, cls.qualname).classes[cls.qualname].members
        if name.startswith(pattern.prefix) and name.endswith(pattern.suffix) and name[:2] != "__"
    }
    found = union([_class_members(program, owner, name) for name in wanted])
    return frozenset(replace(method, via="dispatch") for method in functions_in(found))


def field_key(cls: Class | Instance, name: str) -> str:
    """Under it flows what code outside a class stores in its attribute."""
    return f"field {cls.path}:{cls.qualname}.{name}"


@inference
def _class_members(program: Program, owner: Instance | Class, name: str) -> Values:
    if name == "__class__":
        return one(Class(owner.path, owner.qualname, owner.extent))
    order, has_outside_base, is_protocol = classes.lineage(program, owner.path, owner.qualname)
    home = classes.definer(program, order, name)
    found = _in_body(program, home, owner, name, "") if home else NONE
    is_method = any(isinstance(value, Function | Getter) for value in found)
    if name[:2] != "__" or name[-2:] != "__":
        stored = union([_stored(program, cls, name) for cls in order])
        found |= NONE if any(isinstance(value, Getter) for value in found) else stored
    if owner.extent != "exact":
        relatives = classes.kin(program, "below", owner.path, owner.qualname)
        if not found:
            relatives |= classes.kin(program, "beside", owner.path, owner.qualname)
        wants_fields = not found
        for cls in classes.having(program, relatives, name):
            if classes.binds(program, cls, name):
                found |= _in_body(program, cls, owner, name, "override")
            if wants_fields and not is_method:
                found |= _stored(program, cls, name)
        if is_protocol:
            for cls in classes.implementers(program, owner.path, owner.qualname, name):
                found |= _in_body(program, cls, owner, name, "protocol")
    if found or home or name[:2] == "__":
        return found
    if isinstance(owner, Instance) and (home := classes.definer(program, order, "__getattr__")):
        return _getters(_in_body(program, home, owner, "__getattr__", ""))
    return OPAQUE if has_outside_base else UNKNOWN


@inference
def _inherited(program: Program, receiver: Instance | Class, name: str) -> Values:
    order = classes.lineage(program, receiver.path, receiver.qualname).order
    if home := classes.definer(program, order[1:], name):
        return _in_body(program, home, receiver, name, "")
    if name == "__new__":
        return library.creates(receiver)
    beside = classes.kin(program, "beside", receiver.path, receiver.qualname)
    homes = [c for c in classes.having(program, beside, name) if classes.binds(program, c, name)]
    return union([_in_body(program, c, receiver, name, "override") for c in homes]) or OPAQUE


def _in_body(program: Program, home: Class, owner: Instance | Class, name: str, via: str) -> Values:
    """What a class's body binds to a name, as it looks through an instance or a class."""
    if via:
        owner = type(owner)(home.path, home.qualname, "declared")
    found: set[AnyValue] = set()
    for value in names.bound(program, home.path, f"{home.qualname}.{name}"):
        if isinstance(value, Function) and value.receiver is None:
            found.add(_bind(value, owner, via))
        elif isinstance(value, Instance) and value.extent == "exact" and name != "__get__":
            order = classes.lineage(program, value.path, value.qualname).order
            is_descriptor = classes.definer(program, order, "__get__")
            found |= _getters(members(program, value, "__get__")) if is_descriptor else {value}
        else:
            found.add(value)
    return frozenset(found)


def _bind(function: Function, owner: Instance | Class, via: str) -> Function | Getter:
    receiver: Instance | Class | None = owner
    if function.role == "classmethod":
        receiver = Class(owner.path, owner.qualname, owner.extent)
    elif isinstance(owner, Class) or (function.role == "function" and not function.via):
        receiver = None
    via = via or function.via
    method = Function(function.path, function.qualname, function.role, receiver, via)
    return Getter(method) if function.role == "property" else method


def _stored(program: Program, cls: Class, name: str) -> Values:
    qualname = f"{cls.qualname}.{name}"
    elsewhere = program.contributed(field_key(cls, name))
    if qualname not in program.about(cls.path, qualname).fields:
        return elsewhere
    return _field(program, cls.path, qualname) | elsewhere


@inference
def _field(program: Program, path: str, qualname: str) -> Values:
    return program.evaluate(path, program.about(path, qualname).fields[qualname]) or UNKNOWN


def _getters(values: Values) -> Values:
    return frozenset(map(Getter, functions_in(values)))
