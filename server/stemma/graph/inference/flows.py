"""The first pass over a file: what it tells other files, which cannot find that out by imports.

That is the arguments that it passes, the attributes that it sets, and the classes that it extends.
"""

from collections import defaultdict
from operator import itemgetter

from stemma.graph.facts import model
from stemma.graph.facts.model import Facts
from stemma.graph.inference import builtin_calls, calls, classes
from stemma.graph.inference.alternatives import extends_key
from stemma.graph.inference.arguments import argument_key, stray_key
from stemma.graph.inference.bases import bases_of
from stemma.graph.inference.fixtures import fixture_key, is_plugin
from stemma.graph.inference.frame import Frame
from stemma.graph.inference.guesses import STANDARD_METHODS, property_key
from stemma.graph.inference.library import carries_code
from stemma.graph.inference.members import field_key, stray_field_key
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import (
    AnyValue,
    Argument,
    Class,
    Function,
    Instance,
    Outside,
    Text,
    Unknown,
    container,
)

_VALUE = itemgetter(1)
_NAMES = model.NAMES | {model.Attribute}


def flows_from(program: Program, path: str, facts: Facts) -> dict[str, set[AnyValue]]:
    collector = _Collector(program, path)
    for qualname, cls in facts.classes.items():
        collector.define(Class(path, qualname), cls)
    for qualname, function in facts.functions.items():
        if function.role in ("property", "fixture"):
            collector.offer(qualname, function)
    for node in (nodes := facts.nodes):
        if type(node) is model.Attribute:
            if type(parent := nodes[node.owner]) is model.Super:
                collector.extend(parent.receiver, node.name)
        elif type(node) is model.Call:
            collector.call(node)
        elif type(node) is model.Decorate:
            collector.call(model.Call(node.decorator, (node.target,)))
        elif type(node) is model.Store and node.value > model.LITERAL:
            collector.store(node)
    return collector.flows


class _Collector:
    def __init__(self, program: Program, path: str) -> None:
        self.flows: dict[str, set[AnyValue]] = defaultdict(set)
        self._program, self._frame = program, Frame(program, path)

    def define(self, cls: Class, facts: model.ClassFacts) -> None:
        for name in facts.members + facts.fields:
            self.flows[classes.member_key(name)].add(cls)
        if not facts.bases:
            return
        order = classes.lineage(self._program, cls.path, cls.qualname).order
        for base in order[1:]:
            self.flows[classes.kin_key("below", base.path, base.qualname)].add(cls)
        if len(bases_of(self._program, cls.path, cls.qualname).inside) > 1:
            self._mix(order[1:])

    def offer(self, qualname: str, facts: model.FunctionFacts) -> None:
        """Properties and some fixtures are looked for by their name alone."""
        path, (owner, _, name) = self._frame.path, qualname.rpartition(".")
        if facts.role == "property":
            self.flows[property_key(name)].add(Class(path, owner))
        elif facts.alias or is_plugin(path):
            self.flows[fixture_key(facts.alias or qualname)].add(
                Function(path, qualname, "fixture")
            )

    def call(self, call: model.Call) -> None:
        given = [*call.arguments, *map(_VALUE, call.keywords)] if call.keywords else call.arguments
        if not given or max(given) <= model.LITERAL:
            return
        callees, method = self._frame.value(call.callee), self._frame.nodes[call.callee]
        if type(method) is model.Attribute:
            if call.arguments:
                self.extend(call.arguments[0], method.name)  # As in `Base.run(self)`.
            if Unknown in map(type, callees) and method.name not in STANDARD_METHODS:
                self._stray(method.name, call)
        for callee in callees:
            if type(callee) is Outside:
                if callee.name in builtin_calls.PARTIALS and call.arguments:
                    first, *rest = call.arguments
                    self.call(model.Call(first, tuple(rest), call.keywords))
                continue
            functions = calls.run_by(self._program, callee)
            for function in functions:
                for name, ref in calls.passes(self._program, function, call):
                    if code := self._code_in(ref):
                        key = argument_key(function.path, function.qualname, name)
                        self.flows[key].update(code)
            if type(callee) is Class and not any("__init__" in f.qualname for f in functions):
                self._fill_fields(callee, call)

    def store(self, store: model.Store) -> None:
        if type(self._frame.nodes[store.owner]) is not model.Receiver:
            for owner in self._frame.value(store.owner):
                if type(owner) is Instance or type(owner) is Class:
                    self._give(owner, store.name, store.value)
                elif type(owner) in (Unknown, Argument) and (
                    code := self._handed_over(store.value)
                ):
                    self.flows[stray_field_key(store.name)].update(code)

    def extend(self, receiver: model.Ref, method: str) -> None:
        if type(node := self._frame.nodes[receiver]) is model.Receiver:
            path = self._frame.path
            self.flows[extends_key(path, node.owner, method)].add(Class(path, node.owner))

    def _stray(self, method: str, call: model.Call) -> None:
        places: list[tuple[int | str, model.Ref]] = [*enumerate(call.arguments), *call.keywords]
        for place, ref in places:
            if code := self._handed_over(ref):
                self.flows[stray_key(method, place)].update(code)

    def _handed_over(self, ref: model.Ref) -> list[AnyValue]:
        """Functions, new objects and `self` are handed over to be used. The rest is not guessed."""
        nodes = self._frame.nodes
        if type(node := nodes[ref]) is model.Receiver:
            return [*self._frame.value(ref)]
        if type(node) is model.Display:
            items = self._handed_over(node.items) if node.keys is None else []
            return [*container(frozenset(items))] if items else []
        if type(nodes[node.callee] if type(node) is model.Call else node) not in _NAMES:
            return []
        return [
            value
            for value in self._frame.value(ref)
            if type(value) is Function or (type(value) is Instance and value.extent == "exact")
        ]

    def _mix(self, bases: list[Class]) -> None:
        """Classes that know nothing of each other are searched one after the other."""
        for place, base in enumerate(bases):
            own = classes.lineage(self._program, base.path, base.qualname).order
            strangers = [later for later in bases[place:] if later not in own]
            for relation, relatives in (("below", bases[:place]), ("beside", strangers)):
                if relatives:
                    key = classes.kin_key(relation, base.path, base.qualname)
                    self.flows[key].update(relatives)

    def _fill_fields(self, cls: Class, call: model.Call) -> None:
        """As the constructor of a dataclass or a named tuple does."""
        names: dict[str, None] = {}
        for base in reversed(classes.lineage(self._program, cls.path, cls.qualname).order):
            facts = self._program.about(base.path, base.qualname)
            names |= dict.fromkeys(facts.classes[base.qualname].annotated)
        for name, ref in (*zip(names, call.arguments, strict=False), *call.keywords):
            if name in names:
                self._give(cls, name, ref)

    def _give(self, owner: Class | Instance, name: str, ref: model.Ref) -> None:
        code = self._code_in(ref)
        if not code and classes.lineage(self._program, owner.path, owner.qualname).definer(
            "__getattr__"
        ):
            code = [Unknown()]  # Whatever it holds, reading it no longer runs that method.
        if code:
            self.flows[field_key(owner, name)].update(code)
            self.flows[classes.given_key(owner.path, owner.qualname)].add(Text(name, ""))

    def _code_in(self, ref: model.Ref) -> list[AnyValue]:
        return list(filter(carries_code, self._frame.value(ref))) if ref > model.LITERAL else []
