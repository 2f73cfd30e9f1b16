"""The first pass over a file: what it tells other files, which cannot find that out by imports.

That is the arguments that it passes, the attributes that it sets, and the classes that it extends.
"""

from collections import defaultdict

from stemma.graph.facts import model
from stemma.graph.facts.model import Facts
from stemma.graph.inference import builtin_calls, calls, classes
from stemma.graph.inference.frame import Frame
from stemma.graph.inference.library import carries_code
from stemma.graph.inference.members import field_key
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import AnyValue, Class, Instance, Outside, Values


def flows_from(program: Program, path: str, facts: Facts) -> dict[str, Values]:
    collector = _Collector(program, path)
    for qualname in facts.classes:
        collector.derive(qualname)
    for qualname in (*facts.bindings, *facts.fields):
        owner, _, name = qualname.rpartition(".")
        if owner:
            collector.flows[classes.member_key(name)].add(Class(path, owner))
    for node in facts.nodes:
        if type(node) is model.Call:
            collector.call(node)
        elif type(node) is model.Decorate:
            collector.call(model.Call(node.decorator, (node.target,)))
        elif type(node) is model.Store and node.value > model.LITERAL:
            collector.store(node)
    return {key: frozenset(values) for key, values in collector.flows.items() if values}


class _Collector:
    def __init__(self, program: Program, path: str) -> None:
        self.flows: dict[str, set[AnyValue]] = defaultdict(set)
        self._program, self._frame = program, Frame(program, path)

    def derive(self, qualname: str) -> None:
        order = classes.lineage(self._program, self._frame.path, qualname).order
        for place, cls in enumerate(order):
            own = classes.lineage(self._program, cls.path, cls.qualname).order
            self.flows[classes.kin_key("below", cls.path, cls.qualname)].update(order[:place])
            strangers = [later for later in order[place:] if later not in own]
            self.flows[classes.kin_key("beside", cls.path, cls.qualname)].update(strangers)

    def call(self, call: model.Call) -> None:
        given = (*call.arguments, *[ref for _, ref in call.keywords])
        if max(given, default=0) <= model.LITERAL:
            return
        for callee in self._frame.value(call.callee):
            if isinstance(callee, Outside):
                if callee.name in builtin_calls.PARTIALS and call.arguments:
                    first, *rest = call.arguments
                    self.call(model.Call(first, tuple(rest), call.keywords))
                continue
            functions = calls.run_by(self._program, callee)
            for function in functions:
                for name, ref in calls.passes(self._program, function, call):
                    self._add(calls.argument_key(function.path, function.qualname, name), ref)
            if isinstance(callee, Class) and not any("__init__" in f.qualname for f in functions):
                self._fill_fields(callee, call)

    def store(self, store: model.Store) -> None:
        if type(self._frame.nodes[store.owner]) is not model.Receiver:
            for owner in self._frame.value(store.owner):
                if isinstance(owner, Instance | Class):
                    self._add(field_key(owner, store.name), store.value)

    def _fill_fields(self, cls: Class, call: model.Call) -> None:
        """As the constructor of a dataclass or a named tuple does."""
        names: dict[str, None] = {}
        for base in reversed(classes.lineage(self._program, cls.path, cls.qualname).order):
            facts = self._program.about(base.path, base.qualname)
            names |= dict.fromkeys(facts.classes[base.qualname].annotated)
        for name, ref in (*zip(names, call.arguments, strict=False), *call.keywords):
            if name in names:
                self._add(field_key(cls, name), ref)

    def _add(self, key: str, ref: model.Ref) -> None:
        if ref > model.LITERAL:
            self.flows[key].update(filter(carries_code, self._frame.value(ref)))
