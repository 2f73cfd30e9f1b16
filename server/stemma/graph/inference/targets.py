"""The second pass over a file: what each of its sites may run."""

from collections.abc import Callable
from typing import Any

from stemma.graph.facts import model
from stemma.graph.facts.model import Ref
from stemma.graph.inference import builtin_calls, calls
from stemma.graph.inference import values as v
from stemma.graph.inference.alternatives import Target, weighed, weighed_on_self
from stemma.graph.inference.fixtures import fixture_for
from stemma.graph.inference.frame import Frame
from stemma.graph.inference.guesses import guessed_methods, guessed_properties, is_compound
from stemma.graph.inference.members import functions_in, getters_of, special_methods
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import Values
from stemma.graph.model import ALTERNATIVES

_MAY_NAME_A_FUNCTION = model.NAMES | {model.Attribute, model.Either, model.Display}
_RUNS_LATER = ("apply", "apply_async", "defer", "delay", "enqueue", "remote", "send")
"""What task queues call the method that they add to a function."""


class Targets:
    def __init__(self, program: Program, path: str) -> None:
        self._program, self._frame = program, Frame(program, path)
        self._known: dict[Ref, list[Target]] = {}

    def at(self, ref: Ref, caller: str) -> list[Target]:
        found = self._known.get(ref)
        if found is not None:
            return found
        node = self._frame.nodes[ref]
        if type(node) is model.Attribute:
            found = self._attribute(node, self._frame.value(ref))
        else:
            found = find(self, node) if (find := _FINDERS.get(type(node))) else []
        if len(found) > 1 and not ALTERNATIVES.isdisjoint([target.kind for target in found]):
            if receiver := self._receiver_of(node):
                home = v.Class(self._frame.path, receiver.owner)
                method = caller.removeprefix(f"{receiver.owner}.").partition(".")[0]
                return weighed_on_self(self._program, found, home, method)
            found = weighed(self._program, found)
        self._known[ref] = found
        return found

    def is_unresolved(self, ref: Ref) -> bool:
        """Whether a node is a call of something that we could only guess at."""
        node = self._frame.nodes[ref]
        if type(node) is not model.Call:
            return False
        return all(type(callee) is v.Unknown for callee in self._frame.concrete(node.callee))

    def _receiver_of(self, node: model.AnyNode) -> model.Receiver | None:
        """`self`, if a site is about that."""
        nodes = self._frame.nodes
        match nodes[node.callee] if type(node) is model.Call else node:
            case model.Attribute(ref) | model.Store(ref) | model.Index(ref) | model.Element(ref):
                subject = nodes[ref]
            case model.Operation(_, ref):
                subject = nodes[ref]
            case _:
                return None
        return subject if type(subject) is model.Receiver else None

    def _call(self, call: model.Call, kind: str = "call") -> list[Target]:
        program, frame = self._program, self._frame
        spelled, callees = frame.nodes[call.callee], frame.concrete(call.callee)
        name = spelled.name if type(spelled) is model.Attribute else None
        found: list[Target] = []
        is_ours, passing = False, "callback"
        for callee in callees:
            if type(callee) is v.Function:
                is_named = type(spelled) in model.NAMES or kind == "decorator"
                is_named = is_named or callee.qualname.rpartition(".")[2] == name
                how = callee.via or (kind if is_named else "value")
                found.append(Target(callee.path, callee.qualname, how))
            elif type(callee) is v.Class:
                found += self._construction(callee)
            elif type(callee) is v.Instance:
                found += _targets(calls.run_by(program, callee), kind)
            else:
                if type(callee) is v.Outside:
                    found += self._built_in(callee.name, call)
                    if callee.name in builtin_calls.NEVER_CALLS_BACK:
                        passing = "reference"
                continue
            is_ours, passing = True, "reference"
        if type(spelled) is model.Attribute:
            if getters := frame.getters.get(spelled):
                found += _targets(getters, "property")
            if not is_ours:
                found += self._unknown_method(call, spelled, callees)
        for given in call.arguments:
            if type(frame.nodes[given]) in _MAY_NAME_A_FUNCTION:
                found += self._named(given, passing)
        for _, given in call.keywords:
            if type(frame.nodes[given]) in _MAY_NAME_A_FUNCTION:
                found += self._named(given, passing)
        return found

    def _attribute(self, node: model.Attribute, values: Values) -> list[Target]:
        if getters := self._frame.getters.get(node):
            return _targets(getters, "property")
        if is_compound(node.name) and values and self._is_open(node, values):
            return _targets(guessed_properties(self._program, self._frame.path, node.name), "guess")
        return []

    def _operation(self, node: model.Operation) -> list[Target]:
        if node.method != "raise":
            return _targets(self._frame.operators(node), "operator")
        raised = [value for value in self._frame.value(node.operand) if type(value) is v.Class]
        return [target for cls in raised for target in self._construction(cls)]

    def _index(self, node: model.Index) -> list[Target]:
        return self._special(self._frame.concrete(node.owner), "operator", "__getitem__")

    def _store(self, node: model.Store) -> list[Target]:
        owners = self._frame.concrete(node.owner)
        found = self._special(owners, "operator", "__setattr__")
        for getter in getters_of(self._program, owners, node.name):
            home, _, method = getter.qualname.rpartition(".")
            if method == "__get__":
                found += self._special(v.one(v.Instance(getter.path, home)), "property", "__set__")
            elif method != "__getattr__":
                found += _targets([getter], "property")
        return found

    def _element(self, node: model.Element) -> list[Target]:
        return self._iteration(self._frame.value(node.iterable), node.is_async)

    def _entered(self, node: model.Entered) -> list[Target]:
        managers = self._frame.concrete(node.manager)
        names = ("__aenter__", "__aexit__") if node.is_async else ("__enter__", "__exit__")
        return [target for name in names for target in self._special(managers, "context", name)]

    def _decorate(self, node: model.Decorate) -> list[Target]:
        return self._call(model.Call(node.decorator), "decorator")

    def _parameter(self, node: model.Parameter) -> list[Target]:
        fixture = fixture_for(self._program, self._frame.path, node.function, node.name)
        return _targets([fixture] if fixture else [], "fixture")

    def _unknown_method(
        self, call: model.Call, method: model.Attribute, callees: Values
    ) -> list[Target]:
        name, found = method.name, []
        if self._is_open(method, callees):
            found += _targets(guessed_methods(self._program, self._frame.path, name), "guess")
        if name in ("join", "extend") and call.arguments:
            found += self._iteration(self._frame.value(call.arguments[0]), False)
        elif name in ("send", "asend", "throw", "athrow"):
            found += _resumed(self._frame.concrete(method.owner))
        if name in _RUNS_LATER:
            found += self._named(method.owner, "callback")
        return found

    def _is_open(self, attribute: model.Attribute, values: Values) -> bool:
        """Whether an attribute with these values could be any class's."""
        for value in values:
            if type(value) is v.Foreign:
                is_own = type(self._frame.nodes[attribute.owner]) is model.Receiver
                if is_own or not is_compound(attribute.name):
                    return False
            elif type(value) is not v.Unknown:
                return False
        return True

    def _named(self, ref: Ref, kind: str) -> list[Target]:
        """The functions that an argument names, as against those that it merely holds."""
        node = self._frame.nodes[ref]
        if type(node) not in _MAY_NAME_A_FUNCTION:
            return []
        if type(node) is model.Either:
            return [target for option in node.options for target in self._named(option, kind)]
        if type(node) is model.Display:
            return self._named(node.items, "reference")
        values = self._frame.value(ref)
        if v.Function not in map(type, values):
            return []
        name = node.name if type(node) is model.Attribute else None
        return [
            Target(f.path, f.qualname, kind)
            for f in functions_in(values)
            if (f.qualname.rpartition(".")[2] == name if name else f.via != "wrapper")
        ]

    def _construction(self, cls: v.Class) -> list[Target]:
        methods = _targets(calls.run_by(self._program, cls), "constructor")
        return [Target(cls.path, cls.qualname, "constructor"), *methods]

    def _built_in(self, name: str, call: model.Call) -> list[Target]:
        found: list[Target] = []
        if call.arguments and (method := builtin_calls.SPECIAL_METHODS.get(name)):
            operand = self._frame.concrete(call.arguments[0])
            found += self._special(operand, "operator", method)
            if name == "next":
                found += _resumed(operand)
        if name in builtin_calls.TAKES_A_FUNCTION:
            keys = [ref for keyword, ref in call.keywords if keyword == "key"]
            for ref in keys or call.arguments[:1]:
                found += _targets(functions_in(self._frame.concrete(ref)), "callback")
        if name in builtin_calls.ITERATES:
            for argument in call.arguments:
                found += self._iteration(self._frame.value(argument), False)
        return found

    def _iteration(self, iterables: Values, is_async: bool) -> list[Target]:
        methods, sources = calls.iterators(self._program, iterables, is_async)
        return _targets(methods, "iteration") + _resumed(sources)

    def _special(self, owners: Values, kind: str, name: str) -> list[Target]:
        return _targets(special_methods(self._program, owners, name), kind)


def _targets(functions: list[v.Function], kind: str) -> list[Target]:
    return [Target(f.path, f.qualname, f.via or kind) for f in functions] if functions else []


def _resumed(values: Values) -> list[Target]:
    generators = [value for value in values if type(value) is v.Generator]
    return [Target(g.path, g.qualname, g.via or "iteration") for g in generators]


_FINDERS: dict[type, Callable[[Targets, Any], list[Target]]] = {
    model.Call: Targets._call,
    model.Operation: Targets._operation,
    model.Index: Targets._index,
    model.Store: Targets._store,
    model.Element: Targets._element,
    model.Entered: Targets._entered,
    model.Decorate: Targets._decorate,
    model.Parameter: Targets._parameter,
}
