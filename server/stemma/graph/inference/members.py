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
    if type(owner) is Instance or type(owner) is Class:
        return _class_members(program, owner, name)
    if type(owner) is Module:
        return _module_members(program, owner.location, name)
    if type(owner) is Parent:
        return _inherited(program, owner.receiver, name)
    return library.member(owner, name)


def special_methods(program: Program, owners: Values, name: str) -> list[Function]:
    """The methods that syntax calls on some objects."""
    found: list[Function] = []
    for owner in owners:
        if type(owner) is Instance:
            methods = functions_in(_class_members(program, owner, name))
            if name in _FALLBACKS and all(method.via for method in methods):
                methods += functions_in(_class_members(program, owner, _FALLBACKS[name]))
            found += methods
    return found


def getters_of(program: Program, owners: Values, name: str) -> list[Function]:
    found = union([members(program, owner, name) for owner in owners])
    return [member.function for member in found if type(member) is Getter]


def functions_in(values: Values) -> list[Function]:
    return [value for value in values if type(value) is Function] if values else []


@inference
def matching(program: Program, owner: Instance | Class, pattern: Text) -> Values:
    """The methods that `getattr(owner, prefix + anything + suffix)` may give."""
    related = set(classes.lineage(program, owner.path, owner.qualname).order)
    if owner.extent != "exact":
        related |= classes.kin(program, "below", owner.path, owner.qualname)
    wanted = {
        name
        for cls in related
        for name in classes.body_of(program, cls).members
        if name.startswith(pattern.prefix) and name.endswith(pattern.suffix) and name[:2] != "__"
    }
    found = union([_class_members(program, owner, name) for name in wanted])
    return frozenset(replace(method, via="dispatch") for method in functions_in(found))


def field_key(cls: Class | Instance, name: str) -> str:
    """Under it flows what code outside a class stores in its attribute."""
    return f"field {cls.path}:{cls.qualname}.{name}"


@inference
def _module_members(program: Program, location: str, name: str) -> Values:
    if origin := names.module_origin(program, location, name):
        return names.values_of(program, origin)
    hook = names.module_origin(program, location, "__getattr__")
    return _getters(names.values_of(program, hook)) or UNKNOWN


@inference
def _class_members(program: Program, owner: Instance | Class, name: str) -> Values:
    if name == "__class__":
        return one(Class(owner.path, owner.qualname, owner.extent))
    lineage = classes.lineage(program, owner.path, owner.qualname)
    home = lineage.definer(name)
    found = _in_body(program, home, owner, name, "") if home else NONE
    is_special = name[:2] == "__" == name[-2:]
    if not is_special and Getter not in map(type, found):
        for body in lineage.bodies:
            if name in body.fields or name in body.given:
                found |= _stored(program, body, name)
    if owner.extent != "exact" and program.has_flows:
        found |= _in_relatives(program, owner, name, is_inherited=bool(found))
        if lineage.is_protocol:
            for cls in classes.implementers(program, owner.path, owner.qualname, name):
                found |= _in_body(program, cls, owner, name, "protocol")
    if found or home or name[:2] == "__":
        return found
    if type(owner) is Instance and (home := lineage.definer("__getattr__")):
        return _getters(_in_body(program, home, owner, "__getattr__", ""))
    return OPAQUE if lineage.outside else UNKNOWN


def _in_relatives(
    program: Program, owner: Instance | Class, name: str, is_inherited: bool
) -> Values:
    """Overrides; and for a name that the class lacks, whatever its subclasses have."""
    relatives = classes.kin(program, "below", owner.path, owner.qualname)
    if not is_inherited:
        relatives |= classes.kin(program, "beside", owner.path, owner.qualname)
    found = NONE
    for body in classes.bodies_with(program, relatives, name) if relatives else ():
        if name in body.members:
            found |= _in_body(program, body.cls, owner, name, "override")
        if not is_inherited:
            found |= _stored(program, body, name)
    return found


@inference
def _inherited(program: Program, receiver: Instance | Class, name: str) -> Values:
    if home := classes.lineage(program, receiver.path, receiver.qualname).definer(name, 1):
        return _in_body(program, home, receiver, name, "")
    if name == "__new__":
        return library.creates(receiver)
    beside = classes.kin(program, "beside", receiver.path, receiver.qualname)
    homes = [b.cls for b in classes.bodies_with(program, beside, name) if name in b.members]
    return union([_in_body(program, cls, receiver, name, "override") for cls in homes]) or OPAQUE


def _in_body(program: Program, home: Class, owner: Instance | Class, name: str, via: str) -> Values:
    """What a class's body binds to a name, as it looks through an instance or a class."""
    if via:
        owner = type(owner)(home.path, home.qualname, "declared")
    found: list[AnyValue] = []
    for value in names.bound(program, home.path, f"{home.qualname}.{name}"):
        if type(value) is Function and value.receiver is None:
            found.append(_bind(value, owner, via))
        elif type(value) is Instance and name != "__get__" and _is_descriptor(program, value):
            found += _getters(_class_members(program, value, "__get__"))
        else:
            found.append(value)
    return frozenset(found)


def _is_descriptor(program: Program, value: Instance) -> bool:
    lineage = classes.lineage(program, value.path, value.qualname)
    return value.extent == "exact" and lineage.definer("__get__") is not None


def _bind(function: Function, owner: Instance | Class, via: str) -> Function | Getter:
    receiver: Instance | Class | None = owner
    if function.role == "classmethod":
        receiver = Class(owner.path, owner.qualname, owner.extent)
    elif type(owner) is Class or (function.role == "function" and not function.via):
        receiver = None
    via = via or function.via
    method = Function(function.path, function.qualname, function.role, receiver, via)
    return Getter(method) if function.role == "property" else method


def _stored(program: Program, body: classes.Body, name: str) -> Values:
    cls = body.cls
    found = program.contributed(field_key(cls, name)) if name in body.given else NONE
    if name in body.fields:
        found |= _field(program, cls.path, f"{cls.qualname}.{name}")
    return found


@inference
def _field(program: Program, path: str, qualname: str) -> Values:
    return program.evaluate(path, program.about(path, qualname).fields[qualname]) or UNKNOWN


def _getters(values: Values) -> Values:
    return frozenset(map(Getter, functions_in(values)))
