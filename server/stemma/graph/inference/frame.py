"""Evaluating the expressions of one file."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from stemma.graph.facts import model
from stemma.graph.facts.model import Ref
from stemma.graph.inference import builtin_calls, calls, library, names, narrowing
from stemma.graph.inference import values as v
from stemma.graph.inference.arguments import concrete
from stemma.graph.inference.fixtures import fixture_for
from stemma.graph.inference.layout import parent_of
from stemma.graph.inference.members import matching, members, special_methods
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import MOST_VALUES, NONE, OPAQUE, UNKNOWN, Values, one, union

_TAKE_A_DEFAULT = ("get", "pop", "setdefault")
_KEEP_THE_TYPE = ("__or__", "__ior__", "__add__", "__iadd__", "__sub__", "__and__")
_NOT_IN_PLACE = ("__int__", "__invert__", "__iter__")


def evaluate(program: Program, path: str, ref: Ref) -> Values:
    return Frame(program, path).value(ref)


class Frame:
    """Has a method for each type of node. It serves one question, so its fuel never varies."""

    __slots__ = ("_known", "getters", "nodes", "path", "program")

    def __init__(self, program: Program, path: str) -> None:
        self.program, self.path, self.nodes = program, path, program.nodes(path)
        self._known: dict[Ref, Values] = {model.NOTHING: NONE, model.LITERAL: OPAQUE}
        self.getters: dict[model.Attribute, list[v.Function]] = {}
        """What ran when an attribute was evaluated."""

    def value(self, ref: Ref) -> Values:
        values = self._known.get(ref)
        if values is None:
            node = self.nodes[ref]
            values = _EVALUATORS[type(node)](self, node)
            values = self._known[ref] = values if len(values) <= MOST_VALUES else UNKNOWN
        return values

    def concrete(self, ref: Ref) -> Values:
        return concrete(self.program, self.value(ref))

    def operators(self, node: model.Operation) -> list[v.Function]:
        """The special methods that an operation calls."""
        program, name, operand = self.program, node.method, self.concrete(node.operand)
        found = special_methods(program, operand, name)
        if not found and name.startswith("__i") and name not in _NOT_IN_PLACE:
            found = special_methods(program, operand, name := f"__{name[3:]}")
        if not found and node.other:
            found = special_methods(program, self.concrete(node.other), f"__r{name[2:]}")
        return found

    def _number(self, node: model.Number) -> Values:
        return OPAQUE

    def _pattern(self, node: model.Pattern) -> Values:
        return one(v.Text(node.prefix, node.suffix))

    def _global(self, node: model.Global) -> Values:
        origin = names.global_origin(self.program, self.path, node.name)
        return names.values_of(self.program, origin)

    def _import(self, node: model.Import) -> Values:
        origin = names.import_origin(self.program, parent_of(self.path), node)
        return names.values_of(self.program, origin)

    def _defined(self, node: model.Defined) -> Values:
        facts = self.program.about(self.path, node.qualname)
        if node.qualname in facts.classes:
            return one(v.Class(self.path, node.qualname))
        return one(v.Function(self.path, node.qualname, facts.functions[node.qualname].role))

    def _parameter(self, node: model.Parameter) -> Values:
        if fixture := fixture_for(self.program, self.path, node.function, node.name):
            made = calls.results(self.program, [fixture])
            yielding = frozenset(value for value in made if isinstance(value, v.Generator))
            return made - yielding | calls.elements(self.program, yielding)
        return one(v.Argument(self.path, node.function, node.name))

    def _receiver(self, node: model.Receiver) -> Values:
        return one((v.Class if node.is_class else v.Instance)(self.path, node.owner, "self"))

    def _super(self, node: model.Super) -> Values:
        receivers = self.value(node.receiver)
        return frozenset(v.Parent(r) for r in receivers if isinstance(r, v.Instance | v.Class))

    def _attribute(self, node: model.Attribute) -> Values:
        program, owners, name = self.program, self.concrete(node.owner), node.name
        if len(owners) == 1:
            (owner,) = owners
            found = members(program, owner, name)
        else:
            found = union([members(program, owner, name) for owner in owners])
        if v.Getter not in map(type, found):
            return found
        getters = self.getters[node] = [m.function for m in found if type(m) is v.Getter]
        return calls.results(program, getters).union([m for m in found if type(m) is not v.Getter])

    def _store(self, node: model.Store) -> Values:
        return NONE

    def _dispatch(self, node: model.Dispatch) -> Values:
        patterns = [value for value in self.concrete(node.name) if isinstance(value, v.Text)]
        owners = [o for o in self.concrete(node.owner) if isinstance(o, v.Instance | v.Class)]
        return union([matching(self.program, o, p) for o in owners for p in patterns]) or UNKNOWN

    def _call(self, node: model.Call) -> Values:
        program, spelled = self.program, self.nodes[node.callee]
        is_named = type(spelled) is model.Attribute or type(spelled) in model.NAMES
        found: list[v.AnyValue] = []
        for callee in self.concrete(node.callee):
            if type(callee) is v.Class:
                found.append(v.Instance(callee.path, callee.qualname, callee.extent, callee.of))
            elif type(callee) is v.Function or type(callee) is v.Instance:
                for function in calls.run_by(program, callee):
                    if not (is_named or function.via):
                        function = replace(function, via="value")  # Its generator is no surer.
                    found += calls.result_of(program, function, node, self.value)
            elif type(callee) is v.Outside:
                found += builtin_calls.result(program, callee.name, node, self.value)
            elif type(callee) is v.Returning:
                found += callee.result
            else:
                found += (callee,) if type(callee) in (v.Opaque, v.Foreign) else UNKNOWN
        if type(spelled) is model.Attribute and spelled.name in _TAKE_A_DEFAULT:
            for default in node.arguments[1:2]:
                found += self.value(default)
        return frozenset(found)

    def _decorate(self, node: model.Decorate) -> Values:
        """The name still stands for the definition, and also for what wraps it."""
        found = self.value(node.target)
        if v.Class in map(type, found):
            return found
        for made in self._call(model.Call(node.decorator, (node.target,))) - found:
            if isinstance(made, v.Function):
                found |= {replace(made, via="wrapper")}
            elif isinstance(made, v.Instance):
                found |= {made}
        return found

    def _index(self, node: model.Index) -> Values:
        program, index, found = self.program, self.nodes[node.index], NONE
        for owner in self.concrete(node.owner):
            if type(owner) is v.Container:
                found |= owner.items
            elif type(owner) is v.Row:
                size = len(owner.items)
                place = int(index.text) if type(index) is model.Number else size
                found |= owner.items[place] if -size <= place < size else union(owner.items)
            elif type(owner) is v.Outside:
                refs = index.items if type(index) is model.Tuple else (node.index,)
                found |= library.subscripted(owner, [self.value(ref) for ref in refs])
            elif type(owner) is v.Class:
                found |= {library.parameterised(owner, self.value(node.index))}
            elif type(owner) in (v.TypeForm, v.Opaque, v.Foreign):
                found |= {owner}
            elif type(owner) is v.Unknown:
                found |= UNKNOWN
            elif getters := special_methods(program, one(owner), "__getitem__"):
                found |= calls.results(program, getters)
            else:
                found |= calls.elements(program, one(owner)) or UNKNOWN
        return found

    def _operation(self, node: model.Operation) -> Values:
        if methods := self.operators(node):
            return calls.results(self.program, methods)
        if node.method in _KEEP_THE_TYPE:
            return self.value(node.operand) | self.value(node.other)
        return OPAQUE

    def _element(self, node: model.Element) -> Values:
        return calls.elements(self.program, self.value(node.iterable), node.is_async)

    def _entered(self, node: model.Entered) -> Values:
        program, found = self.program, NONE
        for manager in self.concrete(node.manager):
            name = "__aenter__" if node.is_async else "__enter__"
            if isinstance(manager, v.Generator | v.Container):
                found |= calls.elements(program, one(manager))
            else:
                entered = calls.results(program, special_methods(program, one(manager), name))
                found |= entered or {manager}
        return found

    def _either(self, node: model.Either) -> Values:
        return NONE.union(*map(self.value, node.options))

    def _display(self, node: model.Display) -> Values:
        keys = None if node.keys is None else self.value(node.keys)
        return v.container(self.value(node.items), keys)

    def _tuple(self, node: model.Tuple) -> Values:
        return v.row(*map(self.value, node.items))

    def _lambda(self, node: model.Lambda) -> Values:
        return v.returning(self.value(node.result))

    def _declared(self, node: model.Declared) -> Values:
        annotation = self.value(node.annotation)
        return calls.declared(self.program, annotation, lambda: self.value(node.value))

    def _narrowed(self, node: model.Narrowed) -> Values:
        program, tested = self.program, self.value(node.classes)
        if not node.holds:
            return narrowing.failing(program, tested, self.value(node.value))
        return calls.declared(
            program, tested, lambda: narrowing.passing(program, tested, self.value(node.value))
        )


_EVALUATORS: dict[type, Callable[[Frame, Any], Values]] = {
    kind: getattr(Frame, f"_{kind.__name__.lower()}")
    for kind in model.Node.__subclasses__()
    if kind not in (model.Nothing, model.Literal)
}
