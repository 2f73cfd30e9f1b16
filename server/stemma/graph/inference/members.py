"""What an attribute may be: through bases, overrides, protocols and stores."""

from msgspec.structs import replace

from stemma.graph.inference import classes, library, names
from stemma.graph.inference.program import Program, inference
from stemma.graph.inference.values import (
    FOREIGN,
    NONE,
    OPAQUE,
    TYPE_VARIABLE,
    UNKNOWN,
    AnyValue,
    Class,
    Foreign,
    Function,
    Getter,
    Instance,
    Module,
    Parent,
    Text,
    Values,
    one,
    substituted,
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
    if type(owner) is Foreign:
        return _guessed_members(program, owner.origin, name) if owner.origin else FOREIGN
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


def stray_field_key(name: str) -> str:
    """Under it flows what is stored in an attribute of an unknown object."""
    return f"stray field {name}"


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
    if lineage.is_parameterised and not owner.of:
        owner = replace(owner, of=_type_arguments(program, owner.path, owner.qualname) or None)
    home = lineage.definer(name)
    found = _in_body(program, home, owner, name, "") if home else NONE
    is_special = name[:2] == "__" == name[-2:]
    if not is_special and Getter not in map(type, found):
        for body in lineage.bodies:
            if name in body.fields or name in body.given:
                found |= _stored(program, body, name)
    if owner.extent != "exact" and program.has_flows:
        found |= _in_relatives(program, owner, name, is_inherited=not found <= UNKNOWN)
        if lineage.is_protocol:
            for cls in classes.implementers(program, owner.path, owner.qualname, name):
                found |= _in_body(program, cls, owner, name, "protocol")
    if found or home or name[:2] == "__":
        return substituted(found, owner.of) if owner.of else found
    if type(owner) is Instance and (home := lineage.definer("__getattr__")):
        return _getters(_in_body(program, home, owner, "__getattr__", ""))
    if lineage.has_third_party_base:
        is_class = type(owner) is Class
        return one(Foreign(Class(owner.path, owner.qualname))) if is_class else FOREIGN
    return OPAQUE if lineage.outside else UNKNOWN


@inference
def _type_arguments(program: Program, path: str, qualname: str) -> Values:
    """What a class and its ancestors give their generic bases."""
    bases = [
        base
        for cls in classes.lineage(program, path, qualname).order
        for ref in program.about(cls.path, cls.qualname).classes[cls.qualname].bases
        for base in program.evaluate(cls.path, ref)
    ]
    return union([base.of for base in bases if type(base) is Class and base.of]) - {TYPE_VARIABLE}


@inference
def _guessed_members(program: Program, origin: Class, name: str) -> Values:
    """Whatever comes of `Order.objects` is taken for an order, once it is used as one."""
    found: list[AnyValue] = []
    for member in _class_members(program, Instance(origin.path, origin.qualname, "declared"), name):
        if type(member) is Function:
            found.append(replace(member, via="guess"))
        elif type(member) is Getter and member.function.role == "property":
            found.append(Getter(replace(member.function, via="guess")))
        elif type(member) is Foreign and member.origin:
            found.append(member)
    return frozenset(found or [Foreign(origin)])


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
    """Where a subclass has several bases, `super()` may lead to a class beside this one."""
    home = classes.lineage(program, receiver.path, receiver.qualname).definer(name, 1)
    found = _in_body(program, home, receiver, name, "") if home else NONE
    if not home and name == "__new__":
        return library.creates(receiver)
    beside = classes.kin(program, "beside", receiver.path, receiver.qualname)
    for body in classes.bodies_with(program, beside, name):
        cls = body.cls
        comes_first = not home or home in classes.lineage(program, cls.path, cls.qualname).order
        if name in body.members and comes_first:
            found |= _in_body(program, cls, receiver, name, "override")
    return found if found or home else OPAQUE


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
        receiver = Class(owner.path, owner.qualname, owner.extent, owner.of)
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
    found = program.evaluate(path, program.about(path, qualname).fields[qualname]) or UNKNOWN
    name = qualname.rpartition(".")[2]
    strays = program.contributed(stray_field_key(name))
    return found | strays if strays and len(classes.owners_of(program, name)) == 1 else found


def _getters(values: Values) -> Values:
    return frozenset(map(Getter, functions_in(values)))
