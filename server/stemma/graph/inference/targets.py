"""The second pass over a file: what each of its sites may run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stemma.graph.facts import model
from stemma.graph.facts.model import Ref
from stemma.graph.inference import builtin_calls, calls
from stemma.graph.inference import values as v
from stemma.graph.inference.fixtures import fixture_for
from stemma.graph.inference.frame import Frame
from stemma.graph.inference.guesses import guesses
from stemma.graph.inference.members import members, special_methods
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import Values

_NAMES_ITS_VALUE = (model.Global, model.Import, model.Defined, model.Decorate)
_MAY_BE_A_FUNCTION = (*_NAMES_ITS_VALUE, model.Attribute, model.Either)
_FOREIGN = (v.Opaque, v.Outside, v.Module, v.Text)
_ALTERNATIVES = ("override", "value", "protocol", "callback")
_MOST_ALTERNATIVES = 8


class Target(NamedTuple):
    path: str
    qualname: str
    kind: str
    is_long_shot: bool = False


class Targets:
    def __init__(self, program: Program, path: str) -> None:
        self._program, self._frame = program, Frame(program, path)
        self._known: dict[Ref, set[Target]] = {}

    def at(self, ref: Ref) -> set[Target]:
        found = self._known.get(ref)
        if found is None:
            found = set(self._find(self._frame.nodes[ref]))
            if len(found) > _MOST_ALTERNATIVES and not self._is_on_receiver(ref):
                found = {t._replace(is_long_shot=t.kind in _ALTERNATIVES) for t in found}
            self._known[ref] = found
        return found

    def is_unresolved(self, ref: Ref) -> bool:
        """Whether a node is a call of something that we could only guess at."""
        node = self._frame.nodes[ref]
        return isinstance(node, model.Call) and self._frame.concrete(node.callee) <= v.UNKNOWN

    def _is_on_receiver(self, ref: Ref) -> bool:
        """Each subclass runs its own override of what a method calls on `self`."""
        nodes = self._frame.nodes
        node = nodes[ref]
        node = nodes[node.callee] if isinstance(node, model.Call) else node
        return isinstance(node, model.Attribute) and isinstance(nodes[node.owner], model.Receiver)

    def _find(self, node: model.AnyNode) -> Iterable[Target]:
        program, frame = self._program, self._frame
        match node:
            case model.Call():
                return self._call(node, "call")
            case model.Attribute(owner, name):
                return self._getters(owner, name)
            case model.Operation("raise", operand):
                raised = [value for value in frame.value(operand) if isinstance(value, v.Class)]
                return [target for cls in raised for target in self._construction(cls)]
            case model.Operation():
                return _targets(frame.operators(node), "operator")
            case model.Index(owner):
                return self._special(frame.concrete(owner), "operator", "__getitem__")
            case model.Store(owner, name):
                return self._setters(owner, name)
            case model.Element(iterable, is_async):
                return self._iteration(frame.value(iterable), is_async)
            case model.Entered(manager, is_async):
                names = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
                return self._special(frame.concrete(manager), "context", *names)
            case model.Decorate(decorator):
                return self._call(model.Call(decorator), "decorator")
            case model.Parameter(function, name):
                fixture = fixture_for(program, frame.path, function, name)
                return _targets([fixture] if fixture else [], "fixture")
        return ()

    def _call(self, call: model.Call, kind: str) -> Iterator[Target]:
        program, frame = self._program, self._frame
        spelled, callees = frame.nodes[call.callee], frame.concrete(call.callee)
        name = spelled.name if isinstance(spelled, model.Attribute) else None
        is_ours, passing = False, "callback"
        for callee in callees:
            if isinstance(callee, v.Function):
                is_named = isinstance(spelled, _NAMES_ITS_VALUE) or kind == "decorator"
                is_named = is_named or callee.qualname.rpartition(".")[2] == name
                yield from _targets([callee], kind if is_named else "value")
            elif isinstance(callee, v.Class):
                yield from self._construction(callee)
            elif isinstance(callee, v.Instance):
                yield from _targets(calls.run_by(program, callee), kind)
            else:
                if isinstance(callee, v.Outside):
                    yield from self._built_in(callee.name, call)
                    if callee.name in builtin_calls.NEVER_CALLS_BACK:
                        passing = "reference"
                continue
            is_ours, passing = True, "reference"
        if isinstance(spelled, model.Attribute):
            yield from self._getters(spelled.owner, spelled.name)
            if not is_ours and not any(isinstance(callee, _FOREIGN) for callee in callees):
                yield from _targets(guesses(program, frame.path, spelled.name), "guess")
            if spelled.name in ("join", "extend") and call.arguments and not is_ours:
                yield from self._iteration(frame.value(call.arguments[0]), False)
        for ref in (*call.arguments, *[ref for _, ref in call.keywords]):
            if isinstance(frame.nodes[ref], _MAY_BE_A_FUNCTION):
                for value in frame.value(ref):
                    if isinstance(value, v.Function) and self._is_named(ref, value):
                        yield Target(value.path, value.qualname, passing)

    def _is_named(self, ref: Ref, function: v.Function) -> bool:
        node = self._frame.nodes[ref]
        if isinstance(node, model.Attribute):
            return function.qualname.rpartition(".")[2] == node.name
        return function.via != "wrapper"

    def _construction(self, cls: v.Class) -> Iterator[Target]:
        yield Target(cls.path, cls.qualname, "constructor")
        yield from _targets(calls.run_by(self._program, cls), "constructor")

    def _built_in(self, name: str, call: model.Call) -> Iterator[Target]:
        if call.arguments and (method := builtin_calls.SPECIAL_METHODS.get(name)):
            operand = self._frame.concrete(call.arguments[0])
            yield from self._special(operand, "operator", method)
            if name == "next":
                yield from _resumed(operand)
        if name in builtin_calls.ITERATES:
            for argument in call.arguments:
                yield from self._iteration(self._frame.value(argument), False)

    def _getters(self, owner: Ref, name: str) -> list[Target]:
        getters = [
            member.function
            for value in self._frame.concrete(owner)
            for member in members(self._program, value, name)
            if type(member) is v.Getter
        ]
        return _targets(getters, "property") if getters else []

    def _setters(self, owner: Ref, name: str) -> list[Target]:
        found = self._special(self._frame.concrete(owner), "operator", "__setattr__")
        for getter in self._getters(owner, name):
            home, _, method = getter.qualname.rpartition(".")
            if method == "__get__":
                descriptor = v.one(v.Instance(getter.path, home))
                found += self._special(descriptor, "property", "__set__")
            elif method != "__getattr__":
                found.append(getter)
        return found

    def _iteration(self, iterables: Values, is_async: bool) -> list[Target]:
        methods, sources = calls.iterators(self._program, iterables, is_async)
        return _targets(methods, "iteration") + _resumed(sources)

    def _special(self, owners: Values, kind: str, *names: str) -> list[Target]:
        methods = [m for name in names for m in special_methods(self._program, owners, name)]
        return _targets(methods, kind)


def _targets(functions: list[v.Function], kind: str) -> list[Target]:
    return [Target(f.path, f.qualname, f.via or kind) for f in functions]


def _resumed(values: Values) -> list[Target]:
    return [Target(g.path, g.qualname, "iteration") for g in values if isinstance(g, v.Generator)]
